import type { Transaction } from '../../../server/index.ts';
import { isDatabaseTrouble, type Mirror } from '../../../server/public/database.ts';
import type { Carrier, LimitGroup } from '../entities.ts';
import type { Context } from '../settings.ts';
import { alertsSince } from './alerts.ts';
import { QuotaRefusal } from './entities.ts';
import { wallTime } from './periods.ts';
import type { RefusalWait } from './refusal-wait.ts';

const SAVE = `
  insert into gateway_quota_refusal (window_key, carrier_id, message, waits_until)
  values ($1::uuid, $2::uuid, $3, to_timestamp($4::float8 / 1000))
  on conflict (window_key) do update set message = excluded.message, waits_until = excluded.waits_until`;

const CLAIM_ALERT = `
  update gateway_quota_refusal set alert_at = now()
  where window_key = $1::uuid and (alert_at is null or alert_at < to_timestamp($2::float8 / 1000))
  returning 1`;

export interface Refused {
  carrier: Carrier;
  /** None for the carrier's default limit. */
  group: LimitGroup | undefined;
  message: string;
  wait: RefusalWait;
}

/** Keeps, for all instances, where a carrier has said that its quota is used up. */
export class Refusals {
  readonly #context: Context;
  readonly #mirror: Mirror<Map<string, QuotaRefusal>>;
  readonly #saving = new Map<string, Promise<void>>();

  constructor(context: Context) {
    this.#context = context;
    this.#mirror = context.mirror('gateway.quota-refusals', async (em) => {
      const rows = await em.findAll(QuotaRefusal);
      const standing = rows.filter(
        ({ waitsUntil }) => !(waitsUntil.getTime() < context.clock.now()),
      );
      return new Map(standing.map((row) => [row.windowKey, row]));
    });
  }

  get isEmpty(): boolean {
    return this.#mirror.value.size === 0;
  }

  /** 0 unless the calls of this window wait. */
  waitMs(windowKey: string): number {
    const until = this.#mirror.value.get(windowKey)?.waitsUntil.getTime() ?? 0;
    return Math.max(until - this.#context.clock.now(), 0);
  }

  /** It never rejects, as the call that was refused must be told how it ended. */
  async save(refused: Refused): Promise<void> {
    const { database, log } = this.#context;
    const key = (refused.group ?? refused.carrier).id;
    if (this.waitMs(key) > 0) return;
    const saving =
      this.#saving.get(key) ??
      database
        .transaction((transaction) => this.#write(transaction, key, refused))
        .catch((err: unknown) => {
          if (!isDatabaseTrouble(err)) log.error({ err }, "a carrier's used quota was not saved");
        })
        .finally(() => this.#saving.delete(key));
    this.#saving.set(key, saving);
    await saving;
  }

  /** The rows stay, so that the next refusal in this period raises no second alert. */
  async lift(
    transaction: Transaction,
    where: { carrierId: string } | { windowKey: string },
  ): Promise<void> {
    const over = new Date(0);
    const standing = { ...where, waitsUntil: { $gt: over } };
    const count = await transaction.em.nativeUpdate(QuotaRefusal, standing, { waitsUntil: over });
    if (count > 0) await this.#mirror.changed(transaction);
  }

  async #write(transaction: Transaction, key: string, refused: Refused): Promise<void> {
    const { carrier, group, message, wait } = refused;
    const { clock, alert } = this.#context;
    await transaction.query(SAVE, [key, carrier.id, message, wait.until]);
    await this.#mirror.changed(transaction);
    if (wait.isEarly) return;
    const since = alertsSince(wait.period, carrier.timeZone, clock.now());
    if ((await transaction.query(CLAIM_ALERT, [key, since])).length === 0) return;
    await alert(
      `gateway.quota.refused.${key}`,
      `The carrier ${carrier.code} says that its quota is used up: ${message}. ` +
        `Work under ${group ? `the group ${group.code}` : 'its default limit'} waits until ` +
        `${wallTime(wait.until, carrier.timeZone)}, or until the carrier is probed.`,
      transaction,
    );
  }
}
