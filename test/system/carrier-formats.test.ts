import { createHmac } from 'node:crypto';
import { describe, it } from 'vitest';
import { signInSuccess } from '../../migrations/gateway/0008-sign-in-success.ts';
import { mutate } from '../support/carrier.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { toGbk } from '../support/gbk.ts';
import { connect, ICCID, tokenCarrier } from '../support/protocol-carriers.ts';
import { answer, type Respond } from '../support/receiver.ts';

const PREVIEW = `query ($input: CarrierPreviewInput!) {
  carrierPreview(input: $input) { request { url headers signedText } reply { data } } }`;
const STOP = { operation: 'STOP_CARD' };

const on = deploy(anyDatabase());
const preview = async (input: object) => (await on.a.data(PREVIEW, { input })).carrierPreview;

describe('a sign-in', () => {
  const GRANT = { token: 'the-session-token', key: 'the-signing-key' };
  const definition = {
    auth: {
      kind: 'TOKEN',
      in: 'QUERY',
      name: 'token',
      fetch: {
        path: '/auth',
        json: { password: '{{secret.password}}' },
        reply: { token: 'token', values: { key: 'key' } },
      },
      signature: {
        kind: 'HMAC',
        algorithm: 'SHA256',
        key: '{{token.key}}',
        text: '{{sortedQuery}}{{body}}',
        in: 'HEADER',
        name: 'sign',
      },
    },
    common: { headers: { 'x-key': '{{token.key}}' } },
    reply: { success: 'code == `0`', code: 'code', message: 'message' },
    operations: {
      STOP_CARD: { path: '/stop', json: ['{{param.iccid}}'], reply: { data: 'echo' } },
    },
  };
  const respond: Respond = (response, { url, headers, body }) => {
    const sign = createHmac('sha256', GRANT.key).update(`token=${GRANT.token}${body}`);
    const echo = [headers['x-key'], url.searchParams.get('token'), headers.sign].join(' ');
    const code = Number(headers.sign !== sign.digest('hex') || !body.includes(ICCID));
    response.end(
      JSON.stringify(url.pathname.endsWith('/auth') ? GRANT : { code, message: echo, echo }),
    );
  };

  it('shares, encrypts and masks each of its values, and signs with them', async ({ expect }) => {
    await using carrier = await connect(on.a, { definition, respond });
    expect(await carrier.call(STOP)).toMatchObject({ data: '*** *** ***' });
    expect(await carrier.via(on.b).call(STOP)).toMatchObject({ data: '*** *** ***' });
    const refused = await carrier.call({ ...STOP, parameters: { iccid: '7' } });
    expect(refused).toMatchObject({ carrierCode: '1', message: '*** *** ***' });
    expect(carrier.sent()).toEqual(['auth', 'stop', 'stop', 'stop']);
    const rows = await on.sql('select * from gateway_token where carrier_id = $1', [carrier.id]);
    expect(rows).toHaveLength(1);
    expect(JSON.stringify(rows)).not.toMatch(/signing-key|session-token/);

    const carrierId = carrier.id;
    expect(
      (await preview({ carrierId, ...STOP, parameters: { iccid: '7' } })).request,
    ).toMatchObject({
      headers: { 'x-key': '***', sign: '***' },
      signedText: 'token=***["7"]',
    });
    const reply = { body: JSON.stringify(GRANT) };
    expect((await preview({ carrierId, operation: 'FETCH_TOKEN', reply })).reply.data).toEqual({
      token: '***',
      values: { key: '***' },
      expiresInSeconds: null,
    });
  });

  it('that 0.1.0 stored keeps its test of success, and the order of its fields', async ({
    expect,
  }) => {
    const { definition: old } = tokenCarrier();
    const refusal = answer(200, { status: '9', text: '密码错误', result: [{ token: 'none' }] });
    await using carrier = await connect(on.a, { definition: old, respond: refusal });
    for (const statement of [...signInSuccess.up, ...signInSuccess.up]) await on.sql(statement);
    const query = `{ carrier(id: "${carrier.id}") { protocol { definition } } }`;
    // As a restart would, this makes the instances read the carrier again.
    await mutate(on.a, 'carrierUpdate', { id: carrier.id, name: 'upgraded' });
    old.auth.fetch.reply = { success: old.reply.success, ...old.auth.fetch.reply };
    const { protocol } = (await on.a.data(query)).carrier;
    expect(JSON.stringify(protocol.definition)).toBe(JSON.stringify(old));
    expect(await carrier.call(STOP)).toMatchObject({ category: 'ACCOUNT_CONFIGURATION' });
    expect(carrier.sent()).toEqual(['token']);
  });
});

describe('a carrier that answers in XML', () => {
  const THROTTLE = '已超出API最大流控限制';
  const definition = {
    reply: { format: 'XML', success: "r.code == '0'", code: 'r.code', message: 'r.why' },
    operations: {
      STOP_CARD: { path: '/stop' },
      QUERY_USAGE: { path: '/{{periodStart|ISO}}', reply: { usedBytes: 'r.bytes' } },
      LOOK_UP_CARD: { path: '/find', reply: { reference: 'r.id', phoneNumber: 'r.number' } },
    },
  };

  it.for([
    ['its Content-Type', 'text/xml;charset=GBK', ''],
    ['its declaration', 'text/xml', '<?xml version="1.0" encoding="GBK"?>'],
  ] as const)('throttles a stop in GBK, named by %s', async ([, type, head], { expect }) => {
    const body = toGbk(`${head}<r><code>09</code><why>${THROTTLE}</why></r>`);
    const respond: Respond = (response) =>
      response.writeHead(200, { 'content-type': type }).end(body);
    await using carrier = await connect(on.a, { definition, respond });
    expect(await carrier.call(STOP)).toMatchObject({
      category: 'UPSTREAM_THROTTLED',
      carrierCode: '09',
      message: THROTTLE,
    });
  });

  it('is asked again for a look-up that failed, and keeps every digit', async ({ expect }) => {
    const respond: Respond = (response) =>
      carrier.sent().length === 1
        ? response.writeHead(503).end()
        : response.end(`<r><code>0</code><id>0${ICCID}</id><number/></r>`);
    await using carrier = await connect(on.a, { definition, respond });
    expect(await carrier.call({ operation: 'LOOK_UP_CARD' })).toMatchObject({
      data: { reference: `0${ICCID}`, phoneNumber: null },
      attempts: 2,
    });
  });

  it("is asked for the billing period of the carrier's time zone", async ({ expect }) => {
    const respond = answer(200, '<r><code>0</code><bytes>12</bytes></r>');
    await using carrier = await connect(on.a, { definition, respond });
    await mutate(on.a, 'carrierUpdate', { id: carrier.id, timeZone: 'Asia/Kolkata' });
    const usage = { operation: 'QUERY_USAGE' };
    expect((await carrier.call(usage)).data).toEqual({ usedBytes: 12 });
    expect(decodeURIComponent(carrier.sent()[0]!)).toMatch(/-01T00:00:00\+05:30$/);
    const urlIn = async (timeZone?: string) =>
      decodeURIComponent(
        (await preview({ carrierId: carrier.id, ...usage, timeZone })).request.url,
      );
    expect(await urlIn()).toMatch(/\+05:30$/);
    expect(await urlIn('Asia/Tokyo')).toMatch(/\+09:00$/);
  });
});
