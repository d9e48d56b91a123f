import { randomInt, randomUUID } from 'node:crypto';
import { startSandboxCarrier } from '../../modules/gateway/sandbox/carrier.ts';
import { graphql } from '../generated/gql.ts';
import type { CardSwitchInput } from '../generated/graphql.ts';
import { mutate, TestCarrier } from './carrier.ts';
import type { Client, Untyped } from './client.ts';
import { setEverywhere } from './platform-api.ts';
import { until } from './until.ts';

const SWITCH = graphql(`
  mutation Switch($input: CardSwitchInput!, $stop: Boolean!) {
    cardStop(input: $input) @include(if: $stop) { ...Switched }
    cardResume(input: $input) @skip(if: $stop) { ...Switched }
  }
  fragment Switched on CardSwitchResult {
    __typename
    ... on SwitchRequest { id state card { state switchError { category } } error { category } }
  }
`);

const HISTORY = graphql(`
  query CardHistory($iccid: String!) {
    card(iccid: $iccid) {
      state
      records(first: 100) { nodes { action source scene attempt outcome errorCategory carrierCode actor createdAt } }
    }
    switchRequests(filter: { iccid: $iccid }, first: 100) { nodes { id action scene state } }
  }
`);

export const SETTLE_SECONDS = 8;

/** Shortens every wait of a switch. */
export async function hurrySwitches(admins: Client[]) {
  await setEverywhere(admins, 'gateway.call.timeout_seconds', 2);
  await setEverywhere(admins, 'gateway.limiter.throttled_backoff_seconds', 1);
  await setEverywhere(admins, 'gateway.jobs.rate_limited_delay_seconds', 1);
  await setEverywhere(admins, 'stop_resume.confirm.delay_seconds', 1);
  await setEverywhere(admins, 'stop_resume.confirm.settle_seconds', SETTLE_SECONDS);
}

export async function switchCard(
  client: Client,
  action: 'STOP' | 'RESUME',
  input: Partial<CardSwitchInput> & { iccid: string },
): Promise<Untyped> {
  const whole = { requestId: randomUUID(), source: 'AUTOMATIC', ...input } as const;
  const answer = await client.data(SWITCH, { input: whole, stop: action === 'STOP' });
  return answer.cardStop ?? answer.cardResume;
}

export async function cancelSwitch(client: Client, id: string): Promise<Untyped> {
  const { result } = await client.data(
    `mutation ($id: ID!) { result: switchRequestCancel(input: { id: $id }) {
      __typename ... on SwitchRequest { state } ... on UserError { message } } }`,
    { id },
  );
  return result;
}

/** A request that goes on waiting, as its carrier is off. */
export async function waitingSwitch(admin: Client, baseUrl: string) {
  const carrier = await TestCarrier.create(admin, { baseUrl });
  const iccid = `8986B${randomInt(1e13, 1e14)}`;
  await mutate(admin, 'cardCreate', { iccid, carrierId: carrier.id });
  await mutate(admin, 'carrierUpdate', { id: carrier.id, enabled: false });
  return { id: (await switchCard(admin, 'STOP', { iccid, source: 'MANUAL' })).id as string };
}

/** Oldest first. */
export async function historyOf(client: Client, iccid: string) {
  const { card, switchRequests } = await client.data(HISTORY, { iccid });
  const requests = switchRequests.nodes.toReversed();
  const records = card!.records.nodes.toReversed();
  return { state: card!.state, requests, states: requests.map(({ state }) => state), records };
}

export async function alertsAbout(client: Client, text: string) {
  const { notifications } = await client.data(
    '{ notifications(filter: { tenantId: "_platform" }, first: 100) { nodes { content } } }',
  );
  return (notifications.nodes as { content: string }[]).filter(({ content }) =>
    content.includes(text),
  );
}

/** A sandbox carrier of a test's own, with some active cards. */
export async function startFleet(admin: Client, size = 1) {
  const sandbox = await startSandboxCarrier({ port: 0 });
  const carrier = await TestCarrier.create(admin, { baseUrl: sandbox.url });
  const stem = `8986A${randomInt(1e10, 1e11)}`;
  const iccids = Array.from({ length: size }, (_, index) => `${stem}${1000 + index}`);
  await Promise.all(
    iccids.map((iccid) => mutate(admin, 'cardCreate', { iccid, carrierId: carrier.id })),
  );
  const switches = () => sandbox.calls.filter(({ operation }) => operation.endsWith('_CARD'));
  return {
    sandbox,
    carrier,
    iccids,
    iccid: iccids[0]!,
    switches,
    sent: () => switches().map(({ operation }) => operation),
    /** Waits until the first card's requests are in these states. */
    reaches: (...states: string[]) =>
      until(`the requests are ${states.join()}`, async () => {
        const history = await historyOf(admin, iccids[0]!);
        // Read again, as the card may have been read just before the last change.
        return history.states.join() === states.join() ? historyOf(admin, iccids[0]!) : undefined;
      }),
    [Symbol.asyncDispose]: () => sandbox.stop(),
  };
}
