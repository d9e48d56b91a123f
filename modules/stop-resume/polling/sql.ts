import { type EntityManager, query } from '../../../server/index.ts';
import { countCards, totalOf } from '../counts/counts.ts';
import type { AskedCard } from './ask.ts';
import { type CarrierCheck, CHECK_NAMES, CHECKS, keyOf } from './checks.ts';

const IN_SERVICE = 'carrier_id = $1::uuid and retired_at is null';

/** Takes or renews the leases that no other instance holds, and tells which those are. */
export function holdLeases(
  em: EntityManager,
  holder: string,
  carrierChecks: CarrierCheck[],
  seconds: number,
): Promise<CarrierCheck[]> {
  return query<CarrierCheck>(
    em,
    `update stop_resume_polling
     set holder = $1::uuid, lease_ends_at = now() + make_interval(secs => $3)
     where (carrier_id, check_name) in (
       select carrier_id, check_name from stop_resume_polling
       where carrier_id::text || ' ' || check_name = any($2::text[])
         and (holder is null or holder = $1::uuid or lease_ends_at < now())
       for update skip locked)
     returning carrier_id as "carrierId", check_name as "check"`,
    [holder, carrierChecks.map(keyOf), seconds],
  );
}

export async function releaseLeases(em: EntityManager, holder: string): Promise<void> {
  await query(
    em,
    'update stop_resume_polling set holder = null, lease_ends_at = null where holder = $1::uuid',
    [holder],
  );
}

export interface Fleet {
  cardCount: number;
  /** Since any instance last polled one of the cards. */
  idleSeconds: number;
}

export async function readFleet(
  em: EntityManager,
  { carrierId, check }: CarrierCheck,
): Promise<Fleet> {
  const [polled] = await query<Pick<Fleet, 'idleSeconds'>>(
    em,
    `select coalesce(extract(epoch from now() - max(${CHECKS[check].polledAtColumn})), 0)::float8 as "idleSeconds"
     from stop_resume_card where ${IN_SERVICE}`,
    [carrierId],
  );
  const cardCount = totalOf(await countCards(em, { carrierId }));
  return { cardCount, idleSeconds: polled?.idleSeconds ?? 0 };
}

export async function oldestCards(
  em: EntityManager,
  { carrierId, check }: CarrierCheck,
  { count, leastAgeSeconds, except }: { count: number; leastAgeSeconds: number; except: string[] },
): Promise<(AskedCard & { readAt: string })[]> {
  const polledAt = CHECKS[check].polledAtColumn;
  return query(
    em,
    `select id, iccid, carrier_id as "carrierId", version, now()::timestamptz(3) as "readAt",
       carrier_reference as "carrierReference", phone_number as "phoneNumber",
       carrier_state as "carrierState"
     from stop_resume_card
     where ${IN_SERVICE} and ${polledAt} <= now() - make_interval(secs => $2)
       and id <> all($3::uuid[])
     order by ${polledAt} limit $4`,
    [carrierId, leastAgeSeconds, except, count],
  );
}

/** New cards go first, so the first of them and the first of the others are both looked at. */
function waitingSince(polledAt: string): string {
  const first = (comparison: string): string =>
    `(select greatest(${polledAt}, created_at) from stop_resume_card
      where carrier_id = rule.carrier_id and retired_at is null
        and ${polledAt} ${comparison} to_timestamp(0)
      order by ${polledAt} limit 1)`;
  return `least(${first('<=')}, ${first('>')}, now())`;
}

/** How long the next card is overdue, by `keyOf` each check of these carriers that is on. */
export async function readLags(
  em: EntityManager,
  carrierIds: string[],
): Promise<Map<string, number>> {
  const cases = CHECK_NAMES.map(
    (check) => `when '${check}' then ${waitingSince(CHECKS[check].polledAtColumn)}`,
  );
  const rows = await query<CarrierCheck & { seconds: number }>(
    em,
    `select carrier_id as "carrierId", check_name as "check", greatest(0,
       extract(epoch from now() - greatest(enabled_at, case check_name ${cases.join(' ')} end))
         - interval_seconds)::float8 as seconds
     from stop_resume_polling as rule
     where carrier_id = any($1::uuid[]) and interval_seconds is not null`,
    [carrierIds],
  );
  return new Map(rows.map((row) => [keyOf(row), row.seconds]));
}
