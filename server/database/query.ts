import { CompiledQuery, type DatabaseConnection, type Kysely } from 'kysely';
import { isInFailedTransaction } from '../core/errors/sqlstate.ts';
import type { EntityManager } from './store.ts';

const pipelines = new WeakMap<Kysely<unknown>, DatabaseConnection>();

/** Lets `query` go straight to a transaction's connection: Kysely would send one statement at a time. */
export async function pipeline(transaction: Kysely<unknown>): Promise<void> {
  await transaction.getExecutor().provideConnection(async (connection) => {
    pipelines.set(transaction, connection);
  });
}

/** Whether the statements of `em` leave at once and in order, without waiting for earlier answers. */
export function isPipelined(em: EntityManager): boolean {
  const transaction = em.getTransactionContext<Kysely<unknown>>();
  return transaction !== undefined && pipelines.has(transaction);
}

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
  const sender = pipelines.get(executor) ?? executor;
  return (await sender.executeQuery<Row>(CompiledQuery.raw(sql, parameters))).rows;
}

/**
 * For steps in one transaction that send all their statements before they await any. They run in
 * their order, and in a batch share a round trip. The first failure is thrown once all have ended.
 */
export async function together(...steps: Promise<unknown>[]): Promise<void> {
  const failures = (await Promise.allSettled(steps)).flatMap((step): unknown[] =>
    step.status === 'rejected' ? [step.reason] : [],
  );
  // Statements behind the one that failed say only that the transaction has.
  if (failures.length > 0)
    throw failures.find((error) => !isInFailedTransaction(error)) ?? failures[0];
}

/** The database's time at this moment, also late in a transaction. It takes a query. */
export async function databaseNow(em: EntityManager): Promise<Date> {
  const [row] = await query<{ now: string }>(em, 'select clock_timestamp()::timestamptz(3) as now');
  return new Date(row?.now ?? Number.NaN);
}
