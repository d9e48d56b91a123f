import { Tally } from '../../../server/testing/faults/tally.ts';
import { FAULT_KINDS } from './faults.ts';
import { type History, OPERATION_KINDS } from './history.ts';
import { typesOf } from './journal.ts';
import type { Struck } from './schedule.ts';

/** Without these, some check would have had nothing to find fault with. */
const NEEDED_OUTCOMES = [
  'replay by its own id',
  'replay by Idempotency-Key',
  'answer InsufficientStockError',
  'answer SoldOutError',
  'notification ACCEPTED',
  'notification UNKNOWN',
  'switch SUCCEEDED',
  'switch call UNKNOWN',
  'order timed out',
  'payment PAID',
  'refund REFUNDED',
];

export function outcomesOf({ operations, subscribers, stored }: History) {
  const replays = operations.flatMap(({ answers }) => answers.slice(1));
  const types = operations.flatMap(({ answers }) => typesOf(answers[0]!));
  const requests = stored.switchRequests;
  const outcomes = Tally.of([
    ...replays.map((one) => `replay by ${one.isStoredResponse ? 'Idempotency-Key' : 'its own id'}`),
    ...types.filter((type) => type.endsWith('Error')).map((type) => `answer ${type}`),
    ...stored.notifications.map(({ state }) => `notification ${state}`),
    ...requests.map(({ state }) => `switch ${state}`),
    ...requests.filter(({ isRecheck }) => isRecheck).map(() => 'switch sent again after a status'),
    ...requests.flatMap((request) => request.outcomes.map((outcome) => `switch call ${outcome}`)),
    ...stored.effects.filter(({ isOwn }) => isOwn).map(() => 'order timed out'),
    ...stored.payments.map(({ state }) => `payment ${state}`),
    ...stored.refunds.map(({ state }) => `refund ${state}`),
  ]);
  for (const { events, resumes } of subscribers) {
    outcomes.add('subscription events', events.length);
    outcomes.add('subscription resumes', resumes);
  }
  return outcomes;
}

/** What never really happened, so that the run shows nothing about it. */
export function blindSpots(
  history: History,
  { evidence }: Pick<Struck, 'evidence'>,
  retries: number,
) {
  const succeeded = new Set(
    history.operations
      .filter(({ answers }) => typesOf(answers[0]!).some((type) => !type.endsWith('Error')))
      .map(({ kind }) => kind),
  );
  const outcomes = outcomesOf(history);
  return [
    ...OPERATION_KINDS.filter((kind) => !succeeded.has(kind)).map((kind) => `a successful ${kind}`),
    ...FAULT_KINDS.filter((kind) => evidence.get(kind) === 0),
    ...NEEDED_OUTCOMES.filter((outcome) => outcomes.get(outcome) === 0),
    ...history.subscribers
      .filter(({ resumes }) => resumes === 0)
      .map(({ name }) => `a resume of ${name}`),
    ...(retries === 0 ? ['a retry'] : []),
  ];
}
