import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/errors/inspect.ts';
import { derivedId } from '../../database/ids.ts';
import { FaultClient } from './client.ts';
import type { FaultOperation, OperationContext } from './options.ts';
import { Random } from './random.ts';
import { Tally } from './tally.ts';
import type { Message, Received, Wire } from './wire.ts';

const TWIN_SHARE = 0.05;
/** Of the choices while some operations are owed, so that the others still make work for them. */
const OWED_SHARE = 0.5;
const IDLE_PAUSE_MS = 2;

export interface CrowdOptions {
  operations: Record<string, FaultOperation>;
  weights: Record<string, number | undefined>;
  seed: number;
}

/** The clients of a fault test. */
export class Crowd {
  readonly told: Record<string, unknown[]>;
  /** The calls of each operation that sent something. */
  readonly performed = new Tally();
  /** The requests of each operation that were sent twice at once. */
  readonly duplicated = new Tally();
  readonly #wire: Wire;
  readonly #options: CrowdOptions;
  readonly #names: string[];
  readonly #twins: Random;
  #owed = new Tally();
  #isStopped = false;

  constructor(wire: Wire, options: CrowdOptions) {
    this.#wire = wire;
    this.#options = options;
    this.#names = Object.keys(options.operations);
    this.#twins = new Random(options.seed, 'twins');
    this.told = Object.fromEntries(this.#names.map((name) => [name, []]));
  }

  /** Ends after `stop`, once the calls under way have. */
  async work(clients: number): Promise<void> {
    await Promise.all(Array.from({ length: clients }, (_, number) => this.#beClient(number)));
  }

  stop(): void {
    this.#isStopped = true;
  }

  /**
   * Has clients favour each operation until it has been called `count` more times, so that a rare one
   * does not slip past a fault. The result says whether they have.
   */
  demand(count: number): () => boolean {
    const owed = new Tally();
    for (const name of this.#names) owed.add(name, count);
    this.#owed = owed;
    return () => this.#names.every((name) => owed.get(name) <= 0);
  }

  async #beClient(number: number): Promise<void> {
    const { seed, weights } = this.#options;
    const random = new Random(seed, `client ${number}`);
    const choices = this.#names.map((name) => [weights[name] ?? 1, name] as const);
    let ids = 0;
    const newId = (): string => derivedId(`${seed}`, `${number}`, `${ids++}`);
    while (!this.#isStopped) {
      const owed = this.#owed;
      const lacking = this.#names.filter((name) => owed.get(name) > 0);
      const favours = random.chance(OWED_SHARE) && lacking.length > 0;
      const name = favours ? random.pick(lacking) : random.weighted(choices);
      await this.#perform(name, { random, newId });
      owed.add(name, -1);
    }
  }

  async #perform(name: string, context: Omit<OperationContext, 'client'>): Promise<void> {
    let hasSent = false;
    const client = new FaultClient((message, writes) => {
      hasSent = true;
      return this.#deliver(name, message, writes);
    });
    try {
      const result = await this.#options.operations[name]?.({ ...context, client });
      if (result !== undefined) this.told[name]?.push(result);
    } catch (cause) {
      throw new Error(`The operation ${name} threw: ${messageOf(cause)}`, { cause });
    }
    if (hasSent) this.performed.add(name);
    // Else a client that has nothing to do would keep the event loop to itself.
    else await sleep(IDLE_PAUSE_MS);
  }

  async #deliver(name: string, message: Message, writes: boolean): Promise<Received> {
    // Always an operation's first, so that one which is not safe to repeat is not found by luck alone.
    const isTwin = writes && (this.duplicated.get(name) === 0 || this.#twins.chance(TWIN_SHARE));
    if (!isTwin) return await this.#wire.send(message);
    this.duplicated.add(name);
    const [first] = await Promise.all([this.#wire.send(message), this.#wire.send(message)]);
    return first;
  }
}
