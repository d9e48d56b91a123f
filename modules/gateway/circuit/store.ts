import { type Cipher, type Topic, type Transaction } from '../../../server/index.ts';
import { databaseNow, FOR_UPDATE, type Mirror } from '../../../server/public/database.ts';
import { Carrier } from '../entities.ts';
import type { Context } from '../settings.ts';
import { closingAlert, endedByClosing, openingAlert, refusalAlert } from './alerts.ts';
import { Circuit, type CircuitCause } from './entity.ts';
import {
  confirmsRefusal,
  countsAtOpening,
  isFlapping,
  isSteadyAndUntold,
  isWithinDay,
  pauseSeconds,
  type Witness,
} from './rules.ts';

const LEASE_MARGIN_SECONDS = 3;
// At a busy carrier, a real call decides sooner and saves the probe.
const REFUSAL_PROBE_SECONDS = 1;
const NO_REFUSAL = { refusedAt: null, refusedCard: null, untoldRefusal: null };
const NEVER_OPENED = {
  openingNumber: 0,
  relapseCount: 0,
  probeCount: 0,
  isUnexplained: false,
  awaitsCall: false,
};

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
  isUnexplained?: boolean;
}

/** A call that worked. */
export interface Recovery extends Pick<Witness, 'beganAt' | 'isProbe'> {
  /** False if it may have used other credentials than the gateway's. */
  provesAccount: boolean;
}

