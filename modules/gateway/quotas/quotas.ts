import type { Transaction } from '../../../server/index.ts';
import type { Mirror } from '../../../server/public/database.ts';
import { type Stoppable, startLoop } from '../../../server/public/work.ts';
import type { Directory } from '../config/directory.ts';
import type { Carrier, LimitGroup } from '../entities.ts';
import type { HeldCall, Hold, HoldSource } from '../holds.ts';
import { modeOf } from '../limiter/plan.ts';
import type { Context } from '../settings.ts';
import { alertIfDue } from './alerts.ts';
import { type Charge, charge } from './charge.ts';
import { Counter, type QuotaClaim } from './counter.ts';
import { QuotaCount, QuotaRefusal } from './entities.ts';
import { keyOf, type Quota, type QuotaInForce, resetOf, roomOf, tallyOf } from './quota.ts';
import { refusalWaitOf } from './refusal-wait.ts';
import { Refusals } from './refusals.ts';

const READ_PAUSE_MS = 1000;

/** What one quota leaves for calls in the background. */
export interface QuotaAllowance {
  /** The same for all operations and carriers that share the quota. */
  key: string;
  /** The pace at which they reach the quota's reset. */
  perSecond: number;
}

/** Keeps calls within their groups' quotas, and within those that carriers tell of. */
export class Quotas implements HoldSource {
  readonly refusals: Refusals;
  readonly #context: Context;
  readonly #directory: Mirror<Directory>;
  readonly #counter: Counter;

  constructor(context: Context, directory: Mirror<Directory>) {
    this.#context = context;
    this.#directory = directory;
    this.#counter = new Counter(context.database);
    this.refusals = new Refusals(context);
  }

  hasQuota(call: HeldCall): boolean {
    if (this.#directory.value.groupsWithQuotas.length === 0) return false;
    return this.#groupsOf(call).some(({ quotas }) => quotas.length > 0);
  }

  holdOf(call: HeldCall): Hold | undefined {
    const retryAfterMs = Math.max(
      this.refusals.isEmpty ? 0 : this.#refusedForMs(call),
      this.hasQuota(call) ? this.#counter.waitMs(this.#claimsOf(call), this.#now()) : 0,
    );
    return retryAfterMs > 0 ? { reason: 'QUOTA', retryAfterMs } : undefined;
  }

  /** Counts a request that is about to leave, or says why it must wait. */
  charge(call: HeldCall): Promise<Charge | Hold> {
    return charge(this.#counter, this.#claimsOf(call), this.#context.log);
  }

  allowancesOf(carrierId: string, operation: string): QuotaAllowance[] {
    const now = this.#now();
    return this.#claimsOf({ carrierId, operation }).map(({ quota }) => {
      const room = roomOf(quota, tallyOf(quota, this.#counter.seen(quota), now), 'poll');
      return { key: keyOf(quota), perSecond: (room * 1000) / (resetOf(quota, now) - now) };
    });
  }

  /** The carrier has said that its quota is used up. It never rejects. */
  noteRefusal(carrier: Carrier, operation: string, message: string): Promise<void> {
    const now = this.#now();
    const group = this.#directory.value.groupOf(carrier.id, operation);
    const quotas = (group ? this.#quotasOf(group) : []).map((quota) => ({
      quota,
      tally: tallyOf(quota, this.#counter.seen(quota), now),
    }));
    const wait = refusalWaitOf(quotas, carrier.timeZone, now);
    return this.refusals.save({ carrier, group, message, wait });
  }

  /** Counts stay. A quota of another size may run out again, and the carrier may have more to give. */
  async noteChange(transaction: Transaction, group: LimitGroup, wanted: Quota[]): Promise<void> {
    const sizeOf = (quota?: Quota): string => `${quota?.maxCalls} ${quota?.reservedCalls}`;
    const periods = [...wanted, ...group.quotas]
      .map(({ period }) => period)
      .filter((period) => {
        const isIt = (quota: Quota): boolean => quota.period === period;
        return sizeOf(wanted.find(isIt)) !== sizeOf(group.quotas.find(isIt));
      });
    // One at a time and in the order of a batch, which may hold some of them.
    for (const period of new Set(periods.toSorted((a, b) => a.localeCompare(b)))) {
      const unalerted = { lowAlertAt: null, usedUpAlertAt: null };
      await transaction.em.nativeUpdate(QuotaCount, { groupId: group.id, period }, unalerted);
    }
    if (periods.length > 0) await this.refusals.lift(transaction, { windowKey: group.id });
  }

  /** Of deleted groups and carriers. */
  async forget({ em }: Transaction, ids: string[]): Promise<void> {
    await em.nativeDelete(QuotaCount, { groupId: ids });
    await em.nativeDelete(QuotaRefusal, { windowKey: ids });
  }

  /** Learns what other instances have counted, and raises alerts. It asks nothing without a quota. */
  watch(): Stoppable {
    const loop = startLoop('watching quotas', READ_PAUSE_MS, this.#context.log, async () => {
      const { groupsWithQuotas, carriers } = this.#directory.value;
      await this.#counter.read(groupsWithQuotas.map(({ id }) => id));
      for (const group of groupsWithQuotas) {
        const carrier = carriers.get(group.carrierId ?? '');
        for (const quota of this.#quotasOf(group)) {
          const count = this.#counter.seen(quota);
          if (count) await alertIfDue(this.#context, { quota, group, carrier, count });
        }
      }
    });
    loop.wake();
    return loop;
  }

  drain(): Promise<void> {
    return this.#counter.drain();
  }

  #now(): number {
    return this.#context.clock.now();
  }

  /** A global group has no carrier, and follows the setting. */
  #timeZoneOf({ carrierId }: LimitGroup): string {
    const carrier = carrierId ? this.#directory.value.carriers.get(carrierId) : undefined;
    return carrier?.timeZone ?? this.#context.settings.quotaTimeZone;
  }

  #quotasOf(group: LimitGroup): QuotaInForce[] {
    const timeZone = this.#timeZoneOf(group);
    return group.quotas.map((quota) => ({ ...quota, groupId: group.id, timeZone }));
  }

  #groupsOf({ carrierId, operation }: HeldCall): LimitGroup[] {
    return [carrierId, null].flatMap((id) => this.#directory.value.groupOf(id, operation) ?? []);
  }

  #binds(group: LimitGroup | undefined, { canWait, alwaysEnforced }: HeldCall): boolean {
    return canWait || alwaysEnforced || modeOf(group ?? null, this.#context.settings) === 'ENFORCE';
  }

  #claimsOf(call: HeldCall): QuotaClaim[] {
    return this.#groupsOf(call).flatMap((group) => {
      const isHigh = group.highPriorityOperations.includes(call.operation.trim());
      const kind = call.background ? 'poll' : isHigh ? 'high' : 'normal';
      const isBound = !call.exemption && this.#binds(group, call);
      return this.#quotasOf(group).map((quota): QuotaClaim => ({ quota, kind, isBound }));
    });
  }

  #refusedForMs(call: HeldCall): number {
    if (call.exemption && !call.wasOverQuota) return 0;
    const group = this.#directory.value.groupOf(call.carrierId, call.operation);
    return this.#binds(group, call) ? this.refusals.waitMs(group?.id ?? call.carrierId) : 0;
  }
}
