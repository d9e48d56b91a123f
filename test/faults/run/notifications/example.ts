import { historyOf } from '../check/example.ts';
import type { History } from './history.ts';

export function soundHistory(): History {
  return historyOf({
    outside: {
      arrivals: [
        { key: 'accepted', confirmed: true },
        { key: 'unknown', confirmed: false },
      ],
    },
    stored: {
      notifications: [
        { key: 'accepted', state: 'ACCEPTED' },
        { key: 'unknown', state: 'UNKNOWN' },
        { key: 'given up', state: 'FAILED_RETRYABLE' },
      ],
    },
  });
}
