import { getArgumentValues, type ValidatedExecutionArgs } from 'graphql';
import { Fault } from '../../core/errors/fault.ts';
import { isLockTimeout } from '../../core/errors/sqlstate.ts';
import { UserError } from '../../core/errors/user-errors.ts';
import { LockTimeoutFault } from '../../database/failures.ts';
import type { RootOutcome } from '../request-context.ts';
import { type FieldRules, rulesOf } from '../schema/builder.ts';
import { type RepeatPlan, rootFieldsOf, rootSelectionsOf } from './plugin.ts';

export const CHANGED_NOTHING_HEADER = 'Ballast-Changed-Nothing';
const MAX_REPEAT_SECONDS = 2 * 86_400;

function hasOwnIds(args: ValidatedExecutionArgs): boolean {
  return rootSelectionsOf(args).every(({ field, node }) => {
    const { hasOwnId } = rulesOf(field);
    return typeof hasOwnId === 'function'
      ? hasOwnId(getArgumentValues(field, node, args.variableValues))
      : hasOwnId;
  });
}

/** Reads the request extension `repeat`. Undefined without it, or if the mutation's own ids are enough. */
export function repeatPlanOf(given: unknown, args: ValidatedExecutionArgs): RepeatPlan | undefined {
  if (given == null) return undefined;
  const { key, seconds } = given as Record<string, unknown>;
  const isSound = typeof seconds === 'number' && seconds >= 0 && seconds <= MAX_REPEAT_SECONDS;
  if (typeof key !== 'string' || !isSound) {
    throw new Fault(
      'BAD_REQUEST',
      `The extension repeat needs a key, and seconds from 0 to ${MAX_REPEAT_SECONDS}.`,
    );
  }
  return hasOwnIds(args) ? undefined : { key, seconds, isCovered: false };
}

/** Just before the resolvers, when every plugin has had its turn. */
export function assertCovered(plan: RepeatPlan | undefined): void {
  if (!plan || plan.isCovered) return;
  throw new Fault(
    'NOT_REPEATABLE',
    'This mutation has no id of its own, and no module of this instance honours keys, so it was ' +
      'not run. Turn on one that does, or send it once and without a key.',
  );
}

/** Whether an error of a mutation's field shows that nothing took effect. */
export function didNothing(
  error: unknown,
  commitsItself: FieldRules<object>['commitsItself'],
): boolean {
  // It undoes one transaction, and not a call or a commit that came before.
  if (error instanceof LockTimeoutFault || isLockTimeout(error)) return commitsItself !== 'once';
  return (error instanceof UserError || error instanceof Fault) && error.changedNothing;
}

/** Without a key, nothing but the field itself stores a refusal. */
function isUnstoredRefusal(answer: unknown, runsByOwnIds: boolean): boolean {
  if (!(answer instanceof UserError)) return false;
  return answer.isPassing || (runsByOwnIds && answer.changedNothing && !answer.isSettled);
}

/** Whether each root field that ran has left things as they were, so that it could run again. */
export function changedNothing(
  outcomes: RootOutcome[],
  args: ValidatedExecutionArgs,
  runsByOwnIds: boolean,
): boolean {
  return outcomes.every(({ field, failed, answer, threwAfterCommit }) => {
    // An error speaks only for the step that threw it.
    if (threwAfterCommit) return false;
    if (!failed) return isUnstoredRefusal(answer, runsByOwnIds);
    const rules = rootFieldsOf(args).find(({ name }) => name === field)?.rules;
    return didNothing(answer, rules?.commitsItself);
  });
}
