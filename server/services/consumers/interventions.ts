// What an operator can do about a consumer. Each step holds its lock, and is audited.
import type { Caller } from '../../core/caller.ts';
import { ConflictError, NotFoundError } from '../../core/errors/user-errors.ts';
import type { Transaction } from '../../database/transaction.ts';
import { audit } from '../audit/audit.ts';
import { cursorOf, type FeedPosition, parseCursor } from '../events/cursor.ts';
import { isOff } from './absence.ts';
import type { Consumers } from './consumers.ts';
import * as sql from './positions-sql.ts';
import { readNext } from './runner.ts';

export interface Intervention {
  consumers: Consumers;
  transaction: Transaction;
  caller: Caller;
  name: string;
}

async function lock({ transaction, name }: Intervention): Promise<sql.ConsumerState> {
  const state = await sql.lock(transaction, name, 'wait');
  if (!state) throw new NotFoundError('No consumer has this name: see eventConsumers.');
  return state;
}

async function lockFailing(step: Intervention): Promise<sql.ConsumerState> {
  const state = await lock(step);
  if (state.groupName)
    throw new ConflictError("This consumer is one of a group: use its module's own mutations.");
  if (state.failureCount === 0) throw new ConflictError('This consumer is not failing.');
  step.transaction.afterCommit(() => step.consumers.wake(step.name));
  return state;
}

function record(
  { transaction, caller, name }: Intervention,
  action: string,
  state: sql.ConsumerState,
  after: object | null,
): Promise<void> {
  const { failureCount, missedUntil } = state;
  const before = { cursor: cursorOf(state), failureCount, missedUntil };
  return audit(transaction, caller, { action, target: name, before, after });
}

export async function retryConsumer(step: Intervention): Promise<void> {
  const state = await lockFailing(step);
  await sql.retryNow(step.transaction, step.name);
  await record(step, 'eventConsumerRetry', state, { cursor: cursorOf(state) });
}

/** `cursor` is where the operator saw it stand, so that a repeat skips no second event. */
export async function skipEvent(step: Intervention, cursor: string): Promise<void> {
  const state = await lockFailing(step);
  if (cursor !== cursorOf(state)) {
    throw new ConflictError('This consumer stands at another cursor: look at it again.');
  }
  let place: FeedPosition = { epoch: state.epoch, position: state.readFrom };
  if (!state.missedUntil) {
    const [event] = (await readNext(step.transaction.em, state, 1)).events;
    if (!event) throw new ConflictError('No event waits for this consumer: retry it.');
    place = parseCursor(event.cursor);
  }
  await sql.moveTo(step.transaction, step.name, place);
  await record(step, 'eventConsumerSkip', state, { cursor: cursorOf(place) });
}

export async function removeConsumer(step: Intervention): Promise<void> {
  const state = await lock(step);
  if (step.consumers.isDeclared(state.groupName ?? step.name) || !isOff(state)) {
    throw new ConflictError(
      'This consumer is in use: turn its module off on every instance, and wait until it is OFF.',
    );
  }
  await (state.groupName ? sql.abandon : sql.remove)(step.transaction, step.name);
  await record(step, 'eventConsumerRemove', state, null);
}
