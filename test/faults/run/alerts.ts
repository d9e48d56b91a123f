import assert from 'node:assert/strict';
import { mutate } from '../../support/carrier.ts';
import type { Client } from '../../support/client.ts';
import { ACCEPTS } from '../../support/outbox.ts';
import { startReceiver } from '../../support/receiver.ts';
import type { History, RaisedAlert } from './history.ts';
import { ms } from './time.ts';

export const ALERT_CHANNEL = 'on-call';

/** How the key of the alert about a pause begins. */
export const PAUSE_ALERT = 'platform.failover.';

export const STORED_ALERTS = `
  select id, execution_identity as key, subject as message, state, ${ms('occurred_at')} as "raisedAt"
  from notifications_notification where origin = 'ALERT' and channel = '${ALERT_CHANNEL}'
  order by occurred_at`;

/** The person on call. No fault slows them down, and a doubtful alert may be sent to them again. */
export async function startOnCall(admin: Client) {
  const arrivals = new Map<string, number>();
  const sent: { key: string; at: number }[] = [];
  let toldOfPauseAt = 0;
  const receiver = await startReceiver((response, received, count) => {
    const id = String(received.headers['webhook-id']);
    if (!arrivals.has(id)) arrivals.set(id, Date.now());
    if (received.body.includes(PAUSE_ALERT)) toldOfPauseAt = Date.now();
    else sent.push({ key: id, at: Date.now() });
    ACCEPTS.WEBHOOK(response, received, count);
  });
  const input = { name: ALERT_CHANNEL, url: receiver.url, kind: 'WEBHOOK', dropsDuplicates: true };
  const made = await mutate(admin, 'channelCreate', input);
  assert.equal(made.__typename, 'Channel', made.message);
  return {
    name: ALERT_CHANNEL,
    /** The alerts that a pause holds back. */
    sent: () => sent,
    lastToldOfPauseAt: () => toldOfPauseAt,
    withArrivals: (stored: Omit<RaisedAlert, 'arrivedAt'>[]): RaisedAlert[] =>
      stored.map((alert) => ({ ...alert, arrivedAt: arrivals.get(alert.id) ?? null })),
    [Symbol.asyncDispose]: () => receiver[Symbol.asyncDispose](),
  };
}

/** Whether such an alert has reached the person on call. */
export function wasAlerted({ alerts }: History, fits: (alert: RaisedAlert) => boolean) {
  return alerts.some((alert) => alert.arrivedAt !== null && fits(alert));
}
