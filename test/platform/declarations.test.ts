import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { idempotency, notifications } from '../../modules/index.ts';
import { printModuleSchema } from '../../server/host/application.ts';
import { defineModule, type ErrorCode, Fault, type Module, pick, z } from '../../server/index.ts';
import { startTestServer } from '../../server/testing/index.ts';
import { SECRETS } from '../support/client.ts';
import { anyDatabase, deploy, startInstance, temporaryFolder } from '../support/deployment.ts';
import { TRANSPORTS } from '../support/transports.ts';

const LOCKED: ErrorCode = { code: 'TILL_LOCKED', status: 423, retryable: true, meaning: 'locked' };
const UNLISTED: ErrorCode = { ...LOCKED, code: 'TILL_UNLISTED' };
const PAGE = 'https://app.example.com';

function refuse(unlisted: unknown): never {
  throw new Fault(unlisted ? UNLISTED : LOCKED, 'The till is being counted.');
}

const till = defineModule({
  name: 'till',
  errorCodes: [LOCKED],
  exposedHeaders: { 'Till-Number': 'which till answered' },
  variables: {
    TILL_REGION: {
      meaning: 'its region',
      required: true,
      rule: z.enum(['eu', 'us'], 'use eu or us'),
    },
    TILL_CURRENCY: { meaning: 'its currency', default: 'EUR' },
    TILL_KEY_FILE: { meaning: 'its key', default: 'till.key', isPath: true },
  },
  create: ({ variables }) => ({ variables }),
  plugins: () => [
    {
      aroundMutation: ({ extensions }: { extensions: { unlisted?: true } }) =>
        refuse(extensions.unlisted),
    },
  ],
  routes: () => [
    { method: 'POST', path: '/till', access: 'open', handle: async ({ body }) => refuse(body) },
  ],
});

const RESET = 'mutation { settingReset(input: { key: "none" }) { __typename } }';

describe("a module's declarations", () => {
  const on = deploy(anyDatabase(), [till], { TILL_REGION: ' eu ', BALLAST_CORS_ORIGINS: PAGE });

  it.each(Object.entries(TRANSPORTS))('give its own error code over %s', async (_, send) => {
    expect((await send(on.a, RESET)).errors).toEqual([
      {
        message: 'The till is being counted.',
        extensions: { code: 'TILL_LOCKED', retryable: true, requestId: expect.any(String) },
      },
    ]);
    const { errors } = await send(on.a, RESET, {}, { unlisted: true });
    expect(errors?.[0]?.extensions.code).toBe('INTERNAL');
  });

  it('give that code its HTTP status, past Yoga, through it and on a route', async () => {
    const form = { 'content-type': 'application/x-www-form-urlencoded' };
    const replies = [
      await on.a.post('/graphql', { query: RESET }),
      await on.a.post('/graphql', String(new URLSearchParams({ query: RESET })), form),
      await on.a.post('/till', ''),
    ];
    for (const { status, headers } of replies) {
      expect([status, headers.get('retry-after')]).toEqual([423, '1']);
    }
    expect(await replies[2]!.json()).toMatchObject({ code: 'TILL_LOCKED' });
    expect((await on.a.post('/till', 'unlisted')).status).toBe(500);
  });

  it('let pages read its headers, and none of a module that is off', async () => {
    const { headers } = await on.a.post('/till', '', { origin: PAGE });
    expect(headers.get('access-control-expose-headers')).toBe(
      'Ballast-Changed-Nothing, Content-Disposition, Retry-After, Till-Number, WWW-Authenticate, X-Request-Id',
    );
  });

  it('give it its variables, with their defaults', () => {
    expect(on.servers[0]!.application.serviceOf(till).variables).toMatchObject({
      TILL_REGION: 'eu',
      TILL_CURRENCY: 'EUR',
      TILL_KEY_FILE: resolve('till.key'),
    });
  });

  it.each([
    [{}, /^Set TILL_REGION: its region\.$/],
    [{ TILL_REGION: 'hush' }, /^TILL_REGION is not valid: use eu or us\.$/],
  ])('stop a server that is given %j', async (variables, complaint) => {
    using folder = temporaryFolder();
    const env = { ...SECRETS, BALLAST_DATA_DIR: folder.path, ...variables };
    await expect(startInstance(env, [till])).rejects.toThrow(complaint);
  });

  it('need no variable to print the schema', () => {
    expect(printModuleSchema([till])).toContain('type Query');
  });

  it('keep a test server from the files of the working folder, unless it is given one', async () => {
    const given = {
      TILL_REGION: 'eu',
      TILL_KEY_FILE: 'mine',
      BALLAST_FAILURE_NOTIFICATION_FILE: '',
    };
    await using server = await startTestServer([till, notifications], given);
    const { BALLAST_DATA_DIR, TILL_KEY_FILE } = server.serviceOf(till).variables;
    expect(TILL_KEY_FILE).toBe(resolve('mine'));
    const { relayFile } = server.serviceOf(notifications).destinations;
    expect(join(relayFile, '..')).toBe(BALLAST_DATA_DIR);
  });

  it.each<[Partial<Module>, string]>([
    [{ errorCodes: [LOCKED] }, 'Both till and other declare the error code TILL_LOCKED'],
    [{ errorCodes: [{ ...LOCKED, code: 'KEY_REUSED' }] }, 'Both idempotency and other'],
    [{ errorCodes: [{ ...LOCKED, code: 'FORBIDDEN' }] }, 'Both platform and other'],
    [{ errorCodes: [{ ...LOCKED, code: 'NOT_FOUND' }] }, 'Both platform and other'],
    [{ errorCodes: [{ ...LOCKED, code: 'Locked' }] }, 'Rename the error code "Locked" of other'],
    [{ errorCodes: [{ ...UNLISTED, status: 200 }] }, 'a status from 400 to 599'],
    [{ exposedHeaders: { 'TILL-NUMBER': '' } }, 'Both till and other declare the header'],
    [{ exposedHeaders: { 'A, B': '' } }, 'Rename the header "a, b" of other'],
    [{ variables: { PORT: { meaning: '' } } }, 'Both platform and other declare the variable PORT'],
    [{ variables: { TILL_REGION: { meaning: '' } } }, 'Both till and other declare the variable'],
  ])('refuse %j', (declarations, complaint) => {
    const other = { name: 'other', create: () => {}, ...declarations };
    expect(() => printModuleSchema([till, idempotency, other])).toThrow(complaint);
  });
});

describe('deps', () => {
  class Counter {
    #count = 0;
    last = 0;
    next() {
      return (this.last = ++this.#count);
    }
    reset() {
      this.#count = 0;
    }
  }
  const whole = defineModule({ name: 'whole', create: () => new Counter() });
  const narrow = defineModule({
    name: 'narrow',
    create: () => new Counter(),
    expose: (counter) => pick(counter, ['next', 'last']),
  });

  it('hold what a module exposes, or else its whole service', () => {
    const seen: unknown[] = [];
    const user = defineModule({
      name: 'user',
      requires: { whole, narrow },
      create({ deps }) {
        const { next } = deps.narrow;
        seen.push(next(), next(), deps.narrow.last, Object.keys(deps.narrow), deps.whole);
      },
    });
    printModuleSchema([user, whole, narrow]);
    expect(seen).toEqual([1, 2, 2, ['next', 'last'], expect.any(Counter)]);
  });
});
