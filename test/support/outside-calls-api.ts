import type { Application } from '../../server/host/application.ts';
import { markRestored } from '../../server/services/outside-calls/restored.ts';
import { mutate } from './carrier.ts';
import type { Client } from './client.ts';
import { until } from './until.ts';

export async function outsideCalls(client: Client) {
  return (await client.data('{ outsideCalls { paused cause backupTakenAt } }')).outsideCalls;
}

export function resumeOutsideCalls(client: Client, note?: string) {
  return mutate(client, 'outsideCallsResume', { note }, '... on OutsideCalls { paused }');
}

/** Does what `ballast mark-restored` does, and waits until every instance has heard of it. */
export async function pauseOutsideCalls(
  servers: { application: Application }[],
  cause: 'MARKED_RESTORED' | 'FAILOVER' = 'MARKED_RESTORED',
) {
  await servers[0]!.application.database.transaction((transaction) =>
    markRestored(transaction, { cause }),
  );
  await until('all are paused', () =>
    servers.every(({ application }) => application.outsideCalls.isPaused),
  );
}
