import { query, readAll } from 'ballast/console';
import { graphql } from './generated/gql.ts';
import type { EndpointRowFragment } from './generated/graphql.ts';

export type Endpoint = EndpointRowFragment;

graphql(`
  fragment EndpointRow on WebhookEndpoint {
    id name origin topics tenantIds batchSize secretOverlapEndsAt
    state lagSeconds failureCount lastError lastFailedAt lastDeliveredAt retryAt missedUntil
  }
`);
const ENDPOINTS = graphql(`
  query Endpoints($after: String) {
    page: webhookEndpoints(first: 100, after: $after) { nodes { ...EndpointRow } pageInfo { ...More } }
  }
`);

/** A setting keeps them to a few hundred. */
export function readEndpoints(): Promise<Endpoint[]> {
  return readAll((after) => query(ENDPOINTS, { after }));
}
