import { describe, expect, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { mutate } from '../support/carrier.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { envelopes } from '../support/envelope-module.ts';
import { connect, PASSWORD, restCarrier, tokenCarrier } from '../support/protocol-carriers.ts';
import { answer, startReceiver } from '../support/receiver.ts';

const on = deploy(anyDatabase(), [...bundledModules, envelopes]);
const update = ({ id }: { id: string }, changes: object) =>
  mutate(on.a, 'carrierUpdate', { id, ...changes });

const SAVED = { __typename: 'Carrier' };
const again = (names: string) => ({
  __typename: 'ValidationError',
  message: expect.stringContaining(`protocol.secrets: must give ${names} again`),
});
const secrets = [{ name: 'password', value: PASSWORD }];

describe("a carrier's stored secrets", () => {
  it('go to no other origin until each is given again', async () => {
    const { definition, respond } = restCarrier();
    await using carrier = await connect(on.a, { definition, respond });
    await using moved = await startReceiver(respond);
    const baseUrl = `${moved.url}/api`;
    const spare = { name: 'spare', value: 'not named yet' };
    await update(carrier, { protocol: { definition, secrets: [spare] } });

    expect(await update(carrier, { baseUrl })).toMatchObject(again('password, spare'));
    const secure = carrier.receiver.url.replace('http', 'https');
    expect(await update(carrier, { baseUrl: secure })).toMatchObject(again('password, spare'));
    expect(await update(carrier, { baseUrl, protocol: { definition, secrets } })).toMatchObject(
      again('spare'),
    );
    expect((await carrier.call()).data).toMatchObject({ state: 'ACTIVE' });
    expect(moved.requests).toEqual([]);

    const protocol = { definition, secrets: [...secrets, { name: 'spare', value: null }] };
    expect(await update(carrier, { baseUrl, protocol })).toMatchObject(SAVED);
    expect((await carrier.call()).data).toMatchObject({ state: 'ACTIVE' });
    expect(moved.requests).toHaveLength(1);
  });

  it('stay through another path, and do not move by way of no address', async () => {
    await using carrier = await connect(on.a, restCarrier());
    await using moved = await startReceiver();
    const baseUrl = `${carrier.receiver.url.toUpperCase()}/v2`;
    expect(await update(carrier, { baseUrl })).toMatchObject(SAVED);
    expect(await update(carrier, { baseUrl: null })).toMatchObject(SAVED);
    expect(await update(carrier, { baseUrl: moved.url })).toMatchObject(again('password'));
    expect(await update(carrier, { baseUrl: moved.url, protocol: null })).toMatchObject(SAVED);
  });

  it("follow no change of the token's address, and nor does the token", async () => {
    const local = tokenCarrier();
    await using carrier = await connect(on.a, local);
    await using moved = await startReceiver(local.respond);
    await carrier.call();
    const { token } = local;
    const fetchingAt = (url: string) => {
      const definition = structuredClone(local.definition);
      definition.auth.fetch.baseUrl = `${url}/api`;
      return definition;
    };
    expect(
      await update(carrier, { protocol: { definition: fetchingAt(moved.url) } }),
    ).toMatchObject(again('password'));
    const definition = fetchingAt(carrier.receiver.url);
    expect(await update(carrier, { protocol: { definition } })).toMatchObject(SAVED);
    // Its calls would carry a token that the stored password had fetched.
    const baseUrl = `${moved.url}/api`;
    expect(await update(carrier, { baseUrl })).toMatchObject(again('password'));

    await update(carrier, { baseUrl, protocol: { definition, secrets } });
    expect((await carrier.call()).data).toMatchObject({ state: 'ACTIVE' });
    const sent = moved.requests.map(({ url }) => url.searchParams.get('access'));
    expect(sent).toEqual([local.token]);
    expect(local.token).not.toBe(token);
  });

  it('follow no change of a protocol that does not say where it sends', async () => {
    const local = restCarrier();
    await using carrier = await connect(on.a, local);
    const at = (station: string) => ({ strategy: 'ENVELOPE', definition: { station } });
    expect(await update(carrier, { protocol: at('north') })).toMatchObject(again('password'));
    expect(await update(carrier, { protocol: { ...at('north'), secrets } })).toMatchObject(SAVED);
    expect(await update(carrier, { protocol: at('north'), name: 'renamed' })).toMatchObject(SAVED);
    expect(await update(carrier, { protocol: at('south') })).toMatchObject(again('password'));
  });

  it('are neither sent nor shown by a preview with another address', async () => {
    await using carrier = await connect(on.a, restCarrier(), 'stored-password');
    await using moved = await startReceiver();
    const definition = {
      reply: { success: 'ok', message: 'why' },
      operations: { ASK: { path: '/{{secret.password}}', json: ['{{secret.password}}'] } },
    };
    const { carrierPreview } = await on.a.data(
      'query ($input: CarrierPreviewInput!) { carrierPreview(input: $input) { request { url body } } }',
      {
        input: {
          carrierId: carrier.id,
          baseUrl: moved.url,
          protocol: { definition },
          operation: 'ASK',
        },
      },
    );
    expect(carrierPreview.request).toEqual({ url: `${moved.url}/***`, body: '["***"]' });
    await carrier.call();
    expect([moved.requests.length, carrier.receiver.requests.length]).toEqual([0, 1]);
  });
});

describe('a secret that a carrier echoes', () => {
  const definition = {
    auth: { kind: 'HEADER', name: 'X-Key', value: '{{secret.password}}' },
    reply: { success: 'ok', code: 'code', message: 'why' },
    operations: {
      ECHO: { path: '', reply: { data: 'echo' } },
      QUERY_USAGE: { path: '', reply: { usedBytes: 'echo', verified: 'ok' } },
    },
  };
  async function call(secret: string, body: string, operation = 'ECHO') {
    await using carrier = await connect(on.a, { definition, respond: answer(200, body) }, secret);
    return await carrier.call({ operation });
  }

  it.for<[string, string, string, unknown]>([
    ['a number', '73914628', '{"pin":73914628,"left":9}', { pin: '***', left: 9 }],
    ['all of the data', '73914628', '73914628', '***'],
    ['a part of a number', '73914628', '[8673914628, 7.3914628e7]', ['86***', '***']],
    ['a number without its zeros', '00739146', '[739146]', ['***']],
    ['a long number', '73914628739146287391', '[73914628739146287391]', ['***']],
    ['a short number', '739146', '[739146, "739146", 17391460]', ['***', '***', 17391460]],
    ['a field name', 'long-enough-key', '[{"long-enough-key":{"a":1}}]', [{ '***': { a: 1 } }]],
    ['two field names', 'a long+key', '{"a long+key":1,"a+long%2Bkey":2}', { '***': 1, '***2': 2 }],
  ])('as %s is masked', async ([, secret, echo, data]) => {
    expect((await call(secret, `{"ok":true,"echo":${echo}}`)).data).toEqual(data);
  });

  it('as a code is masked', async () => {
    expect(await call('00739146', '{"ok":false,"code":739146,"why":739146}')).toMatchObject({
      carrierCode: '***',
      message: '***',
    });
  });

  it.for(['2048', 'verified'])('does not hide a fact that equals %s', async (secret) => {
    const { data } = await call(secret, '{"ok":true,"echo":2048}', 'QUERY_USAGE');
    expect(data).toEqual({ usedBytes: 2048, verified: true });
  });
});
