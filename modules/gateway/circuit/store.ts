import { type Cipher, type Topic, type Transaction } from '../../../server/index.ts';
import { databaseNow, FOR_UPDATE, type Mirror } from '../../../server/public/database.ts';
import { Carrier } from '../entities.ts';
import type { Context } from '../settings.ts';
import { closingAlert, openingAlert } from './alerts.ts';
import { Circuit, type CircuitCause } from './entity.ts';
import { countsAtOpening, isFlapping, pauseSeconds, STEADY_MS } from './rules.ts';

const LEASE_MARGIN_SECONDS = 3;

/** A call that does no harm. */
export interface SafeCall {
  operation: string;
  parameters: Record<string, unknown>;
}

export interface CircuitChange {
  carrierId: string;
  cause: CircuitCause | null;
}

export interface Opening {
  cause: CircuitCause;
  problem: string;
  probes: SafeCall[];
  /** When the call that failed was sent. */
  beganAt: Date;
}

function after(at: Date, seconds: number): Date {
  return new Date(at.getTime() + seconds * 1000);
}

/** Every change of a circuit. Each is made under a lock and commits with its alert, so that is raised once. */
export class CircuitStore {
  readonly mirror: Mirror<Map<string, Circuit>>;
  readonly changes: Topic<CircuitChange>;
  readonly #context: Context;
  readonly #cipher: Cipher;

  constructor(context: Context) {
    this.#context = context;
    this.#cipher = context.vault.cipher('gateway.probe');
    this.changes = context.events.topic('gateway.circuit');
    this.mirror = context.mirror('gateway.circuits', async (em) => {
      const circuits = await em.findAll(Circuit);
      return new Map(circuits.map((circuit) => [circuit.carrierId, circuit]));
    });
    context.clock.track({
      table: 'gateway_circuit',
      waits: ['next_probe_at'],
      past: ['opened_at', 'closed_at'],
    });
    context.clock.afterStep(() => void this.mirror.catchUp().catch(() => {}));
  }

