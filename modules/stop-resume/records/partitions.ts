import { type EntityManager, query, type Transaction } from '../../../server/index.ts';
import {
  deleteInChunks,
  revokeDefaultGrants,
  runInChunks,
  withShortLocks,
} from '../../../server/public/database.ts';

const ROWS_AT_A_TIME = 20_000;

/** A table with a partition for each month of `column`, and a DEFAULT one. */
export interface Monthly {
  name: string;
  column: string;
}

/** A month in UTC, counted from January of year 0. */
export type Month = number;

export function monthOf(time: Date): Month {
  return time.getUTCFullYear() * 12 + time.getUTCMonth();
}

export function startOf(month: Month): string {
  return new Date(Date.UTC(Math.floor(month / 12), month % 12)).toISOString();
}

/** Such as `2026-03`. */
export function labelOf(month: Month): string {
  return startOf(month).slice(0, 7);
}

function defaultOf(parent: Monthly): string {
  return `${parent.name}_default`;
}

function tableOf(parent: Monthly, month: Month): string {
  return `${parent.name}_${labelOf(month).replace('-', '_')}`;
}

function within({ column }: Monthly, month: Month): string {
  return `${column} >= '${startOf(month)}' and ${column} < '${startOf(month + 1)}'`;
}

/** A partition that someone named in another way is theirs, and is left out. */
export async function partitionedMonths(em: EntityManager, parent: Monthly): Promise<Month[]> {
  const rows = await query<{ name: string }>(
    em,
    `select relname::text as name from pg_inherits join pg_class on pg_class.oid = inhrelid
     where inhparent = '${parent.name}'::regclass and relname ~ '^${parent.name}_[0-9]{4}_[0-9]{2}$'
     order by 1`,
  );
  return rows.map(({ name }) => Number(name.slice(-7, -3)) * 12 + Number(name.slice(-2)) - 1);
}

export async function withRowsInDefault(
  em: EntityManager,
  parent: Monthly,
  months: Month[],
): Promise<Month[]> {
  const probes = months.map(
    (month) =>
      `(select ${month} as month from ${defaultOf(parent)} where ${within(parent, month)} limit 1)`,
  );
  const rows = await query<{ month: Month }>(em, probes.join(' union all '));
  return rows.map(({ month }) => month);
}

/** Two that changed partitions at once would each wait for the other's table locks. */
export async function takeTurn(transaction: Transaction, parent: Monthly): Promise<boolean> {
  const [row] = await transaction.query<{ taken: boolean }>(
    `select pg_try_advisory_xact_lock(hashtext('${parent.name}')) as taken`,
  );
  return row?.taken === true;
}

async function moveFromDefault(
  em: EntityManager,
  parent: Monthly,
  month: Month,
  signal: AbortSignal,
): Promise<void> {
  const sql = `
    with taken as (
      delete from ${defaultOf(parent)} where ctid = any(array(
        select ctid from ${defaultOf(parent)} where ${within(parent, month)} limit ${ROWS_AT_A_TIME}))
      returning *
    ), moved as (insert into ${tableOf(parent, month)} select * from taken)
    select count(*)::int as count from taken`;
  await runInChunks(
    async () => (await query<{ count: number }>(em, sql))[0]?.count === ROWS_AT_A_TIME,
    signal,
  );
  // With rows left behind, the month cannot be attached.
  signal.throwIfAborted();
}

/** PostgreSQL refuses a month while DEFAULT has rows of it, so they move in the same transaction. */
export async function createMonth(
  transaction: Transaction,
  parent: Monthly,
  month: Month,
  signal: AbortSignal,
): Promise<void> {
  const { em } = transaction;
  if ((await partitionedMonths(em, parent)).includes(month)) return;
  const table = tableOf(parent, month);
  // With its indexes and this check in place, attaching it neither builds nor reads anything of it.
  await transaction.query(
    `create table ${table} (like ${parent.name} including all, constraint bounds check (${within(parent, month)}))`,
  );
  await revokeDefaultGrants(transaction);
  // Most rows move before the lock, while rows are still written and read.
  await moveFromDefault(em, parent, month, signal);
  await withShortLocks(transaction, async () => {
    // Attaching locks only DEFAULT, and a write that was waiting for that would then be refused.
    await transaction.query(
      `lock table only ${parent.name}, ${defaultOf(parent)} in access exclusive mode`,
    );
    await moveFromDefault(em, parent, month, signal);
    await transaction.query(
      `alter table ${parent.name} attach partition ${table}
       for values from ('${startOf(month)}') to ('${startOf(month + 1)}')`,
    );
    await transaction.query(`alter table ${table} drop constraint bounds`);
  });
}

export async function dropMonth(
  transaction: Transaction,
  parent: Monthly,
  month: Month,
): Promise<void> {
  await withShortLocks(transaction, () =>
    transaction.query(`drop table if exists ${tableOf(parent, month)}`),
  );
}

export function expireInDefault(
  { em }: Transaction,
  parent: Monthly,
  oldestKept: Month,
  signal: AbortSignal,
): Promise<number> {
  const expired = {
    table: defaultOf(parent),
    where: `${parent.column} < $1`,
    parameters: [startOf(oldestKept)],
  };
  return deleteInChunks(em, expired, signal);
}
