import { Tally } from '../../../server/testing/faults/tally.ts';
import type { Domain } from './domain.ts';
import type { History } from './history.ts';
import { typesOf } from './journal.ts';

const NEEDED_OUTCOMES = ['replay by its own id', 'replay by Idempotency-Key'];

export function outcomesOf(history: History, domains: Domain[]) {
  const { operations, subscribers, alerts } = history;
  const replays = operations.flatMap(({ answers }) => answers.slice(1));
  const types = operations.flatMap(({ answers }) => typesOf(answers[0]!));
  const outcomes = Tally.of([
    ...replays.map((one) => `replay by ${one.isStoredResponse ? 'Idempotency-Key' : 'its own id'}`),
    ...types.filter((type) => type.endsWith('Error')).map((type) => `answer ${type}`),
    ...alerts.map(({ state }) => `alert ${state}`),
    ...domains.flatMap((domain) => [...(domain.outcomes?.(history) ?? [])]),
  ]);
  for (const { events, resumes } of subscribers) {
    outcomes.add('subscription events', events.length);
    outcomes.add('subscription resumes', resumes);
  }
  return outcomes;
}

/** What never really happened, so that the run shows nothing about it. */
export function blindSpots(history: History, domains: Domain[], evidence: Tally, retries: number) {
  const succeeded = new Set(
    history.operations
      .filter(({ answers }) => typesOf(answers[0]!).some((type) => !type.endsWith('Error')))
      .map(({ kind }) => kind),
  );
  const outcomes = outcomesOf(history, domains);
  return [
    ...domains
      .flatMap(({ operationKinds }) => operationKinds)
      .filter((kind) => !succeeded.has(kind))
      .map((kind) => `a successful ${kind}`),
    ...evidence
      .entries()
      .filter(([, count]) => count === 0)
      .map(([kind]) => kind),
    ...[...NEEDED_OUTCOMES, ...domains.flatMap(({ neededOutcomes }) => neededOutcomes)].filter(
      (outcome) => outcomes.get(outcome) === 0,
    ),
    ...history.subscribers
      .filter(({ resumes }) => resumes === 0)
      .map(({ name }) => `a resume of ${name}`),
    ...(retries === 0 ? ['a retry'] : []),
  ];
}