  probesOf({ sealedProbes }: Circuit): SafeCall[] {
    return JSON.parse(this.#cipher.decrypt(sealedProbes));
  }

  /** A refused account also takes over a circuit that faults have opened, as a person must now act. */
  open(carrierId: string, { cause, problem, probes, beganAt }: Opening): Promise<void> {
    return this.#change(carrierId, async (transaction, carrier, before, now) => {
      const isKnown = before?.cause === 'ACCOUNT' || before?.cause === cause;
      if (isKnown || beganAt < (before?.closedAt ?? 0)) return;
      const counts = before?.cause ? { ...before, probeCount: 0 } : countsAtOpening(before, now);
      const isNews = !before?.isAnnounced || Boolean(before.cause);
      const circuit = await transaction.em.upsert(Circuit, {
        ...counts,
        carrierId,
        cause,
        problem,
        openedAt: before?.cause ? before.openedAt : now,
        closedAt: null,
        isAnnounced: true,
        sealedProbes: this.#cipher.encrypt(JSON.stringify(probes)),
        nextProbeAt: after(now, pauseSeconds(cause, counts.probeCount, this.#context.settings)),
        awaitsCall: false,
      });
      if (isNews) await this.#context.alert(...openingAlert(carrier, circuit), transaction);
      await this.#announce(transaction, { carrierId, cause });
    });
  }

  /** An answer to a call from before the opening is older news than that. */
  close(carrierId: string, beganAt: Date): Promise<void> {
    return this.#change(carrierId, async (transaction, carrier, circuit, now) => {
      if (!circuit?.cause || beganAt < circuit.openedAt) return;
      Object.assign(circuit, { cause: null, closedAt: now, nextProbeAt: null, awaitsCall: false });
      if (!isFlapping(circuit)) await this.#tellOfClosing(transaction, carrier, circuit);
      await this.#announce(transaction, { carrierId, cause: null });
    });
  }

  /** For one that has flapped, once it is steady. */
  tellIfSteady(carrierId: string): Promise<void> {
    return this.#change(carrierId, async (transaction, carrier, circuit, now) => {
      if (!circuit || !isSteadyAndUntold(circuit, now.getTime())) return;
      await this.#tellOfClosing(transaction, carrier, circuit);
      await this.mirror.changed(transaction);
    });
  }

  /**
   * Gives one instance the probe that is due. It has until `nextProbeAt`, so that no other instance
   * probes meanwhile. `endProbe` then brings that time forward to `dueAgainAt`.
   */
  claimProbe(carrierId: string): Promise<{ circuit: Circuit; dueAgainAt: Date } | undefined> {
    return this.#change(carrierId, async (_, __, circuit, now) => {
      if (!circuit?.cause || now < (circuit.nextProbeAt ?? 0)) return undefined;
      const pause = pauseSeconds(circuit.cause, ++circuit.probeCount, this.#context.settings);
      circuit.nextProbeAt = this.#leaseEnd(now, pause);
      return { circuit, dueAgainAt: after(now, pause) };
    });
  }

  endProbe(
    carrierId: string,
    dueAgainAt: Date,
    finding: Partial<Pick<Circuit, 'problem' | 'awaitsCall'>>,
  ): Promise<void> {
    return this.#change(carrierId, async (transaction, _, circuit) => {
      if (!circuit?.cause) return;
      // An operator may have asked for another meanwhile.
      if (dueAgainAt < (circuit.nextProbeAt ?? 0)) circuit.nextProbeAt = dueAgainAt;
      Object.assign(circuit, finding);
      await this.mirror.changed(transaction);
    });
  }

  /** Says whether this is the one real call that may go as a probe. */
  async claimCall(carrierId: string): Promise<boolean> {
    const isClaimed = await this.#change(carrierId, async (transaction, _, circuit, now) => {
      if (!circuit?.cause || !circuit.awaitsCall) return false;
      const pause = pauseSeconds(circuit.cause, circuit.probeCount, this.#context.settings);
      const nextProbeAt = after(now, Math.max(pause, this.#context.settings.timeoutSeconds));
      Object.assign(circuit, { awaitsCall: false, nextProbeAt });
      await this.mirror.changed(transaction);
      return true;
    });
    return isClaimed === true;
  }

  /** The pauses begin again too, as whatever was changed may take a moment to hold. */
  async probeNow(transaction: Transaction, carrierId: string): Promise<void> {
    const changed = await transaction.query(
      `update gateway_circuit set next_probe_at = date_trunc('milliseconds', clock_timestamp()), probe_count = 0
       where carrier_id = $1 and cause is not null returning 1`,
      [carrierId],
    );
    if (changed.length > 0) await this.mirror.changed(transaction);
  }

  async forget(transaction: Transaction, carrierId: string): Promise<void> {
    if (await transaction.em.nativeDelete(Circuit, { carrierId }))
      await this.mirror.changed(transaction);
  }

  #leaseEnd(now: Date, pause: number): Date {
    // A sign-in may come before the call.
    const longestProbe = 2 * this.#context.settings.timeoutSeconds + LEASE_MARGIN_SECONDS;
    return after(now, Math.max(pause, longestProbe));
  }

  async #tellOfClosing(
    transaction: Transaction,
    carrier: Carrier,
    circuit: Circuit,
  ): Promise<void> {
    circuit.isAnnounced = false;
    await this.#context.alert(...closingAlert(carrier, circuit), transaction);
  }

  async #announce(transaction: Transaction, data: CircuitChange): Promise<void> {
    await this.changes.publish(transaction, [{ tenantId: null, data }]);
    await this.mirror.changed(transaction);
  }

  /** It does nothing for a carrier that has been deleted. */
  async #change<Result>(
    carrierId: string,
    work: (
      transaction: Transaction,
      carrier: Carrier,
      circuit: Circuit | null,
      now: Date,
    ) => Promise<Result>,
  ): Promise<Result | undefined> {
    const result = await this.#context.database.transaction(async (transaction) => {
      const { em } = transaction;
      // The carrier's row is not locked, as every import and new card holds it.
      await transaction.query(
        `select pg_advisory_xact_lock(hashtextextended('gateway.circuit ' || $1, 0))`,
        [carrierId],
      );
      const carrier = await em.findOne(Carrier, carrierId);
      if (!carrier) return undefined;
      const circuit = await em.findOne(Circuit, carrierId, FOR_UPDATE);
      return work(transaction, carrier, circuit, await databaseNow(em));
    });
    // Another instance may have been first, which this one then had not heard of.
    await this.mirror.catchUp();
    return result;
  }
}

export function isSteadyAndUntold(
  { cause, isAnnounced, closedAt }: Circuit,
  nowMs: number,
): boolean {
  return !cause && isAnnounced && nowMs - (closedAt?.getTime() ?? 0) >= STEADY_MS;
}
