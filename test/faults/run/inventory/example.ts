import { historyOf, told } from '../check/example.ts';
import type { Facts } from '../history.ts';
import type { History } from './history.ts';

const NIGHT = 'h1 2031-05-01';
export const EXPIRY = '2031-01-01T00:00:00.000Z';

/** One hold is confirmed, moved and released, and another stays. Each is replayed after all that. */
function holdOperations() {
  const change = (key: string, round: number, state: string, expiresAt: string | null = null) => ({
    __typename: 'HoldChange',
    hold: { id: key, round, state, qty: 1, expiresAt },
  });
  const asked = (kind: string, key: string, at: number, first: Facts, replay: Facts) =>
    told(
      kind,
      at,
      { kind: 'place', key, facts: 'unknown' },
      { ...first, duplicated: false },
      { ...replay, duplicated: true },
    );
  return [
    asked('holdPlace', 'k/0', 6000, change('k', 0, 'HELD', EXPIRY), change('k', 0, 'DONE')),
    asked('holdConfirm', 'k/0', 6100, change('k', 0, 'HELD'), change('k', 0, 'DONE')),
    asked('holdMove', 'k/0', 6200, change('k', 1, 'HELD'), change('k', 1, 'RELEASE_PENDING')),
    asked('holdRelease', 'k/1', 6300, change('k', 1, 'RELEASE_PENDING'), change('k', 1, 'DONE')),
    asked('holdPlace', 'kept/0', 6400, change('kept', 0, 'HELD'), change('kept', 0, 'HELD')),
  ];
}

export function soundHistory(): History {
  return historyOf({
    operations: holdOperations(),
    outside: {},
    stored: {
      nights: [{ night: NIGHT, total: 10, used: 3, held: 1 }],
      entries: [
        { night: NIGHT, rooms: 2, isOfHold: false },
        { night: NIGHT, rooms: 1, isOfHold: true },
      ],
      heldNights: [{ night: NIGHT, rooms: 1 }],
    },
  });
}
