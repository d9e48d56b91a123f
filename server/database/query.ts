import { CompiledQuery, type Kysely } from 'kysely';
import type { EntityManager } from './store.ts';

/**
 * Runs one SQL statement with `$1` parameters, inside the entity manager's transaction if it has
 * one. Pass many rows as JSON text. Cast `bigint` results: the two databases decode them differently.
 */
export async function query<Row = never>(
  em: EntityManager,
  sql: string,
  parameters: unknown[] = [],
): Promise<Row[]> {
  const executor = em.getTransactionContext<Kysely<unknown>>() ?? em.getConnection().getClient();
  return (await executor.executeQuery<Row>(CompiledQuery.raw(sql, parameters))).rows;
}

export async function databaseNow(em: EntityManager): Promise<Date> {
  const [row] = await query<{ now: string }>(em, 'select clock_timestamp()::timestamptz(3) as now');
  return new Date(row?.now ?? Number.NaN);
}
