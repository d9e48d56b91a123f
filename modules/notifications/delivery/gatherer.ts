const MAX_WAIT_MS = 10;

interface Group extends PromiseWithResolvers<void> {
  size: number;
  timer: NodeJS.Timeout;
}

/**
 * Lets a channel's answers go on in groups, as much of a commit's cost is fixed. A group leaves when
 * it is full, when no other answer is due, or after 10 ms.
 */
export class Gatherer {
  readonly #groupSize: () => number;
  /** Both by channel. */
  readonly #unanswered = new Map<string, number>();
  readonly #groups = new Map<string, Group>();

  constructor(groupSize: () => number) {
    this.#groupSize = groupSize;
  }

  noteRequest(channel: string): void {
    this.#unanswered.set(channel, (this.#unanswered.get(channel) ?? 0) + 1);
  }

  /** Resolves when its group leaves. An answer that may not wait takes the group along at once. */
  noteAnswer(channel: string, { mayWait }: { mayWait: boolean }): Promise<void> {
    const left = (this.#unanswered.get(channel) ?? 1) - 1;
    if (left > 0) this.#unanswered.set(channel, left);
    else this.#unanswered.delete(channel);
    const group = this.#groups.get(channel) ?? this.#open(channel);
    group.size++;
    if (!mayWait || left === 0 || group.size >= this.#groupSize()) this.#release(channel, group);
    return group.promise;
  }

  #open(channel: string): Group {
    const timer = setTimeout(() => this.#release(channel, group), MAX_WAIT_MS);
    const group: Group = { ...Promise.withResolvers<void>(), size: 0, timer };
    this.#groups.set(channel, group);
    return group;
  }

  #release(channel: string, { timer, resolve }: Group): void {
    clearTimeout(timer);
    this.#groups.delete(channel);
    resolve();
  }
}
