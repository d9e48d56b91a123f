import { randomUUID } from 'node:crypto';
import { beforeAll, describe, it } from 'vitest';
import { mutate } from '../support/carrier.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { historyOf, hurrySwitches, startFleet, switchCard } from '../support/fleet.ts';
import { setEverywhere } from '../support/platform-api.ts';
import { answer } from '../support/receiver.ts';
import { until } from '../support/until.ts';
import { jasper } from '../support/vendors/jasper.ts';
import { oneLink } from '../support/vendors/onelink.ts';
import { soracom } from '../support/vendors/soracom.ts';
import { sidOf, twilio } from '../support/vendors/twilio.ts';
import {
  type Account,
  CARD_FACTS,
  newIccid,
  protocolOf,
  refresh,
  startVendor,
  USED_BYTES,
  type Vendor,
} from '../support/vendors/vendor.ts';

const on = deploy(anyDatabase());
const ISSUES = '... on ValidationError { issues { path message } }';

beforeAll(async () => {
  await hurrySwitches([on.a, on.b]);
  await setEverywhere([on.a, on.b], 'stop_resume.confirm.settle_seconds', 120);
});

const manual = (action: 'STOP' | 'RESUME', iccid: string) =>
  switchCard(on.a, action, { iccid, source: 'MANUAL' });

/** Waits until the card's last request has succeeded. The vendor finishes what it has taken. */
function succeeds(account: Account) {
  return until('the switch has succeeded', async () => {
    account.finish?.();
    return (await historyOf(on.b, account.iccid)).states.at(-1) === 'SUCCEEDED' || undefined;
  });
}

function firstRecord(iccid: string) {
  return until('there is a record', async () => (await historyOf(on.b, iccid)).records[0]);
}

describe.concurrent.for([oneLink, jasper, twilio, soracom])('the preset $preset', (vendor) => {
  const { words } = vendor;

  it('stops and resumes a card, and reads its status and usage', async ({ expect }) => {
    await using made = await startVendor(on.a, vendor);
    const { account, iccid } = made;
    for (const [action, state, carrierState] of [
      ['STOP', 'STOPPED', words.stopped],
      ['RESUME', 'ACTIVE', words.active],
    ] as const) {
      await manual(action, iccid);
      await succeeds(account);
      expect(account.status).toBe(carrierState);
      expect(await refresh(on.b, iccid)).toMatchObject({
        state,
        carrierState,
        usedBytes: USED_BYTES,
        statusError: null,
      });
      // As if every token had run out.
      account.tokens.clear();
    }
    expect(account.switchCount).toBe(2);

    account.status = words.neither;
    expect(await refresh(on.a, iccid)).toMatchObject({
      state: 'UNKNOWN',
      carrierState: words.neither,
      statusError: null,
    });
  });

  it('takes a wrong password for a fault of the account', async ({ expect }) => {
    const password = Object.keys(vendor.secrets).at(-1)!;
    await using made = await startVendor(on.a, vendor, { [password]: 'a typo of it' });
    await manual('STOP', made.iccid);
    expect(await firstRecord(made.iccid)).toMatchObject({
      outcome: 'FAILED',
      errorCategory: 'ACCOUNT_CONFIGURATION',
    });
    expect(made.account.switchCount).toBe(0);
  });

  it('sends a throttled switch again', async ({ expect }) => {
    await using made = await startVendor(on.a, vendor);
    const { account, iccid } = made;
    await refresh(on.a, iccid);
    account.isThrottling = true;
    await manual('STOP', iccid);
    expect(await firstRecord(iccid)).toMatchObject({
      outcome: 'FAILED',
      errorCategory: 'UPSTREAM_THROTTLED',
    });
    account.isThrottling = false;
    await succeeds(account);
    expect(account).toMatchObject({ status: words.stopped, switchCount: 1 });
  });

  it('fails the switch of a card that the vendor does not know', async ({ expect }) => {
    await using made = await startVendor(on.a, vendor);
    for (const known of [{}, { carrierReference: 'HS-unknown' }]) {
      const iccid = newIccid();
      await mutate(on.a, 'cardCreate', { iccid, carrierId: made.carrier.id, ...known });
      expect(await manual('STOP', iccid)).toMatchObject({
        state: 'FAILED',
        error: { category: 'CARD_NOT_FOUND' },
        card: { state: 'ACTIVE' },
      });
    }
    expect(made.account.switchCount).toBe(0);
  });
});

