import type { Transaction } from '../../server/index.ts';
import type { Claims, HeldClaim, WorkScope } from './claims.ts';

export type Effect =
  /** It ran to its end: keep the key, with this result if there is one. */
  | { kind: 'done'; result?: string }
  /** Certainly nothing took effect. */
  | { kind: 'none' }
  /** It broke off, and may have taken effect. */
  | { kind: 'uncertain' };

export interface Work<Result> {
  /** Given a transaction, all that it does must be in there. */
  run(transaction: Transaction | undefined): Promise<Result>;
  effectOf(result: Result): Effect;
  /** Whether an error that `run` threw shows that nothing took effect. */
  didNothing(error: unknown): boolean;
  /** Whether its claim is kept once it is done. */
  keepsKey: boolean;
}

/** Carries a result out of a transaction that it rolls back. */
class RollbackWithResult<Result> extends Error {
  readonly result: Result;

  constructor(result: Result) {
    super();
    this.result = result;
  }
}

/** The work and the end of its claim commit together, or neither does. */
export async function inOneTransaction<Result>(
  claims: Claims,
  workScope: WorkScope,
  held: HeldClaim,
  work: Work<Result>,
): Promise<Result> {
  // A claim made inside an open transaction is seen by nobody, and so has no lease to lose.
  const isLeased = !workScope.isInTransaction;
  try {
    return await workScope.transaction(async (transaction) => {
      const result = await work.run(transaction);
      const effect = work.effectOf(result);
      if (effect.kind !== 'done') throw new RollbackWithResult(result);
      await transaction.em.flush();
      await claims.finishWithin(transaction, held, {
        keep: work.keepsKey,
        result: effect.result,
        isLeased,
      });
      return result;
    });
  } catch (error) {
    await claims.release(workScope.em, held);
    if (error instanceof RollbackWithResult) return error.result as Result;
    throw error;
  } finally {
    claims.forget(held);
  }
}

/** For work that commits by itself: between its commit and the end of its claim, a crash may come. */
export async function besideTheWork<Result>(
  claims: Claims,
  workScope: WorkScope,
  held: HeldClaim,
  work: Work<Result>,
): Promise<Result> {
  const end = (effect: Effect): Promise<void> => {
    if (effect.kind === 'uncertain') return claims.abandon(workScope.em, held);
    const isKept = effect.kind === 'done' && work.keepsKey;
    return isKept
      ? claims.complete(workScope, held, effect.result)
      : claims.release(workScope.em, held);
  };
  try {
    const result = await work.run(undefined);
    await end(work.effectOf(result));
    return result;
  } catch (error) {
    await end({ kind: work.didNothing(error) ? 'none' : 'uncertain' });
    throw error;
  } finally {
    claims.forget(held);
  }
}
