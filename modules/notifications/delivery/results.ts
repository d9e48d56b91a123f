import { GroupCommit, type Transaction, together } from '../../../server/index.ts';
import { retryWrite } from '../../../server/public/database.ts';
import type { Context } from '../settings.ts';
import { type Delivery, type DueMessages, startsAtOnce } from './due-messages.ts';
import { Gatherer } from './gatherer.ts';
import type { HealthRecorder } from './health-recorder.ts';
import type { Leases, Outcome, SendResult } from './leases.ts';
import { alertMissed } from './missed-alert.ts';

const RETRY_MS = 500;

interface Entry extends SendResult {
  sent: Delivery['sent'];
  /** Whether the channel's next message may take its place. */
  passesOn: boolean;
  /** Aborts when this instance stops. */
  signal: AbortSignal;
}

interface Parts {
  leases: Leases;
  health: HealthRecorder;
  due: DueMessages;
  /** How many of a channel's sends this instance has started, and not yet recorded. */
  placesHeld: (channel: string) => number;
}

/**
 * Records results in shared commits. Those also start the messages that take the places of accepted
 * ones, so a backlog costs one commit for each batch. No result waits for such a message.
 */
export class Results {
  readonly #context: Context;
  readonly #parts: Parts;
  readonly #gatherer: Gatherer;
  readonly #commits: GroupCommit<Entry, Delivery | null>;

  constructor(context: Context, parts: Parts) {
    this.#context = context;
    this.#parts = parts;
    // One half is recorded while the other is sent.
    this.#gatherer = new Gatherer(() => context.settings.maxInFlight / 2);
    this.#commits = new GroupCommit(context.database, {
      apply: (transaction, entries) => this.#write(transaction, entries),
      // One batch at a time for a channel: the next is then larger, and commits are fewer.
      rowsOf: ({ sent }) => [sent.channel],
      // The pool bounds it.
      maxQueuedSize: () => Infinity,
    });
  }

  /**
   * Records what comes of `sending`, which must not reject. Gives the message that was started in
   * this one's place, which the caller must send.
   */
  async record(
    delivery: Delivery,
    sending: Promise<Outcome>,
    signal: AbortSignal,
  ): Promise<Delivery | null> {
    const { destination, sent, mayLeave: isInTime } = delivery;
    const { channel, intervalMs } = destination;
    this.#gatherer.noteRequest(channel.name);
    const outcome = await sending;
    const endedAt = performance.now();
    // Any other outcome, and a recovery, may change what the channel is allowed to start.
    const passesOn =
      outcome.outcome === 'ACCEPTED' && !channel.isBroken && startsAtOnce(destination);
    // A throttle must be known at once.
    await this.#gatherer.noteAnswer(channel.name, { mayWait: passesOn });
    const entry = { sent, outcome, channel, intervalMs, isInTime, endedAt, passesOn, signal };
    try {
      return await this.#commits.submit(entry);
    } catch {
      // An answer is worth keeping even after its lease, so this sits out an absent database. It goes
      // alone, as the start may be what failed.
      await retryWrite(() => this.#commits.submit({ ...entry, passesOn: false }), {
        pausesMs: [RETRY_MS],
        retries: Infinity,
        signal,
      }).catch((err: unknown) => {
        const facts = { err, id: sent.id, outcome: outcome.outcome };
        this.#context.log.error(facts, 'the result of a send was not recorded');
      });
      return null;
    }
  }

  async #write(transaction: Transaction, entries: Entry[]): Promise<(Delivery | null)[]> {
    const { leases, health } = this.#parts;
    const successors = new Map<Entry, Delivery | undefined>();
    const steadyChannels = new Set<string>();
    const passing = [...Map.groupBy(entries, ({ sent }) => sent.channel).values()].filter((own) =>
      own.every(({ passesOn }) => passesOn),
    );
    // Beside other news, `tellChannels` must take all the channels' locks, in its own order.
    const steady = entries.every(({ passesOn }) => passesOn) ? passing : [];
    await together(
      // First, as each begins with a read, which shares the round trip of BEGIN.
      ...passing.map(async (own) => {
        const started = await this.#startNext(transaction, own);
        for (const [index, entry] of own.entries()) successors.set(entry, started[index]);
      }),
      leases.finish(transaction, entries),
      ...steady.map(async (own) => {
        const { name, sealedTarget } = (own.at(-1) as Entry).channel;
        if (await health.noteSuccess(transaction, name, sealedTarget)) steadyChannels.add(name);
      }),
    );
    // Only now: an alert's savepoint, if it rolled back, would also undo what was sent beside it.
    const news = entries.filter(({ sent }) => !steadyChannels.has(sent.channel));
    await leases.tellChannels(transaction, news);
    for (const { sent, outcome } of entries) {
      if (outcome.missed) await alertMissed(this.#context, transaction, sent, outcome.missed);
    }
    return entries.map((entry) => successors.get(entry) ?? null);
  }

  async #startNext(transaction: Transaction, ended: Entry[]): Promise<Delivery[]> {
    const { due, placesHeld } = this.#parts;
    const { channel, signal } = ended.at(-1) as Entry;
    // More are held while CRITICAL uses its own places, or after the setting was lowered.
    const excess = Math.max(placesHeld(channel.name) - this.#context.settings.maxInFlight, 0);
    const places = ended.length - excess;
    return places > 0 && !signal.aborted ? due.takeWithin(transaction, channel, places) : [];
  }
}
