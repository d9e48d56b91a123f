import type { EventSubscriber } from '@mikro-orm/core';
import { CompiledQuery, type Kysely } from 'kysely';
import { isInFailedTransaction } from '../core/errors/sqlstate.ts';
import { withoutSpan } from '../core/tracing/span.ts';
import { RolledBack } from './failures.ts';

/** PGlite does not say when a COMMIT became a ROLLBACK, so this asks before it. */
export const refuseAbortedCommits: EventSubscriber = {
  async beforeTransactionCommit({ transaction }) {
    const ask = (): Promise<unknown> =>
      (transaction as Kysely<unknown>).executeQuery(CompiledQuery.raw('select'));
    // In a trace it is part of the COMMIT.
    await withoutSpan(ask).catch((error: unknown) => {
      throw isInFailedTransaction(error) ? new RolledBack() : error;
    });
  },
};