/** A carrier and its circuit, under the lock. */
interface Locked {
  transaction: Transaction;
  carrier: Carrier;
  circuit: Circuit | null;
  now: Date;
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
      past: ['opened_at', 'closed_at', 'refused_at', 'lone_refusal_at'],
    });
    context.clock.afterStep(() => void this.mirror.catchUp().catch(() => {}));
  }

  probesOf({ sealedProbes }: Circuit): SafeCall[] {
    return JSON.parse(this.#cipher.decrypt(sealedProbes));
  }

  open(carrierId: string, opening: Opening): Promise<void> {
    return this.#change(carrierId, (locked) => this.#open(locked, opening));
  }

  /** One refusal of the account may be its card's, so it only asks for a probe. A second can open. */
  noteRefusal(carrierId: string, refusal: Opening & Witness): Promise<void> {
    return this.#change(carrierId, async (locked) => {
      const { transaction, carrier, circuit, now } = locked;
      const { problem, probes, card, beganAt } = refusal;
      if (circuit?.cause === 'ACCOUNT' || beganAt < (circuit?.closedAt ?? 0)) return;
      if (circuit && confirmsRefusal(circuit, refusal)) return this.#open(locked, refusal);
      if (circuit?.refusedAt) {
        // A repeat is told at once where an opening would have the same key, and so add no alert.
        const hasOwnKey = [circuit.closedAt, circuit.loneRefusalAt].some((at) =>
          isWithinDay(at, now),
        );
        if (!hasOwnKey) await this.#context.alert(...refusalAlert(carrier, problem), transaction);
        return;
      }
      await transaction.em.upsert(Circuit, {
        ...(circuit ?? NEVER_OPENED),
        carrierId,
        problem,
        refusedAt: now,
        refusedCard: card ?? null,
        untoldRefusal: problem,
        sealedProbes: this.#seal(probes),
        nextProbeAt: after(now, REFUSAL_PROBE_SECONDS),
      });
      await this.mirror.changed(transaction);
    });
  }

  /** An answer to a call from before the opening, or the refusal, is older news than that. */
  close(carrierId: string, { beganAt, isProbe, provesAccount }: Recovery): Promise<void> {
    return this.#change(carrierId, async ({ transaction, carrier, circuit, now }) => {
      if (circuit?.refusedAt && provesAccount && (isProbe || beganAt >= circuit.refusedAt)) {
        await this.#tellOfRefusal(transaction, carrier, circuit);
        Object.assign(circuit, NO_REFUSAL, { loneRefusalAt: now });
      }
      if (!circuit?.cause || beganAt < (circuit.openedAt ?? 0)) return;
      if (circuit.cause === 'ACCOUNT' && !provesAccount) return;
      const nextProbeAt = circuit.refusedAt ? now : null;
      Object.assign(circuit, { cause: null, closedAt: now, nextProbeAt, awaitsCall: false });
      if (!isFlapping(circuit)) await this.#tellOfClosing(transaction, carrier, circuit);
      await this.#announce(transaction, { carrierId, cause: null });
    });
  }

  /** For one that has flapped, once it is steady. */
  tellIfSteady(carrierId: string): Promise<void> {
    return this.#change(carrierId, async ({ transaction, carrier, circuit, now }) => {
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
    return this.#change(carrierId, async ({ circuit, now }) => {
      if (!circuit?.nextProbeAt || now < circuit.nextProbeAt) return undefined;
      if (circuit.cause) circuit.probeCount++;
      const pause = pauseSeconds(circuit, this.#context.settings);
      circuit.nextProbeAt = this.#leaseEnd(now, pause);
      return { circuit, dueAgainAt: after(now, pause) };
    });
  }

  endProbe(
    claimed: Circuit,
    dueAgainAt: Date,
    finding: Partial<Pick<Circuit, 'problem' | 'awaitsCall'>>,
  ): Promise<void> {
    return this.#change(claimed.carrierId, async ({ transaction, carrier, circuit }) => {
      if (!circuit?.cause) {
        // The probe neither confirmed the refusal nor worked, so the next real call decides.
        if (circuit?.refusedAt && circuit.refusedAt.getTime() === claimed.refusedAt?.getTime())
          await this.#tellOfRefusal(transaction, carrier, circuit);
        return;
      }
      // It has opened since, and has its first pause.
      if (circuit.cause !== claimed.cause) return;
      // An operator may have asked for another meanwhile.
      if (dueAgainAt < (circuit.nextProbeAt ?? 0)) circuit.nextProbeAt = dueAgainAt;
      Object.assign(circuit, finding);
      await this.mirror.changed(transaction);
    });
  }

  /**
   * Says whether this is the one real call that may go as a probe, or else when the next probe is
   * due. The mirror may not know yet that another call was first. Undefined if the circuit has closed.
   */
  claimCall(carrierId: string): Promise<'CLAIMED' | Date | undefined> {
    return this.#change(carrierId, async ({ transaction, circuit, now }) => {
      if (!circuit?.cause) return undefined;
      if (!circuit.awaitsCall) return circuit.nextProbeAt ?? now;
      const pause = pauseSeconds(circuit, this.#context.settings);
      const nextProbeAt = after(now, Math.max(pause, this.#context.settings.timeoutSeconds));
      Object.assign(circuit, { awaitsCall: false, nextProbeAt });
      await this.mirror.changed(transaction);
      return 'CLAIMED';
    });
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

  /** A refused account also takes over a circuit that faults have opened, as a person must now act. */
  async #open(locked: Locked, opening: Opening): Promise<void> {
    const { transaction, carrier, circuit: before, now } = locked;
    const { cause, problem, probes, beganAt, isUnexplained = false } = opening;
    if (
      before?.cause === 'ACCOUNT' &&
      before.isUnexplained &&
      cause === 'ACCOUNT' &&
      !isUnexplained
    ) {
      Object.assign(before, { isUnexplained, probeCount: 0 });
      return this.mirror.changed(transaction);
    }
    const isKnown = before?.cause === 'ACCOUNT' || before?.cause === cause;
    if (isKnown || beganAt < (before?.closedAt ?? 0)) return;
    const counts = before?.cause ? { ...before, probeCount: 0 } : countsAtOpening(before, now);
    const told = before?.announcedCause;
    const isNews = !told || (told === 'FAULTS' && cause === 'ACCOUNT');
    const state = { ...counts, cause, isUnexplained };
    const circuit = await transaction.em.upsert(Circuit, {
      ...before,
      ...state,
      ...(cause === 'ACCOUNT' && NO_REFUSAL),
      carrierId: carrier.id,
      problem,
      openedAt: before?.cause ? before.openedAt : now,
      closedAt: null,
      announcedCause: isNews ? cause : told,
      sealedProbes: this.#seal(probes),
      nextProbeAt: after(now, pauseSeconds(state, this.#context.settings)),
      awaitsCall: false,
    });
    if (isNews) await this.#context.alert(...openingAlert(carrier, circuit, now), transaction);
    await this.#announce(transaction, { carrierId: carrier.id, cause });
  }

  #seal(probes: SafeCall[]): string {
    return this.#cipher.encrypt(JSON.stringify(probes));
  }

  /** For one that has not opened the circuit. It is told once, and then needs no probe. */
  async #tellOfRefusal(
    transaction: Transaction,
    carrier: Carrier,
    circuit: Circuit,
  ): Promise<void> {
    if (circuit.untoldRefusal)
      await this.#context.alert(...refusalAlert(carrier, circuit.untoldRefusal), transaction);
    circuit.untoldRefusal = null;
    if (!circuit.cause) circuit.nextProbeAt = null;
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
    const resolves = endedByClosing(circuit);
    circuit.announcedCause = null;
    await this.#context.alert(...closingAlert(carrier, circuit), transaction, { resolves });
  }

  async #announce(transaction: Transaction, data: CircuitChange): Promise<void> {
    await this.changes.publish(transaction, [{ tenantId: null, data }]);
    await this.mirror.changed(transaction);
  }

  /** It does nothing for a carrier that has been deleted. */
  async #change<Result>(
    carrierId: string,
    work: (locked: Locked) => Promise<Result>,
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
      return work({ transaction, carrier, circuit, now: await databaseNow(em) });
    });
    // Another instance may have been first, which this one then had not heard of.
    await this.mirror.catchUp();
    return result;
  }
}
