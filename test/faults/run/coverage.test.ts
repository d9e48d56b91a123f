import { expect, it } from 'vitest';
import { Tally } from '../../../server/testing/faults/tally.ts';
import { soundHistory } from './check/example.ts';
import { blindSpots } from './coverage.ts';
import type { FaultKind } from './faults.ts';

it('names the work, faults and outcomes that a run never had', () => {
  const history = soundHistory();
  history.subscribers[0]!.resumes = 0;
  for (const { answers } of history.operations.filter(({ kind }) => kind !== 'stockDeduct')) {
    for (const answer of answers) answer.results = [{ __typename: 'NotFoundError' }];
  }
  const evidence = new Tally<FaultKind>();
  evidence.add('instance killed', 3);
  evidence.add('instance paused', 0);

  const spots = new Set(blindSpots(history, { evidence }, 0));
  const missing = [
    'a successful holdPlace',
    'a successful cardStop',
    'instance paused',
    'PostgreSQL crashed',
    'replay by Idempotency-Key',
    'a resume of orders',
    'a retry',
  ];
  const present = [
    'a successful stockDeduct',
    'instance killed',
    'notification UNKNOWN',
    'a resume of stock',
  ];
  expect([...missing, ...present].filter((spot) => spots.has(spot))).toEqual(missing);
});
