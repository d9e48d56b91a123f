import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type SandboxOptions, startSandboxCarrier } from '../../modules/gateway/sandbox/carrier.ts';
import { mutate, TestCarrier } from '../support/carrier.ts';
import type { Client, Untyped } from '../support/client.ts';
import { STREAMING } from '../support/transports.ts';
import { until } from '../support/until.ts';

const PROBLEM = '{ category code message at }';
const CARD = `iccid state usedBytes realNameVerified statusCheckedAt usageCheckedAt realNameCheckedAt
  statusError ${PROBLEM} usageError ${PROBLEM} realNameError ${PROBLEM}`;
const POLLING = `polling { check intervalSeconds lagSeconds neededPerSecond totalNeededPerSecond
  limitPerSecond coversInterval warning }`;

/** A carrier with cards of its own. */
export async function createFleet(client: Client, baseUrl: string | undefined, count: number) {
  const carrier = await TestCarrier.create(client, { baseUrl });
  const carrierId = carrier.id;
  const prefix = `8986${randomInt(1e11, 1e12)}`;
  const iccids = Array.from({ length: count }, (_, index) => `${prefix}${1000 + index}`);
  await Promise.all(iccids.map((iccid) => mutate(client, 'cardCreate', { iccid, carrierId })));
  const iccid = iccids[0]!;
  const cards = async (): Promise<Untyped[]> =>
    (
      await client.data(
        `{ cards(filter: { carrierId: "${carrierId}" }, first: 100) { nodes { ${CARD} } } }`,
      )
    ).cards.nodes;
  return {
    carrier,
    iccids,
    iccid,
    cards,
    untilCard: (what: string, holds: (card: Untyped) => unknown): Promise<Untyped> =>
      until(what, async () => (await cards()).find(holds)),
    poll: (check: string, intervalSeconds: number | null, via = client) =>
      mutate(via, 'carrierPollingSet', { carrierId, check, intervalSeconds }),
    refresh: (input: object = {}) =>
      mutate(client, 'cardRefresh', { iccid, ...input }, `... on Card { ${CARD} }`),
    status: async (via = client): Promise<Untyped[]> =>
      (await via.data(`{ carrier(id: "${carrierId}") { ${POLLING} } }`)).carrier.polling,
    stop: (source: string, which = iccid) =>
      client.data(
        `mutation { cardStop(input: { iccid: "${which}", requestId: "${which}", source: ${source} }) {
          __typename } }`,
      ),
    switchOff: () => mutate(client, 'carrierUpdate', { id: carrierId, enabled: false }),
  };
}

export async function sandboxFleet(client: Client, count: number, options?: SandboxOptions) {
  const sandbox = await startSandboxCarrier(options);
  const fleet = await createFleet(client, sandbox.url, count);
  return {
    ...fleet,
    sandbox,
    untilCalls: (least: number) =>
      until(`${least} calls have arrived`, () => {
        const calls = sandbox.calls.filter(({ parameters }) => parameters);
        return calls.length >= least ? calls : undefined;
      }).then((calls) => calls!.map(({ at, parameters }) => ({ at, iccid: parameters!.iccid }))),
    async [Symbol.asyncDispose]() {
      await fleet.switchOff();
      await sandbox.stop();
    },
  };
}

/** Its carrier answers each call when, and as, the test says. */
export async function heldFleet(client: Client, count = 1) {
  const held: ServerResponse[] = [];
  const server = createServer((_, response) => held.push(response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const fleet = await createFleet(client, `http://127.0.0.1:${port}`, count);
  const arrival = (index: number) => until(`call ${index} arrives`, () => held[index]);
  return {
    ...fleet,
    held,
    arrival,
    async answer(index: number, data: object) {
      (await arrival(index))!.end(JSON.stringify({ code: 0, message: '', data }));
    },
    async [Symbol.asyncDispose]() {
      // Its instance may have been stopped.
      await fleet.switchOff().catch(() => {});
      server.close();
      server.closeAllConnections();
    },
  };
}

export async function followChanges(client: Client, carrierId: string) {
  const { eventCursor } = await client.data('{ eventCursor }');
  return STREAMING.SSE(
    client,
    `subscription { cardChanged(carrierId: "${carrierId}", after: "${eventCursor}") {
      changed state usedBytes realNameVerified } }`,
  );
}
