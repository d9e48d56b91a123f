import { expect, it } from 'vitest';
import { Tally } from '../../../server/testing/faults/tally.ts';
import { blindSpots } from './coverage.ts';
import type { Domain } from './domain.ts';
import { domain } from './inventory/domain.ts';
import { soundHistory } from './inventory/example.ts';

it('names the work, faults and outcomes that a run never had', () => {
  const history = soundHistory();
  const subscriber = { topic: 'stock', coalesces: false, events: [] };
  history.subscribers = [
    { ...subscriber, name: 'one that stayed', resumes: 0 },
    { ...subscriber, name: 'one that came back', resumes: 1 },
  ];
  for (const { answers } of history.operations.filter(({ kind }) => kind === 'holdPlace')) {
    for (const answer of answers) answer.results = [{ __typename: 'NotFoundError' }];
  }
  const evidence = new Tally();
  evidence.add('instance killed', 3);
  evidence.add('instance paused', 0);

  const spots = new Set(blindSpots(history, [domain as Domain], evidence, 0));
  const missing = [
    'a successful holdPlace',
    'instance paused',
    'replay by Idempotency-Key',
    'import of several chunks',
    'a resume of one that stayed',
    'a retry',
  ];
  const present = [
    'a successful holdMove',
    'instance killed',
    'replay by its own id',
    'a resume of one that came back',
  ];
  expect([...missing, ...present].filter((spot) => spots.has(spot))).toEqual(missing);
});
