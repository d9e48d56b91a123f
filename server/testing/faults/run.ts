import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/errors/inspect.ts';
import { until } from '../until.ts';
import { Crowd } from './crowd.ts';
import type { FaultTest } from './options.ts';
import { Random } from './random.ts';
import { settle } from './settle.ts';
import { applySettings, type Site } from './site.ts';
import { FAULTS } from './strikes.ts';
import { Tally } from './tally.ts';
import { Wire } from './wire.ts';

// It doubles each time, so that a slow request is answered in the end.
const FIRST_TIMEOUT_MS = 1000;
const WARM_UP_CALLS = 3;
const CLIENTS_PATIENCE_MS = 60_000;
const WATCH_PAUSE_MS = 50;
const DUPLICATED = 'request duplicated';

export interface Plan {
  seed: number;
  clients: number;
  rounds: number;
  settleSeconds: number;
}

/** One fault test, from the instances' start to the invariant. */
export class Run {
  /** A line for each fault, in order. */
  readonly struck: string[] = [];
  /** By kind of fault: the requests or commits that it struck. */
  readonly evidence = new Tally();
  crowd: Crowd | undefined;
  readonly #site: Site;
  readonly #test: FaultTest;
  readonly #plan: Plan;
  readonly #signal: AbortSignal;

  constructor(site: Site, test: FaultTest, plan: Plan, signal: AbortSignal) {
    this.#site = site;
    this.#test = test;
    this.#plan = plan;
    this.#signal = signal;
  }

  /** Gives what is wrong at the end. What makes it pointless to go on is thrown. */
  async perform(started: AsyncDisposableStack): Promise<Error[]> {
    const { direct, instances } = this.#site;
    const { operations, weights = {}, settings } = this.#test;
    const { seed, settleSeconds } = this.#plan;
    await instances[0].start();
    await applySettings(direct.admin, settings);
    await this.#test.setUp?.(direct);
    // A stored key, so that authentication meets the faults too.
    const { token } = await direct.clientFor('ADMIN');
    // Last, so that it has read all that was set up before its first request.
    await instances[1].start();

    const timeoutMs = (earlier: number): number => FIRST_TIMEOUT_MS * 2 ** earlier;
    const wire = started.use(
      new Wire(instances, token as string, new Random(seed, 'wire'), timeoutMs),
    );
    const crowd = new Crowd(wire, { operations, weights, seed });
    this.crowd = crowd;
    started.defer(() => crowd.stop());
    await Promise.race([this.#workThroughFaults(crowd), this.#watch(wire)]);
    assertNoSurprise(wire);

    await settle(direct, this.#test, { seconds: settleSeconds, signal: this.#signal });
    return [...(await this.#violations(crowd)), ...this.#blindSpots(crowd)];
  }

  async #workThroughFaults(crowd: Crowd): Promise<void> {
    const working = crowd.work(this.#plan.clients);
    const striking = async (): Promise<void> => {
      await this.#strikeAll(crowd);
      crowd.stop();
      await sleep(CLIENTS_PATIENCE_MS, undefined, { signal: this.#signal });
      throw new Error(
        `An operation has not ended ${CLIENTS_PATIENCE_MS / 1000} s after the faults.`,
      );
    };
    await Promise.race([working, striking()]);
    this.evidence.add(DUPLICATED, crowd.duplicated.total);
  }

  async #strikeAll(crowd: Crowd): Promise<void> {
    const { proxy, instances } = this.#site;
    const { seed, rounds } = this.#plan;
    const signal = this.#signal;
    const isWarm = crowd.demand(WARM_UP_CALLS);
    await until('every operation has been called', () => isWarm() || signal.aborted);
    if (crowd.performed.total === 0)
      throw new Error('No operation sent anything through its client.');
    const order = new Random(seed, 'faults');
    for (let round = 0; round < rounds; round++) {
      for (const [kind, fault] of order.shuffled(Object.entries(FAULTS))) {
        signal.throwIfAborted();
        const random = new Random(seed, `${kind} ${round}`);
        const instance = order.pick(instances);
        const began = `${new Date().toISOString().slice(11, 23)} ${kind}`;
        this.struck.push(`${began}: under way`);
        const count = await fault.strike({ proxy, crowd, random, instance, signal });
        this.struck.splice(-1, 1, `${began}: ${count} ${fault.evidence}`);
        this.evidence.add(kind, count);
      }
    }
  }

  /** The wire repeats a request after an internal error, and one that always gets it would never end. */
  async #watch(wire: Wire): Promise<never> {
    for (;;) {
      await sleep(WATCH_PAUSE_MS, undefined, { signal: this.#signal });
      assertNoSurprise(wire);
    }
  }

  async #violations({ told }: Crowd): Promise<Error[]> {
    try {
      await this.#test.invariant({ ...this.#site.direct, told: told as never });
      return [];
    } catch (cause) {
      return [new Error(`The invariant does not hold: ${messageOf(cause)}`, { cause })];
    }
  }

  #blindSpots({ performed, told }: Crowd): Error[] {
    const idle = Object.keys(told).filter((name) => performed.get(name) === 0);
    const missed = [...Object.keys(FAULTS), DUPLICATED].filter((kind) => !this.evidence.get(kind));
    return [
      ...idle.map((name) => new Error(`The operation ${name} never sent anything.`)),
      ...missed.map(
        (kind) => new Error(`The fault "${kind}" never struck: does any operation write?`),
      ),
    ];
  }
}

function assertNoSurprise({ surprises: [first] }: Wire): void {
  if (first) throw new Error(`An instance had an internal error: ${first}`);
}
