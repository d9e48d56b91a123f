import type { Api } from './api.ts';
import { HOTELS } from './bookings.ts';

/** One hotel's storage is being moved, and its small news waits for the morning. */
export async function addSilences(api: Api): Promise<void> {
  await api.make('silenceCreate', {
    tenantIds: ['lakeside'],
    severities: ['INFO'],
    quietHours: { from: '22:00', to: '07:00', timeZone: 'Asia/Shanghai' },
    reason: '夜间免打扰',
  });
  await api.make('silenceCreate', {
    tenantIds: ['lakeside'],
    channels: ['operations'],
    reasons: ['STORAGE_FAILURE'],
    durationSeconds: 2 * 3600,
    reason: 'The invoice archive is being moved',
  });
  for (const recordId of ['3901', '3902', '3903']) {
    await api.make('failureReport', {
      tenantId: 'lakeside',
      tenantName: HOTELS.lakeside,
      recordId,
      executionIdentity: recordId,
      outcome: 'FINAL_TECHNICAL_FAILURE',
      subject: `Invoice run ${recordId}`,
      stage: 'store',
      reason: 'STORAGE_FAILURE',
      channel: 'operations',
    });
  }
}
