import { expect } from 'vitest';
import type { Client, Untyped } from './client.ts';

const SILENCE = `id reason author state tenantIds severities channels isPartial startsAt endsAt
  quietHours { from to days timeZone } holdsUntil nextStartsAt heldCount`;
const RESULT = `__typename ... on Silence { ${SILENCE} } ... on UserError { message }`;

export const SILENCE_CREATE = `mutation ($input: SilenceCreateInput!) {
  result: silenceCreate(input: $input) { ${RESULT} ... on ValidationError { issues { path } } }
}`;

export const inSeconds = (seconds: number) => new Date(Date.now() + seconds * 1000).toISOString();

/** Quiet hours from and to so many hours from now. */
export function hoursAround(from: number, to: number) {
  const inShanghai = (hours: number) => inSeconds((hours + 8) * 3600).slice(11, 16);
  return { from: inShanghai(from), to: inShanghai(to), timeZone: 'Asia/Shanghai' };
}

/** By default for an hour. Gives a refusal too. */
export async function trySilence(client: Client, changes: object): Promise<Untyped> {
  const input = { reason: 'Maintenance', endsAt: inSeconds(3600), ...changes };
  return (await client.data(SILENCE_CREATE, { input })).result;
}

export async function createSilence(client: Client, changes: object): Promise<Untyped> {
  const silence = await trySilence(client, changes);
  expect(silence).toMatchObject({ __typename: 'Silence' });
  return silence;
}

export async function endSilence(client: Client, { id }: Untyped): Promise<Untyped> {
  const document = `mutation ($id: ID!) { result: silenceEnd(input: { id: $id }) { ${RESULT} } }`;
  return (await client.data(document, { id })).result;
}

export async function listSilences(client: Client, filter?: object): Promise<Untyped[]> {
  const document = `query ($filter: SilenceFilter) {
    silences(filter: $filter, first: 20) { nodes { ${SILENCE} } }
  }`;
  return (await client.data(document, { filter })).silences.nodes;
}

/** A notification's state, and what holds it. */
export async function readHold(client: Client, { tenantId, id }: Untyped): Promise<Untyped> {
  const document = `query ($tenantId: ID!, $id: ID!) {
    notification(tenantId: $tenantId, id: $id) { state dueAt heldUntil silence { ${SILENCE} } }
  }`;
  return (await client.data(document, { tenantId, id })).notification;
}
