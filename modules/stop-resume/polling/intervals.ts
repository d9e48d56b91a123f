import {
  audit,
  type Caller,
  type EntityManager,
  parse,
  type Transaction,
  wholeNumber,
  z,
} from '../../../server/index.ts';
import { databaseNow, type Mirror } from '../../../server/public/database.ts';
import type { Carrier, Gateway } from '../../gateway/index.ts';
import { obstacleOf } from '../carriers.ts';
import type { Context } from '../settings.ts';
import { type CarrierCheck, keyOf } from './checks.ts';
import { PollingRule } from './entities.ts';

export const MAX_INTERVAL_SECONDS = 366 * 86_400;

const interval = z.object({ intervalSeconds: wholeNumber(1, MAX_INTERVAL_SECONDS).nullish() });

export type Schedule = CarrierCheck & { intervalSeconds: number };
export type IntervalChange = CarrierCheck & { intervalSeconds?: number | null };

/** The checks that are on, by `keyOf`. */
export type Schedules = Map<string, Schedule>;

export async function readSchedules(em: EntityManager): Promise<Schedules> {
  const schedules = (await em.findAll(PollingRule, { refresh: true })).flatMap(
    ({ carrierId, check, intervalSeconds }) =>
      intervalSeconds ? [{ carrierId, check, intervalSeconds }] : [],
  );
  return new Map(schedules.map((schedule) => [keyOf(schedule), schedule]));
}

/** Those whose carrier can be called. */
export async function pollableOf(gateway: Gateway, schedules: Schedules): Promise<Schedule[]> {
  const found: Schedule[] = [];
  for (const schedule of schedules.values()) {
    if (!obstacleOf(await gateway.findCarrier(schedule.carrierId))) found.push(schedule);
  }
  return found;
}

/** How often each check of each carrier runs. */
export class Intervals {
  readonly #gateway: Gateway;
  readonly #schedules: Mirror<Schedules>;

  constructor({ deps: { gateway }, mirror }: Context) {
    this.#gateway = gateway;
    this.#schedules = mirror('stop-resume.polling', readSchedules);
    gateway.beforeCarrierDeletion(async (transaction, { id: carrierId }) => {
      const count = await transaction.em.nativeDelete(PollingRule, { carrierId });
      if (count > 0) await this.#schedules.changed(transaction);
    });
  }

  /** In seconds. Undefined while it is off. */
  of(carrierCheck: CarrierCheck): number | undefined {
    return this.#schedules.value.get(keyOf(carrierCheck))?.intervalSeconds;
  }

  /** Those that are on, and whose carrier can be called. */
  pollable(): Promise<Schedule[]> {
    return pollableOf(this.#gateway, this.#schedules.value);
  }

  async set(transaction: Transaction, caller: Caller, input: IntervalChange): Promise<Carrier> {
    const { em } = transaction;
    const { intervalSeconds = null } = parse(interval, input);
    const carrier = await this.#gateway.keepCarrier(transaction, input.carrierId);
    const { check } = input;
    const carrierCheck = { carrierId: carrier.id, check };
    // It locks the row, new or not, so that two changes at once are audited in their order.
    const [old] = await transaction.query<{ seconds: number | null }>(
      `insert into stop_resume_polling as rule (carrier_id, check_name) values ($1, $2)
       on conflict (carrier_id, check_name) do update set holder = rule.holder
       returning interval_seconds as seconds`,
      [carrier.id, check],
    );
    const before = old?.seconds ?? null;
    const since = before === null ? { enabledAt: await databaseNow(em) } : {};
    await em.nativeUpdate(PollingRule, carrierCheck, { intervalSeconds, ...since });
    await audit(transaction, caller, {
      action: 'carrierPollingSet',
      target: carrier.id,
      before: { check, intervalSeconds: before },
      after: { check, intervalSeconds },
    });
    await this.#schedules.changed(transaction);
    return carrier;
  }
}
