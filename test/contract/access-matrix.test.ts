import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { rulesOf } from '../../server/api/schema/builder.ts';
import { ROLES } from '../../server/core/caller.ts';
import { createLogger } from '../../server/core/logger.ts';
import { Application } from '../../server/host/application.ts';
import type { Client, Reply } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { type RootField, requestFor, rootFields } from '../support/generated-requests.ts';
import { keyWith } from '../support/keys-api.ts';
import { notes } from '../support/notes-module.ts';
import { createKey, setSetting } from '../support/platform-api.ts';
import { STREAMING } from '../support/transports.ts';
import { until } from '../support/until.ts';

// Generated from the schema, so that a new module's fields are covered as soon as it is bundled.
const modules = [...bundledModules, notes];
const { schema } = new Application(modules, createLogger('silent'));
const roots = rootFields(schema);
const [OWN, FOREIGN] = ['own-tenant', 'foreign-tenant'];
const FOR_ANY_MODULE = [
  'caller',
  'modules',
  'eventCursor',
  'eventTopics',
  'events',
  'timeline',
  'settings',
  'settingSet',
  'settingReset',
];
const FOR_CUSTOMERS = [
  'card',
  'cards',
  'cardCounts',
  'cardChanged',
  'cardStop',
  'cardResume',
  'bulkSwitch',
  'bulkSwitches',
  'bulkSwitchPreview',
  'cardBulkSwitch',
  'cardBulkSwitchCancel',
  'stopResumeRecords',
  'switchRequest',
  'switchRequests',
  'switchRequestChanged',
  'switchRequestCancel',
  'switchRequestBulkRetry',
];

