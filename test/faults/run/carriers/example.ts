import { historyOf, told } from '../check/example.ts';
import type { RaisedAlert } from '../history.ts';
import type { Card, History, Outside, Stored, SwitchRequest, TimedCall } from './history.ts';

export const CARD = '89860000000000000001';

export function alert(key: string, message = '', raisedAt = 9000): RaisedAlert {
  return { id: key, key, message, state: 'ACCEPTED', raisedAt, arrivedAt: raisedAt + 10 };
}

/** Each was asked for just before it arrived. */
export const callsAt = (...times: number[]): TimedCall[] =>
  times.map((at) => ({ askedAt: at - 10, at }));

export function request(iccid: string, facts: Partial<SwitchRequest> = {}): SwitchRequest {
  const counts = { resendCount: 0, attemptCount: 1, outcomes: ['SUCCEEDED'] };
  const times = { createdAt: 990, updatedAt: 4200 };
  const done = { action: 'STOP', state: 'SUCCEEDED', isRecheck: false } as const;
  return { id: iccid, iccid, ...done, ...counts, ...times, ...facts };
}

function card(iccid: string, reasons: string[], facts: Partial<Card> = {}): Card {
  const state = reasons.length > 0 ? 'STOPPED' : 'ACTIVE';
  return { iccid, state, reasons, allowanceBytes: null, cycleBytes: 0, ...facts };
}

/**
 * A doubtful stop that a status settled, a card that has used up its allowance, a pool that has not,
 * two groups at their limits, an outage, and a quota that was used up and raised.
 */
export function soundHistory(): History {
  const stop = { kind: 'switch', key: 'stop', facts: { iccid: CARD, action: 'STOP' } };
  const terms = { allowanceBytes: 1000, doubtfulCrossings: 0 };
  return historyOf<Stored, Outside>({
    operations: [
      told('cardStop', 1000, stop, {}),
      told('limitGroupUpdate', 3000, { kind: '', key: 'raise', facts: 'unknown' }, {}),
    ],
    alerts: [
      alert('gateway.circuit-open.flaky'),
      alert('gateway.circuit-closed.flaky'),
      alert('gateway.quota.used-up.group.DAY'),
      alert(
        'stop-resume.allowance.1',
        '1 card has used up its allowance, so Ballast stops it: own.',
      ),
    ],
    outside: {
      carrierCalls: [
        { iccid: CARD, action: 'STOP', at: 1100 },
        { iccid: CARD, action: 'STATUS', at: 4100 },
      ],
      cardStates: { [CARD]: 'STOPPED', own: 'STOPPED', pooled: 'ACTIVE' },
      strictCalls: callsAt(1000, 1010, 1020, 2030),
      ordinaryCalls: callsAt(1000, 1010, 1020, 2080),
      rationedCalls: callsAt(1000, 1100, 3100),
      flakyCalls: callsAt(20_000, 21_500, 25_000),
      outages: [{ heldAt: 20_100, endedAt: 24_000 }],
      quotaSizes: [
        { at: 0, maxCalls: 2 },
        { at: 2990, maxCalls: 4 },
      ],
      accounts: [
        { ...terms, poolId: null, bytesByCard: { own: 1200 }, crossings: 1 },
        { ...terms, poolId: 'pool', bytesByCard: { pooled: 300 }, crossings: 0 },
      ],
      cardExports: [{ name: 'cards', expected: ['a', 'b'], shown: ['a', 'b'] }],
    },
    stored: {
      effects: [stop],
      cards: [
        card(CARD, ['REQUEST']),
        card('own', ['ALLOWANCE'], { allowanceBytes: 1000, cycleBytes: 1200 }),
        card('pooled', [], { cycleBytes: 300 }),
      ],
      pools: [{ id: 'pool', allowanceBytes: 1000, bytes: 300 }],
      switchRequests: [
        request(CARD, { attemptCount: 2, outcomes: ['FAILED', 'UNKNOWN'] }),
        request('own'),
      ],
      circuits: [{ carrierId: 'flaky', openings: 1 }],
      quotaCounts: [{ used: 3 }],
    },
  });
}
