import { graphql } from '../../../generated/gql.ts';
import type { Actor, Work } from '../actor.ts';
import { CHANNELS } from './receivers.ts';

const TENANTS = ['h1', 'h2', 'h3'];

const REPORT = graphql(`
  mutation FaultReport($input: FailureReportInput!) {
    result: failureReport(input: $input) {
      __typename
      ... on FailureReported { duplicated notification { id channel content } }
    }
  }
`);

function report(actor: Actor) {
  const key = `record-${actor.newKey()}`;
  return actor.perform({
    kind: 'failureReport',
    key,
    document: REPORT,
    variables: {
      input: {
        tenantId: actor.random.pick(TENANTS),
        tenantName: 'a hotel',
        executionIdentity: key,
        outcome: 'FINAL_TECHNICAL_FAILURE',
        subject: 'a booking',
        stage: 'import',
        reason: 'TIMEOUT',
        recordId: key,
        channel: actor.random.pick(CHANNELS),
      },
    },
    header: actor.random.chance(0.1),
    claims(result) {
      const notification = 'notification' in result ? result.notification : null;
      return [{ kind: 'notification', key, facts: notification ?? 'absent' }];
    },
  });
}

export const notificationWork: Work = async (actor) => [[10, () => report(actor)]];