describe.concurrent('presets', () => {
  it('keeps a switch that Twilio has scheduled unconfirmed until it is done', async ({
    expect,
  }) => {
    await using made = await startVendor(on.a, twilio);
    const { account, iccid } = made;
    expect(await manual('STOP', iccid)).toMatchObject({ state: 'UNCONFIRMED' });
    const card = async () =>
      (await on.b.data(`{ card(iccid: "${iccid}") { ${CARD_FACTS} } }`)).card;
    await until('its status is known', async () => (await card()).carrierState ?? undefined);
    expect(await card()).toMatchObject({ state: 'UNKNOWN', carrierState: 'scheduled' });
    expect((await historyOf(on.b, iccid)).states).toEqual(['UNCONFIRMED']);
    await succeeds(account);
    expect(await card()).toMatchObject({ state: 'STOPPED', carrierState: 'inactive' });
    expect(account.switchCount).toBe(1);
  });

  it.for(['1', '6', '7'])(
    'activates a OneLink card from the status %s, and later resumes it',
    async (status, { expect }) => {
      await using made = await startVendor(on.a, oneLink);
      const { account, iccid } = made;
      account.status = status;
      for (const action of ['RESUME', 'STOP', 'RESUME'] as const) {
        expect(await manual(action, iccid)).toMatchObject({ state: 'SUCCEEDED' });
      }
      expect(account).toMatchObject({ status: '2', switchCount: 3 });
      const all = await mutate(
        on.a,
        'cardRefresh',
        { iccid },
        '... on Card { carrierState realNameVerified }',
      );
      expect(all).toMatchObject({ carrierState: '2', realNameVerified: true });
    },
  );

  it('lists what each needs, and gives a carrier its address and interval', async ({ expect }) => {
    const { carrierPresets } = await on.a.data(
      '{ carrierPresets { name baseUrl leastSwitchIntervalSeconds secrets { name } } }',
    );
    const vendors = [oneLink, jasper, twilio, soracom];
    expect(carrierPresets).toMatchObject(
      vendors.map(({ preset, secrets }) => ({
        name: preset,
        secrets: Object.keys(secrets).map((name) => ({ name })),
      })),
    );
    // It is off and has no card, so nothing calls that address.
    const input = {
      code: randomUUID(),
      name: 'east',
      enabled: false,
      protocol: protocolOf(oneLink),
    };
    const FACTS = '... on Carrier { id baseUrl leastSwitchIntervalSeconds protocol { preset } }';
    const made = await mutate(on.a, 'carrierCreate', input, FACTS);
    expect(made).toMatchObject({
      baseUrl: 'https://api.iot.10086.cn/v5',
      leastSwitchIntervalSeconds: 1800,
      protocol: { preset: oneLink.preset },
    });
    await mutate(on.a, 'carrierSwitchIntervalSet', { carrierId: made.id });
    const saved = await mutate(
      on.a,
      'carrierUpdate',
      { id: made.id, protocol: { preset: oneLink.preset } },
      FACTS,
    );
    expect(saved).toMatchObject({ leastSwitchIntervalSeconds: null });
  });

  it("never leaves a new preset at the last vendor's address", async ({ expect }) => {
    // It is off and has no card, so nothing calls these addresses.
    const input = { code: randomUUID(), name: 'a', enabled: false, protocol: protocolOf(twilio) };
    const { id } = await mutate(on.a, 'carrierCreate', input, '... on Carrier { id }');
    const change = (from: Vendor, to: Vendor, baseUrl?: string) => {
      const { preset, secrets } = protocolOf(to);
      const removed = Object.keys(from.secrets).map((name) => ({ name, value: null }));
      const protocol = { preset, secrets: [...removed, ...secrets] };
      const facts = `... on Carrier { baseUrl } ${ISSUES}`;
      return mutate(on.a, 'carrierUpdate', { id, baseUrl, protocol }, facts);
    };
    const refused = { issues: [{ path: ['baseUrl'] }] };
    const baseUrl = 'https://jasper.example.com/rws/api/v1';
    expect(await change(twilio, soracom)).toMatchObject({ baseUrl: 'https://g.api.soracom.io/v1' });
    expect(await change(soracom, jasper)).toMatchObject(refused);
    expect(await change(soracom, jasper, baseUrl)).toMatchObject({ baseUrl });
    expect(await change(jasper, twilio)).toMatchObject(refused);
  });

  it('says what is wrong with a choice', async ({ expect }) => {
    const refusal = async (protocol: object) =>
      (
        await mutate(
          on.a,
          'carrierCreate',
          { code: randomUUID(), name: 'a', enabled: false, protocol },
          ISSUES,
        )
      ).issues;
    expect(await refusal({ preset: 'twilio' })).toEqual([
      { path: ['protocol', 'preset'], message: expect.stringContaining('TWILIO_SUPER_SIM') },
    ]);
    expect(await refusal({ preset: soracom.preset })).toEqual([
      { path: ['protocol', 'secrets'], message: 'must also have authKeyId, authKey' },
    ]);
    expect(await refusal(protocolOf(jasper))).toMatchObject([{ path: ['baseUrl'] }]);
    expect(await refusal({})).toMatchObject([{ path: ['protocol', 'definition'] }]);
  });
});

