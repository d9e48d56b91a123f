import { setTimeout as sleep } from 'node:timers/promises';
import { graphql } from '../../../generated/gql.ts';
import type { Actor, Work } from '../actor.ts';
import { exportRequest } from '../routes.ts';
import { type Channel, ROUTE, ROUTED_TENANT } from './channels.ts';
import { keyOf } from './history.ts';

const TENANTS = ['h1', 'h2', 'h3'];
const NAMED: [weight: number, Channel][] = [
  [6, 'webhook'],
  [6, 'relay'],
  [6, 'deduplicating'],
  [4, 'stormy'],
  [2, 'unreachable'],
];
// More than the 20 that a channel sends in a minute.
const REPORTS_OF_A_STORM = 30;

const REPORT = graphql(`
  mutation FaultReport($input: FailureReportInput!) {
    result: failureReport(input: $input) {
      __typename
      ... on FailureReported { duplicated notifications { id channel content } }
    }
  }
`);
const ACKNOWLEDGE = graphql(`
  mutation FaultAcknowledge($input: NotificationAcknowledgeInput!) {
    result: notificationAcknowledge(input: $input) {
      __typename
      ... on Notification { acknowledgementNote pendingEscalations { channel } }
    }
  }
`);

/** With no channel, it takes the route. */
async function report(actor: Actor, channel?: Channel) {
  const key = `record-${actor.newKey()}`;
  const result = await actor.perform({
    kind: 'failureReport',
    key,
    document: REPORT,
    variables: {
      input: {
        tenantId: channel ? actor.random.pick(TENANTS) : ROUTED_TENANT,
        tenantName: 'a hotel',
        executionIdentity: key,
        outcome: 'FINAL_TECHNICAL_FAILURE',
        subject: 'a booking',
        stage: 'import',
        reason: 'TIMEOUT',
        recordId: key,
        channel,
      },
    },
    header: actor.random.chance(0.1),
    claims: (answer) =>
      (channel ? [channel] : ROUTE.channels).map((name) => {
        const made = 'notifications' in answer ? answer.notifications : [];
        const facts = made.find((one) => one.channel === name) ?? 'absent';
        return { kind: 'notification', key: keyOf(name, key), facts };
      }),
  });
  return { key, ids: 'notifications' in result ? result.notifications.map(({ id }) => id) : [] };
}

/** It then notes which channels have the report, as no more may get it. */
async function acknowledge(actor: Actor, { key, ids }: Awaited<ReturnType<typeof report>>) {
  await actor.perform({
    kind: 'notificationAcknowledge',
    key,
    document: ACKNOWLEDGE,
    variables: { input: { tenantId: ROUTED_TENANT, id: actor.random.pick(ids), note: key } },
    claims: (result) => [
      {
        kind: 'acknowledgement',
        key,
        facts: 'acknowledgementNote' in result ? { note: result.acknowledgementNote } : 'absent',
      },
    ],
  });
  await actor.perform({
    kind: 'notifications export',
    key,
    request: exportRequest('notifications', { recordId: key }, 'channel'),
    claims: () => [],
  });
}

/** Three are gathered. One is acknowledged at once, one races with its steps, and one is left. */
async function reportByRoute(actor: Actor) {
  const [prompt, late] = await Promise.all([report(actor), report(actor), report(actor)]);
  const { afterSeconds } = actor.random.pick(ROUTE.escalation);
  const waited = sleep(afterSeconds * 1000 + actor.random.between(-400, 400));
  await acknowledge(actor, prompt);
  await waited;
  await acknowledge(actor, late);
}

export function notificationWork(): Work {
  let hasStormBegun = false;
  // Later reports keep the storm going.
  const reportByName = (actor: Actor) => {
    if (hasStormBegun) return report(actor, actor.random.weighted(NAMED));
    hasStormBegun = true;
    return Promise.all(Array.from({ length: REPORTS_OF_A_STORM }, () => report(actor, 'stormy')));
  };
  return async (actor) => [
    [9, () => reportByName(actor)],
    [0.7, () => reportByRoute(actor)],
  ];
}
