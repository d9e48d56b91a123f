import type { Client, Untyped } from './client.ts';

const THING = '{ kind identifier name tenantId }';
const TIMELINE = `query ($id: String!, $tenantId: ID, $after: String) {
  timeline(id: $id, tenantId: $tenantId, first: 100, after: $after) {
    nodes { at module kind summary detail action actor tenantId traceId subject ${THING} links ${THING} }
    pageInfo { hasNextPage endCursor }
  }
}`;

/** All its entries, earliest first. */
export async function timelineOf(client: Client, id: string, tenantId?: string) {
  const entries: Untyped[] = [];
  let after: string | null = null;
  do {
    const { timeline }: Untyped = await client.data(TIMELINE, { id, tenantId, after });
    entries.push(...timeline.nodes);
    after = timeline.pageInfo.hasNextPage ? timeline.pageInfo.endCursor : null;
  } while (after);
  return entries;
}

export async function summariesOf(client: Client, id: string, tenantId?: string) {
  return (await timelineOf(client, id, tenantId)).map(({ summary }) => summary as string);
}
