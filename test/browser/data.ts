import { randomUUID } from 'node:crypto';
import { mutate } from '../support/carrier.ts';
import type { Client } from '../support/client.ts';

export const WEBHOOK_SECRET = `whsec_${Buffer.alloc(24, 1).toString('base64')}`;

export function failure(subject: string, tenantId = 'harbour') {
  return {
    tenantId,
    tenantName: tenantId,
    subject,
    executionIdentity: randomUUID(),
    outcome: 'FINAL_TECHNICAL_FAILURE',
    stage: 'parse',
    reason: 'TIMEOUT',
    recordId: '1',
  } as const;
}

/** It pauses, as the default channel is off. */
export function reportFailure(client: Client, subject: string, tenantId?: string) {
  return mutate(client, 'failureReport', failure(subject, tenantId));
}
