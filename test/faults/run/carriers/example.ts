import { historyOf, told } from '../check/example.ts';
import type { History, Outside, Stored } from './history.ts';

export const CARD = '89860000000000000001';

/** A doubtful stop that a status settled. */
export function soundHistory(): History {
  return historyOf<Stored, Outside>({
    operations: [
      told(
        'cardStop',
        1000,
        { kind: 'switch', key: 'stop', facts: { iccid: CARD, action: 'STOP' } },
        {},
      ),
    ],
    outside: {
      carrierCalls: [
        { iccid: CARD, action: 'STOP', at: 1100 },
        { iccid: CARD, action: 'STATUS', at: 4100 },
      ],
      cardStates: { [CARD]: 'STOPPED' },
    },
    stored: {
      effects: [{ kind: 'switch', key: 'stop', facts: { iccid: CARD, action: 'STOP' } }],
      cards: [{ iccid: CARD, state: 'STOPPED' }],
      switchRequests: [
        {
          id: 'stop',
          iccid: CARD,
          action: 'STOP',
          state: 'SUCCEEDED',
          isRecheck: false,
          resendCount: 0,
          attemptCount: 2,
          createdAt: 990,
          outcomes: ['FAILED', 'UNKNOWN'],
        },
      ],
    },
  });
}
