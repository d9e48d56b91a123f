import { readFileSync } from 'node:fs';
import { describe, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { mutate, TestCarrier } from '../support/carrier.ts';
import type { Untyped } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { envelopes } from '../support/envelope-module.ts';
import { auditEvents, createKey } from '../support/platform-api.ts';
import {
  connect,
  formCarrier,
  ICCID,
  PASSWORD,
  restCarrier,
  tokenCarrier,
} from '../support/protocol-carriers.ts';
import { answer } from '../support/receiver.ts';

const PREVIEW = `query ($input: CarrierPreviewInput!) {
  carrierPreview(input: $input) {
    request { method url headers body signedText }
    reply { succeeded data category code message tokenRejected notes }
  }
}`;
const TRICKY = 'a b+c&d=e/../?#"\\ {{secret.password}} $& 备注';

const on = deploy(anyDatabase(), [...bundledModules, envelopes]);
const preview = async (input: object) => (await on.a.data(PREVIEW, { input })).carrierPreview;
const draft = ({ definition }: { definition: unknown }) => ({
  definition,
  secrets: [{ name: 'password', value: PASSWORD }],
});

describe.concurrent('a configured protocol', () => {
  it.for([restCarrier, formCarrier, tokenCarrier].map((make) => [make.name, make] as const))(
    'switches and queries a card at the %s, from any instance',
    async ([, make], { expect }) => {
      await using carrier = await connect(on.a, make());
      const data = async (operation: string, client = on.a) => {
        const parameters = { iccid: ICCID, reason: TRICKY };
        const result = await carrier.via(client).call({ operation, parameters });
        return result.data ?? result;
      };
      expect(await data('QUERY_STATUS')).toMatchObject({ state: 'ACTIVE' });
      expect(await data('STOP_CARD', on.b)).toEqual({ pending: true });
      expect(await data('QUERY_STATUS', on.b)).toMatchObject({ state: 'STOPPED' });
      expect(await data('QUERY_USAGE')).toEqual({ usedBytes: 2048 });
      expect(await data('QUERY_REAL_NAME')).toEqual({ verified: true });
      expect(await carrier.call({ parameters: { iccid: '7' } })).toMatchObject({
        category: 'CARD_NOT_FOUND',
        carrierCode: expect.stringMatching(/^(gone|404|12007)$/),
        message: '该SIM卡信息不存在',
      });
      const texts = carrier.receiver.requests.flatMap(({ url, body }) => [
        url.searchParams.get('memo'),
        body.startsWith('{')
          ? JSON.parse(body).sim?.reason
          : new URLSearchParams(body).get('remark'),
      ]);
      expect(texts).toContain(TRICKY);

      await using stranger = await connect(on.a, make(), 'wrong');
      expect(await stranger.call()).toMatchObject({
        category: 'ACCOUNT_CONFIGURATION',
        attempts: 1,
      });
    },
  );

  it('gives each request a number of its own, on all instances', async ({ expect }) => {
    await using carrier = await connect(on.a, formCarrier());
    await Promise.all(
      Array.from({ length: 20 }, (_, at) => carrier.via(at % 2 ? on.a : on.b).call()),
    );
    const serials = carrier.receiver.requests.map(({ body }) =>
      new URLSearchParams(body).get('Serial'),
    );
    expect(new Set(serials).size).toBe(20);
  });

  it('keeps a value in its place, or sends nothing', async ({ expect }) => {
    const definition = {
      auth: { kind: 'HEADER', name: 'X-Key', value: 'Key {{secret.password}}' },
      reply: { success: 'ok', message: 'why' },
      operations: {
        NOTE: {
          path: '/cards/{{param.id}}/notes',
          headers: { 'x-note': '{{param.note?}}' },
          json: ['{{param.any?}}', '{{param.count:text}}'],
          reply: { data: '{ echo: echo, left: $headers."x-left" }' },
        },
      },
    };
    const respond = answer(200, { ok: true, echo: 'it was long-enough-key' }, { 'x-left': '9' });
    await using carrier = await connect(on.a, { definition, respond }, 'long-enough-key');
    const note = (parameters: object) =>
      carrier.call({ operation: 'NOTE', parameters: { id: 1, count: 2, ...parameters } });

    const any = { list: [1, '{{secret.password}}'] };
    expect((await note({ id: TRICKY, note: '{{token}}', any })).data).toEqual({
      echo: 'it was ***',
      left: '9',
    });
    for (const [parameters, message] of [
      [{ id: '..' }, 'a segment of the path'],
      [{ id: '' }, 'parameters.id: must not be empty'],
      [{ id: null }, 'parameters.id: is required'],
      [{ id: {} }, 'parameters.id: must be a text'],
      [{ id: 'x'.repeat(20_000) }, '16 KiB'],
      [{ note: 'a\r\nx-key: other' }, 'headers.x-note: must be printable ASCII'],
    ] as const) {
      expect(await note(parameters)).toMatchObject({
        category: 'BAD_REQUEST',
        mayHaveArrived: false,
        message: expect.stringContaining(message),
      });
    }
    expect((await carrier.call()).message).toBe(
      "operation: must be one that the carrier's protocol has: NOTE",
    );
    expect(carrier.receiver.requests).toMatchObject([
      {
        url: { pathname: `/api/cards/${encodeURIComponent(TRICKY)}/notes`, search: '' },
        headers: { 'x-key': 'Key long-enough-key', 'x-note': '{{token}}' },
        json: [any, '2'],
      },
    ]);
    expect(
      (await on.a.data('{ gatewayChoices { operations } }')).gatewayChoices.operations,
    ).toContain('NOTE');
  });

  it.for([
    ['JSON of another kind', formCarrier, '{"msg":"hello"}'],
    ["a proxy's page", restCarrier, '<html>Sign in</html>'],
  ] as const)('leaves a switch in doubt after %s', async ([, make, body], { expect }) => {
    await using carrier = await connect(on.a, { ...make(), respond: answer(200, body) });
    expect(await carrier.call({ operation: 'STOP_CARD' })).toMatchObject({
      category: 'UPSTREAM_FAULT',
      mayHaveArrived: true,
    });
    expect(carrier.receiver.requests).toHaveLength(1);
  });

  it('is read back and edited without its secrets, which are stored encrypted', async ({
    expect,
  }) => {
    const local = restCarrier();
    await using carrier = await connect(on.a, local, 'first-guess');
    const { id } = carrier;
    expect((await carrier.call()).message).toBe('no: ***');
    const query = `{ carrier(id: "${id}") { protocol { strategy definition secretNames } } }`;
    const { secretNames, ...protocol } = (await on.a.data(query)).carrier.protocol;
    expect(secretNames).toEqual(['password']);
    expect(JSON.stringify(protocol.definition)).toBe(JSON.stringify(local.definition));
    expect(await (await createKey(on.a, 'OPERATOR')).client.errorCode(query)).toBe('FORBIDDEN');

    const save = (secrets?: object[]) =>
      mutate(on.a, 'carrierUpdate', { id, protocol: { ...protocol, secrets } });
    await save([{ name: 'password', value: PASSWORD }]);
    protocol.definition.operations.QUERY_STATUS.reply.states.live = 'STOPPED';
    await save();
    await mutate(on.a, 'carrierUpdate', { id, name: 'renamed' });
    expect((await carrier.call()).data).toEqual({ state: 'STOPPED', carrierState: 'live' });
    expect((await save([{ name: 'password', value: null }])).message).toContain(
      'has {{secret.password}}',
    );
    expect((await save([{ name: 'password' }])).message).toContain('null to remove it');
    expect((await save([{ name: 'password', value: '***' }])).message).toContain('is the mask');

    const trail = await auditEvents(on.a, { target: id });
    const rows = await on.sql('select * from gateway_carrier where id = $1', [id]);
    expect(JSON.stringify([rows, trail])).not.toMatch(/sesame|first-guess/);
    expect(new Set(trail.map(({ after }: Untyped) => after.protocol.fingerprint)).size).toBe(3);

    await mutate(on.a, 'carrierUpdate', { id, protocol: null });
    await carrier.call();
    expect(carrier.sent().at(-1)).toBe('QUERY_STATUS');
  });

  it.for<[string, (definition: Untyped) => unknown]>([
    ['reply.success: must be a JMESPath expression', (it) => (it.reply.success = 'code == 0')],
    ['there is no function to_text', (it) => (it.reply.code = 'to_text(code)')],
    ['there is no $code', (it) => (it.reply.code = '$code')],
    ['bind the root with let', (it) => (it.reply.code = '$.code')],
    ['reply.success: is required', (it) => delete it.reply.success],
    ['reply.usedBytes: is required', (it) => delete it.operations.QUERY_USAGE.reply],
    ['STOP_CARD: Unrecognized key', (it) => (it.operations.STOP_CARD.body = {})],
    [
      'STOP_CARD.path: must be empty or begin with /',
      (it) => (it.operations.STOP_CARD.path = '@other/'),
    ],
    ['STOP_CARD.path: has {{iccid}}', (it) => (it.operations.STOP_CARD.path = '/{{iccid}}')],
    ['begins no placeholder', (it) => (it.common.headers.a = '{{param.a}')],
    ['headers.Host: is a header that cannot be set', (it) => (it.common.headers.Host = 'a')],
    ['as it is a GET', (it) => (it.operations.STOP_CARD.method = 'GET')],
    ['auth.password: must name a secret', (it) => (it.auth.password = 'in the open')],
    ['to carry sign', (it) => (it.auth = formCarrier().definition.auth)],
    ['at most 65536 characters', (it) => (it.common.headers.a = 'x'.repeat(70_000))],
  ])('is refused, saying "%s"', async ([message, spoil], { expect }) => {
    const local = restCarrier();
    spoil(local.definition);
    await expect(preview({ protocol: draft(local), operation: 'X' })).rejects.toThrow(message);
  });
});

describe.concurrent('a preview', () => {
  const parameters = { iccid: ICCID };

  it("masks a saved carrier's request, and sends nothing", async ({ expect }) => {
    await using carrier = await connect(on.a, restCarrier());
    expect(
      await preview({ carrierId: carrier.id, operation: 'STOP_CARD', parameters }),
    ).toMatchObject({
      request: {
        method: 'PATCH',
        url: `${carrier.receiver.url}/api/sims/${ICCID}`,
        headers: { authorization: 'Basic ***' },
        body: '{"sim":{"status":"paused"}}',
      },
      reply: null,
    });
    expect(carrier.sent()).toEqual([]);
  });

  it("shows what a draft would sign, and its token's request", async ({ expect }) => {
    const signed = await preview({
      protocol: draft(formCarrier()),
      operation: 'START_CARD',
      parameters,
    });
    expect(signed.request.body).toMatch(/&sign=\*{3}$/);
    expect(signed.request.signedText).toMatch(
      /^\*{3}SerialT\d{8}card\d{20}methodstarttime[\d :-]{19}\*{3}$/,
    );

    const protocol = draft(tokenCarrier());
    const call = await preview({
      protocol,
      operation: 'STOP_CARD',
      parameters,
      reply: { body: '{"status":"12021"}' },
    });
    expect(call.request.url).toMatch(/&access=\*{3}$/);
    expect(call.reply).toMatchObject({ tokenRejected: true, category: 'ACCOUNT_CONFIGURATION' });
    const body = '{"status":"0","result":[{"token":"abc","ttl":60}]}';
    expect(await preview({ protocol, operation: 'FETCH_TOKEN', reply: { body } })).toMatchObject({
      request: { headers: { 'x-signature': '***' } },
      reply: { data: { token: '***', expiresInSeconds: 60 } },
    });
  });

  it.for([
    [
      '{"ret":200,"state":4}',
      { succeeded: true, code: '200', data: { state: 'STOPPED' }, notes: [] },
    ],
    ['{"ret":200,"state":9}', { data: { state: null }, notes: ['state gave 9, not one of 2, 4.'] }],
    [
      '{"ret":1,"msg":"系统繁忙"}',
      { succeeded: false, code: '1', message: '系统繁忙', category: 'UPSTREAM_FAULT' },
    ],
    ['<html>', { succeeded: false, category: 'UPSTREAM_FAULT', notes: ['The reply is not JSON.'] }],
  ] as const)('reads %s', async ([body, expected], { expect }) => {
    const input = {
      protocol: draft(formCarrier()),
      operation: 'QUERY_STATUS',
      parameters,
      reply: { body },
    };
    expect((await preview(input)).reply).toMatchObject(expected);
  });

  it('reads a reply by the example of the docs', async ({ expect }) => {
    const page = readFileSync(new URL('../../docs/carrier-protocols.md', import.meta.url), 'utf8');
    const protocol = draft({ definition: JSON.parse(/```json(.*?)```/s.exec(page)![1]!) });
    const reply = { body: '{"status":0,"result":[{"kb":"1.5"}]}' };
    expect(await preview({ protocol, operation: 'QUERY_USAGE', parameters, reply })).toMatchObject({
      request: { url: expect.stringMatching(/usage\?transid=\d{22}&iccid=\d{20}&token=\*{3}$/) },
      reply: { data: { usedBytes: 1536 } },
    });
  });

  it('says what it cannot show', async ({ expect }) => {
    const input = { protocol: draft(formCarrier()), operation: 'QUERY_STATUS' };
    await expect(preview(input)).rejects.toThrow('parameters.iccid: is required');
    await expect(preview({ ...input, carrierId: 'none' })).rejects.toThrow('NOT_FOUND');
    await expect(preview({ ...input, reply: { body: 'x'.repeat(2 ** 20 + 1) } })).rejects.toThrow(
      '1 MiB',
    );
  });
});

describe.concurrent("an outside module's strategy", () => {
  it('speaks a stranger protocol, with the same secrets, rules and preview', async ({ expect }) => {
    const local = { definition: { station: 'north' }, respond: answer(200, 'OK STOPPED') };
    await using carrier = await connect(on.a, local, 'hush', 'ENVELOPE');
    expect((await carrier.via(on.b).call()).data).toEqual({ state: 'STOPPED' });
    expect(carrier.receiver.requests[0]!.body).toMatch(
      /^north\n68757368\n\d{16}\nQUERY_STATUS\n"8986/,
    );

    carrier.receiver.respond = answer(200, 'NO 密码错误 68757368');
    expect(await carrier.call()).toMatchObject({
      category: 'ACCOUNT_CONFIGURATION',
      message: '密码错误 ***',
    });
    carrier.receiver.respond = answer(200, 'what?');
    expect(await carrier.call({ operation: 'STOP_CARD' })).toMatchObject({
      category: 'UPSTREAM_FAULT',
      attempts: 1,
    });
    const broken = await carrier.call({ operation: 'BROKEN' });
    expect(broken).toMatchObject({
      mayHaveArrived: false,
      message: expect.not.stringContaining('hush'),
    });

    await expect(preview({ carrierId: carrier.id, operation: 'BROKEN' })).rejects.toThrow(
      'No way to sign with ***.',
    );
    expect(
      await preview({ carrierId: carrier.id, operation: 'X', reply: { body: '?' } }),
    ).toMatchObject({
      request: { method: 'PUT', body: expect.stringContaining('north\n***\n') },
      reply: { notes: ['It begins with neither OK nor NO.'] },
    });
  });

  it('is listed, and checks its own definitions', async ({ expect }) => {
    expect(await on.a.data('{ carrierProtocolStrategies { name } }')).toEqual({
      carrierProtocolStrategies: [{ name: 'CONFIGURED' }, { name: 'ENVELOPE' }],
    });
    const create = (strategy: string) =>
      TestCarrier.create(on.a, { protocol: { strategy, definition: {} } });
    await expect(create('ENVELOPE')).rejects.toThrow('protocol.definition.station');
    await expect(create('SOAP')).rejects.toThrow('one of CONFIGURED, ENVELOPE');
  });
});
