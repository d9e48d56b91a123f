import { randomInt, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { mutate, TestCarrier } from '../support/carrier.ts';
import type { Client, Untyped } from '../support/client.ts';
import { until } from '../support/until.ts';

const RECORD = `id reportId switchRequestId action source scene attempt outcome errorCategory
  carrierCode message durationMs actor createdAt`;

export const secondsAgo = (seconds: number) => new Date(Date.now() - seconds * 1000).toISOString();

/** A stop that has just succeeded, unless `input` says otherwise. */
export function report(client: Client, input: { iccid: string } & Record<string, unknown>) {
  return mutate(
    client,
    'cardSwitchReport',
    {
      reportId: randomUUID(),
      action: 'STOP',
      result: 'SUCCEEDED',
      finishedAt: secondsAgo(0),
      ...input,
    },
    `... on CardSwitchReported { applied duplicated record { ${RECORD} } }`,
  );
}

export async function readCard(client: Client, iccid: string): Promise<Untyped> {
  const { card } = await client.data(`{ card(iccid: "${iccid}") {
    state switchError { category code message at } records { nodes { ${RECORD} } } } }`);
  return { ...card, records: card.records.nodes };
}

/** An active card. Without `carrierId` it gets a carrier of its own, which has no `baseUrl`. */
export async function newCard(client: Client, carrierId?: string) {
  const iccid = `8986AB${randomInt(1e13, 1e14)}`;
  const card = { iccid, carrierId: carrierId ?? (await TestCarrier.create(client)).id };
  await mutate(client, 'cardCreate', card);
  return card;
}

/** A card whose carrier answers each call only when the test says so. */
export async function cardOfHeldCarrier(client: Client) {
  const waiting: ServerResponse[] = [];
  const server = createServer((request, response) => {
    request.resume();
    waiting.push(response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const arrived = () => until('a call arrives', () => waiting[0]);
  return {
    ...(await newCard(client, (await TestCarrier.create(client, { baseUrl })).id)),
    arrived,
    answer: async (reply: object = {}) => {
      await arrived();
      waiting.shift()!.end(JSON.stringify({ code: 0, message: '', data: {}, ...reply }));
    },
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}