describe.concurrent("a card's own values", () => {
  const lookUpsAt = ({ receiver }: Awaited<ReturnType<typeof startVendor>>) =>
    receiver.requests.filter(({ url }) => url.searchParams.has('Iccid')).length;

  it('are looked up once, for refreshes, switches and polls', async ({ expect }) => {
    await using made = await startVendor(on.a, twilio);
    const { iccid, carrier, account } = made;
    expect(await refresh(on.a, iccid)).toMatchObject({ carrierReference: sidOf(iccid) });
    await manual('STOP', iccid);
    await succeeds(account);
    account.status = 'new';
    await mutate(on.a, 'carrierPollingSet', {
      carrierId: carrier.id,
      check: 'STATUS',
      intervalSeconds: 1,
    });
    await until('a poll has seen it', async () => {
      const { card } = await on.b.data(`{ card(iccid: "${iccid}") { carrierState } }`);
      return card.carrierState === 'new' || undefined;
    });
    await mutate(on.a, 'carrierPollingSet', { carrierId: carrier.id, check: 'STATUS' });
    expect(lookUpsAt(made)).toBe(1);
  });

  it('make a switch wait, and leave no doubt, while the look-up meets an outage', async ({
    expect,
  }) => {
    await using made = await startVendor(on.a, twilio);
    const { receiver, account, iccid } = made;
    const { respond } = receiver;
    receiver.respond = answer(503);
    expect(await manual('STOP', iccid)).toMatchObject({
      state: 'QUEUED',
      card: { state: 'ACTIVE' },
    });
    expect(await firstRecord(iccid)).toMatchObject({
      outcome: 'FAILED',
      errorCategory: 'UPSTREAM_FAULT',
    });
    receiver.respond = respond;
    await succeeds(account);
    expect(account.switchCount).toBe(1);
  });

  it("switch no card when a look-up gives another card's reference", async ({ expect }) => {
    await using made = await startVendor(on.a, twilio);
    const { iccid, carrier, account } = made;
    const other = { iccid: newIccid(), carrierId: carrier.id, carrierReference: sidOf(iccid) };
    await mutate(on.a, 'cardCreate', other);
    expect(await manual('STOP', iccid)).toMatchObject({ state: 'FAILED' });
    expect(account.switchCount).toBe(0);
    const conflict = {
      __typename: 'ConflictError',
      message: expect.stringContaining('this reference'),
    };
    expect(await mutate(on.a, 'cardCreate', { ...other, iccid: newIccid() })).toEqual(conflict);
    expect(await mutate(on.a, 'cardUpdate', { ...other, iccid })).toEqual(conflict);
  });

  it('stay behind when the card moves, and never reach the default protocol', async ({
    expect,
  }) => {
    await using made = await startVendor(on.a, soracom);
    await using fleet = await startFleet(on.a, 0);
    const { iccid } = made;
    expect(await refresh(on.a, iccid)).toMatchObject({
      carrierReference: iccid,
      phoneNumber: '423650000001',
    });
    const update = (changes: object) =>
      mutate(on.a, 'cardUpdate', { iccid, ...changes }, `${CARD_FACTS} ${ISSUES}`);
    expect(await update({ carrierId: fleet.carrier.id, phoneNumber: ' +4470001 ' })).toMatchObject({
      carrierReference: null,
      carrierState: null,
      phoneNumber: '+4470001',
    });
    expect(await update({ phoneNumber: '44 7000' })).toMatchObject({
      issues: [{ path: ['phoneNumber'] }],
    });
    expect(await update({ carrierReference: 'r-1', phoneNumber: null })).toMatchObject({
      carrierReference: 'r-1',
      phoneNumber: null,
    });

    await mutate(on.a, 'carrierUpdate', { id: fleet.carrier.id, baseUrl: made.receiver.url });
    made.receiver.respond = answer(200, { code: 0 });
    expect(await manual('STOP', iccid)).toMatchObject({ state: 'SUCCEEDED' });
    expect(made.receiver.requests.at(-1)!.body).toBe(`{"iccid":"${iccid}"}`);
  });

  it('keep carrierCall from switching a registered card by its reference or number', async ({
    expect,
  }) => {
    await using fleet = await startFleet(on.a);
    await using other = await startFleet(on.a, 0);
    await mutate(on.a, 'cardUpdate', {
      iccid: fleet.iccid,
      carrierReference: 'sim-4711',
      phoneNumber: '+1440200004711',
    });
    for (const parameters of [
      { reference: 'sim-4711' },
      { ids: 'sim-1,sim-4711' },
      { to: [1440200004711] },
      { msisdns: '1_1440200004711' },
    ]) {
      expect(await fleet.carrier.call({ operation: 'STOP_CARD', parameters })).toMatchObject({
        __typename: 'ConflictError',
        message: expect.stringContaining(fleet.iccid),
      });
    }
    expect(fleet.sent()).toEqual([]);
    const parameters = { iccid: newIccid(), reference: 'sim-4711' };
    expect(await other.carrier.call({ operation: 'STOP_CARD', parameters })).toMatchObject({
      __typename: 'CarrierReply',
    });
  });
});
