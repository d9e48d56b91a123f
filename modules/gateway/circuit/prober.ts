import { ConflictError, type EntityManager } from '../../../server/index.ts';
import type { Mirror } from '../../../server/public/database.ts';
import { type Stoppable, WorkerPool } from '../../../server/public/work.ts';
import type { Calls } from '../calls/calls.ts';
import type { Directory } from '../config/directory.ts';
import { CarrierCallError, RateLimitedError } from '../errors.ts';
import { isSafe } from '../operations.ts';
import type { Context } from '../settings.ts';
import type { Circuit } from './entity.ts';
import { cardKeyOf, evidenceOf, isSteadyAndUntold } from './rules.ts';
import type { CircuitStore, SafeCall } from './store.ts';

const POLL_MS = 250;
const PERMIT_WAIT_MS = 2000;
const STOP_GRACE_MS = 1000;

/** Gives a safe call for a carrier whose circuit is open: another each time, if it can. */
export type ProbeSource = (em: EntityManager, carrierId: string) => Promise<SafeCall | undefined>;

interface Claimed {
  circuit: Circuit;
  dueAgainAt: Date;
}

interface Parts {
  store: CircuitStore;
  calls: Calls;
  directory: Mirror<Directory>;
}

/** Probes open circuits, and checks lone refusals of an account. A probe's result counts as any call's. */
export class Prober {
  readonly sources: ProbeSource[] = [];
  readonly #context: Context;
  readonly #parts: Parts;

  constructor(context: Context, parts: Parts) {
    this.#context = context;
    this.#parts = parts;
  }

  start(): Stoppable {
    const pool = new WorkerPool<Claimed>(this.#context, {
      name: 'probing carriers',
      // A change to the carrier must not wait for a probe that hangs.
      concurrency: 2,
      pollMs: POLL_MS,
      dueKeys: () => this.#dueCarriers(),
      take: async (_, carrierId) => {
        const claimed = await this.#parts.store.claimProbe(carrierId);
        return claimed ? [claimed] : [];
      },
      run: (claimed) => this.#probe(claimed),
    });
    return { stop: () => pool.stop(STOP_GRACE_MS) };
  }

  async *#dueCarriers(): AsyncIterable<string> {
    const { store, directory } = this.#parts;
    const now = this.#context.clock.now();
    for (const [id, circuit] of store.mirror.value) {
      const carrier = directory.value.carriers.get(id);
      if (carrier && isSteadyAndUntold(circuit, now)) await store.tellIfSteady(id);
      if (carrier?.enabled && (circuit.nextProbeAt?.getTime() ?? Infinity) <= now) yield id;
    }
  }

  async #probe({ circuit, dueAgainAt }: Claimed): Promise<void> {
    const { store, directory } = this.#parts;
    // The probe may be for a change that was made on another instance.
    await directory.catchUp();
    const call = await this.#safeCallFor(circuit);
    const finding = call ? await this.#send(circuit.carrierId, call) : { awaitsCall: true };
    await store.endProbe(circuit, dueAgainAt, finding);
  }

  /** The calls that opened it take turns with other cards, in case those were the only bad ones. */
  async #safeCallFor(circuit: Circuit): Promise<SafeCall | undefined> {
    const { carrierId, probeCount, refusedCard } = circuit;
    const carrier = this.#parts.directory.value.carriers.get(carrierId);
    const em = this.#context.database.fork();
    const isOtherCard = ({ parameters }: SafeCall): boolean =>
      cardKeyOf(parameters) !== refusedCard;
    const offered = await Promise.all(
      this.sources.map(async (source) => {
        const first = await source(em, carrierId);
        return first && !isOtherCard(first) ? source(em, carrierId) : first;
      }),
    );
    const usable = (calls: (SafeCall | undefined)[]): SafeCall[] =>
      calls.flatMap((call) => (call && carrier && isSafe(carrier, call.operation) ? call : []));
    const all = [usable(this.#parts.store.probesOf(circuit)), usable(offered)];
    // The card that was refused is asked about only if there is no other.
    const others = all.map((calls) => calls.filter(isOtherCard));
    const pools = (others.flat().length > 0 ? others : all).filter(({ length }) => length > 0);
    const pool = pools[probeCount % pools.length] ?? [];
    return pool[Math.floor(probeCount / pools.length) % pool.length];
  }

  async #send(carrierId: string, call: SafeCall): Promise<Partial<Circuit>> {
    try {
      await this.#parts.calls.call({
        ...call,
        carrierId,
        isProbe: true,
        canWait: true,
        maxWaitMs: PERMIT_WAIT_MS,
      });
      return {};
    } catch (error) {
      // With this call's quota used up, work under another must be able to close the circuit.
      if (error instanceof RateLimitedError)
        return error.reason === 'QUOTA' ? { awaitsCall: true } : {};
      // The carrier has no address, and only gives permits.
      if (error instanceof ConflictError) return { awaitsCall: true };
      if (!(error instanceof CarrierCallError)) throw error;
      return evidenceOf(error.category) === 'UNCLEAR'
        ? { awaitsCall: true }
        : { problem: error.message };
    }
  }
}
