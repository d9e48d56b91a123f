import { historyOf, told } from '../check/example.ts';
import type { RaisedAlert } from '../history.ts';
import { UNDELIVERED_ALERT } from './check-undelivered.ts';
import type { History, Outside, Stored } from './history.ts';

export function undeliveredAlert(message: string): RaisedAlert {
  const times = { raisedAt: 5000, arrivedAt: 5100 };
  return { id: 'alert', key: UNDELIVERED_ALERT, message, state: 'ACCEPTED', ...times };
}

/**
 * Three notifications and the alert about two of them, a summary of two more, a report that was
 * escalated to the end, and one that was acknowledged after its first step.
 */
export function soundHistory(): History {
  const firstStep = () =>
    ['relay', 'deduplicating'].map((channel) => ({ channel, createdAt: 2000 }));
  const channel = 'webhook';
  const exported = { lines: ['deduplicating', 'gathering', 'relay', 'webhook'] };
  return historyOf<Stored, Outside>({
    operations: [
      told('notifications export', 2500, { kind: '', key: 'seen', facts: 'unknown' }, exported),
    ],
    alerts: [
      undeliveredAlert(
        '2 notifications need a person. FAILED_RETRYABLE, to retry or discard: 1 on webhook. ' +
          'UNKNOWN, to close or resend: 1 on webhook.',
      ),
    ],
    outside: {
      arrivals: [
        { key: 'accepted', confirmed: true },
        { key: 'unknown', confirmed: false },
        { key: 'summary', confirmed: true, summary: { count: 2, named: ['named'] } },
      ],
    },
    stored: {
      notifications: [
        { key: 'accepted', channel, state: 'ACCEPTED' },
        { key: 'unknown', channel, state: 'UNKNOWN' },
        { key: 'given up', channel, state: 'FAILED_RETRYABLE' },
        { key: 'summary', channel, state: 'ACCEPTED', isSummary: true },
        { key: 'named', channel, state: 'ACCEPTED', summaryKey: 'summary' },
        { key: 'counted', channel, state: 'ACCEPTED', summaryKey: 'summary' },
      ],
      routedReports: [
        {
          recordId: 'left',
          createdAt: 1000,
          isAcknowledged: false,
          escalations: [...firstStep(), { channel: 'manager', createdAt: 4000 }],
        },
        { recordId: 'seen', createdAt: 1000, isAcknowledged: true, escalations: firstStep() },
      ],
    },
  });
}