describe('every root field', () => {
  const on = deploy(anyDatabase(), modules);
  const unlimited = new Map<string, Client>();
  let limited: Client;
  let onlyNotes: Client;
  const customers = new Map<string, Client>();
  let serial = 0;

  async function call(
    client: Client,
    operation: string,
    field: RootField,
    id: string,
    optionalIds = false,
  ): Promise<Reply> {
    const { query, variables } = requestFor(schema, operation, field, {
      id,
      text: `${id}-${serial++}`,
      optionalIds,
    });
    if (operation !== 'subscription') return client.send(query, variables);
    await expect.poll(() => client.metric('ballast_subscriptions')).toBe(0);
    using stream = STREAMING['graphql-ws'](client, query, variables);
    await until(
      'it is refused or open',
      async () => stream.results[0] ?? (await client.metric('ballast_subscriptions')),
    );
    return stream.results[0] ?? {};
  }

  /** The code that the root field itself was refused with; a nested field may ask for more. */
  const refusal = ({ errors = [] }: Reply) => {
    expect(errors.map(({ extensions }) => extensions.code).join()).toMatch(
      /^(UNAUTHENTICATED|FORBIDDEN|NOT_FOUND|VALIDATION_FAILED|,)*$/,
    );
    const own = errors.find(({ path = [] }) => path.length <= 1)?.extensions.code;
    return own === 'FORBIDDEN' || own === 'UNAUTHENTICATED' ? own : undefined;
  };

  beforeAll(async () => {
    for (const role of ROLES) unlimited.set(role, (await createKey(on.a, role)).client);
    limited = (await createKey(on.a, 'ADMIN', [OWN])).client;
    for (const role of ROLES) {
      const limits = { role, tenantIds: [OWN], modules: ['stop-resume'] };
      customers.set(role, (await keyWith(on.a, limits)).client);
    }
    onlyNotes = (await keyWith(on.a, { modules: ['notes'] })).client;
    await setSetting(on.a, 'platform.access.failed_sign_ins_per_minute', 1_000_000);
    // Twice over, as some mutations need what others make.
    for (const { operation, field } of [...roots, ...roots]) {
      if (operation === 'mutation') await call(on.a, operation, field, FOREIGN);
    }
  });

  for (const { operation, field } of roots) {
    const { role, tenants } = rulesOf(field).access!;
    const isOpenToNotes = field.name.startsWith('note') || FOR_ANY_MODULE.includes(field.name);

    it(`${field.name} needs ${role}`, async () => {
      expect(refusal(await call(on.a.as(null), operation, field, OWN))).toBe('UNAUTHENTICATED');
      expect(refusal(await call(on.a.as('wrong'), operation, field, OWN))).toBe('UNAUTHENTICATED');
      for (const [held, client] of unlimited) {
        const expected =
          ROLES.indexOf(held as never) < ROLES.indexOf(role) ? 'FORBIDDEN' : undefined;
        expect(refusal(await call(client, operation, field, OWN)), held).toBe(expected);
      }
      if (operation === 'mutation') expect(role).not.toBe('VIEWER');
    });

    it(`${field.name} ${isOpenToNotes ? 'serves' : 'refuses'} a key limited to notes`, async () => {
      const reply = await call(onlyNotes, operation, field, OWN);
      expect(refusal(reply)).toBe(isOpenToNotes ? undefined : 'FORBIDDEN');
    });

    it(`${field.name} serves a customer's key only as its role and cards allow`, async () => {
      const isOpen =
        [...FOR_CUSTOMERS, ...FOR_ANY_MODULE].includes(field.name) && tenants !== 'none';
      for (const [held, client] of customers) {
        // What the highest role is refused, the others are too.
        if (!isOpen && held !== 'ADMIN') continue;
        const mayCall = isOpen && ROLES.indexOf(held as never) >= ROLES.indexOf(role);
        const reply = await call(client, operation, field, OWN);
        expect(refusal(reply), held).toBe(mayCall ? undefined : 'FORBIDDEN');
      }
    });

    it(`${field.name} keeps a limited key from a foreign tenant`, async () => {
      const asking = await call(limited, operation, field, FOREIGN, true);
      const notAsking = await call(limited, operation, field, FOREIGN);
      expect(JSON.stringify([asking.data, notAsking.data])).not.toContain(FOREIGN);
      if (tenants !== 'filtered')
        expect([refusal(asking), refusal(notAsking)]).toEqual(['FORBIDDEN', 'FORBIDDEN']);
      expect(refusal(await call(limited, operation, field, OWN, true))).toBe(
        tenants === 'none' ? 'FORBIDDEN' : undefined,
      );
    });
  }

  it('has foreign data to hide, and counts none of it for a limited key', async () => {
    const query = '{ holds { nodes { hotelId } } ledgerCheck { nightsChecked } }';
    expect(JSON.stringify(await on.a.data(query))).toContain(FOREIGN);
    const stranger = (await createKey(on.a, 'VIEWER', ['no data'])).client;
    expect(await stranger.data(query)).toEqual({
      holds: { nodes: [] },
      ledgerCheck: { nightsChecked: 0 },
    });
  });

  it('has the crash rule that the docs give it', () => {
    const docs = readFileSync(new URL('../../docs/idempotency.md', import.meta.url), 'utf8');
    for (const rule of ['Once', 'Repeatable']) {
      const names = roots
        .filter(({ field }) => rulesOf(field).commitsItself === rule.toLowerCase())
        .map(({ field }) => `\`${field.name}\``);
      expect(docs).toContain(`| ${rule} | ${names.join(', ')} |`);
    }
  });

  it('has an id of its own where the docs say so', () => {
    const docs = readFileSync(new URL('../../docs/client.md', import.meta.url), 'utf8');
    const names = roots
      .filter(({ field }) => rulesOf(field).hasOwnId)
      .map(({ field }) => field.name);
    expect(docs).toContain(`an id of their own: \`${names.join('`, `')}\`.`);
  });

  it('runs with the roles that the docs promise', () => {
    const needing = (role: string) =>
      roots
        .filter(({ field }) => rulesOf(field).access!.role === role)
        .map(({ field }) => field.name);
    expect(needing('ADMIN')).toEqual(
      expect.arrayContaining([
        'apiKeys',
        'apiKeyCreate',
        'apiKeyUpdate',
        'apiKeyRotate',
        'apiKeyRevoke',
        'settingSet',
        'settingReset',
      ]),
    );
    expect(needing('OPERATOR')).toContain('stockSet');
  });
});
