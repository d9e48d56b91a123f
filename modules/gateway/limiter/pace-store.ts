import { type EntityManager, query, type Transaction } from '../../../server/index.ts';
import { freshRecord, type PaceRecord } from './pace-rules.ts';

export const PACE_TIMES = {
  table: 'gateway_pace',
  waits: ['lowered_at', 'rises_from', 'closed_until'],
};

const asMs = (column: string): string =>
  `coalesce(extract(epoch from ${column}) * 1000, 0)::float8`;
const asTime = (parameter: string): string =>
  `to_timestamp(nullif(${parameter}::float8, 0) / 1000)`;

const FIELDS = `max_qps as "maxQps", qps, ${asMs('lowered_at')} as "loweredAt",
  ${asMs('rises_from')} as "risesFrom", ${asMs('closed_until')} as "closedUntil"`;

/** By the key of their window. */
export async function readPaces(em: EntityManager): Promise<Map<string, PaceRecord>> {
  const rows = await query<PaceRecord & { key: string }>(
    em,
    `select key, ${FIELDS} from gateway_pace`,
  );
  return new Map(rows.map(({ key, ...record }) => [key, record]));
}

/** Locks a window's record, which it makes if there is none. */
export async function lockPace(
  transaction: Transaction,
  key: string,
  maxQps: number,
): Promise<PaceRecord> {
  const [record] = await transaction.query<PaceRecord>(
    `insert into gateway_pace (key, max_qps, qps) values ($1, $2, $2)
     on conflict (key) do update set key = excluded.key returning ${FIELDS}`,
    [key, maxQps],
  );
  return record ?? freshRecord(maxQps);
}

export async function writePace(
  transaction: Transaction,
  key: string,
  { maxQps, qps, loweredAt, risesFrom, closedUntil }: PaceRecord,
): Promise<void> {
  await transaction.query(
    `update gateway_pace set max_qps = $2, qps = $3, lowered_at = ${asTime('$4')},
       rises_from = ${asTime('$5')}, closed_until = ${asTime('$6')}
     where key = $1`,
    [key, maxQps, qps, loweredAt, risesFrom, closedUntil],
  );
}

/** A closure stays, as the carrier asked for it. */
export async function resetPace(transaction: Transaction, key: string): Promise<void> {
  await transaction.query(
    'update gateway_pace set qps = max_qps, lowered_at = null where key = $1',
    [key],
  );
}
