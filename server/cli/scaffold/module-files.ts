import { faultTestFiles } from './fault-test-files.ts';
import { exportNameOf, migrationSource } from './migration-file.ts';
import { camelCase, pascalCase, snakeCase } from './names.ts';
import { PAGES_FIELD, pageFiles } from './page-files.ts';

export const FIRST_CONFIG = `import { defineConfig } from 'ballast';
import { bundledModules } from 'ballast/modules';

export default defineConfig({ modules: [...bundledModules] });
`;

/** The bundled module that the written one requires. */
export const REQUIRED_MODULE = 'idempotency';

/** With a suffix, as the name alone may be a keyword, or one that its files import. */
export function variableOf(name: string): string {
  return `${camelCase(name)}Module`;
}

const entities = (
  name: string,
): string => `import { column, defineEntity, type InferEntity, p } from 'ballast';

export const Item = defineEntity({
  name: '${pascalCase(name)}Item',
  tableName: '${snakeCase(name)}_item',
  properties: {
    id: p.uuid().primary(),
    tenantId: column.identifier(),
    text: p.text(),
  },
  indexes: [{ name: '${snakeCase(name)}_item_list', properties: ['tenantId', 'id'] }],
});
export type Item = InferEntity<typeof Item>;
`;

const service = (
  name: string,
): string => `import type { ModuleContext, Topic, Transaction } from 'ballast';
import { oneLine, parse, setting, tenantId, timeOrderedId, z } from 'ballast';
import { Item } from './entities.ts';

export const settings = {
  maxLength: setting.integer({
    key: '${snakeCase(name)}.text.max_characters',
    default: 256,
    min: 1,
    max: 2000,
    description: "How long an item's text may be.",
  }),
};

export class Items {
  readonly created: Topic<Item>;
  readonly #context: ModuleContext<typeof settings>;

  constructor(context: ModuleContext<typeof settings>) {
    this.#context = context;
    this.created = context.events.topic('${name}.created');
  }

  /** The row and its event commit together, with whatever else the caller writes. */
  async create(transaction: Transaction, input: { tenantId: string; text: string }): Promise<Item> {
    const rule = z.object({ tenantId, text: oneLine(this.#context.settings.maxLength) });
    const item = transaction.em.create(Item, { id: timeOrderedId(), ...parse(rule, input) });
    await this.created.publish(transaction, [{ tenantId: item.tenantId, data: item }]);
    return item;
  }
}
`;

function schema(name: string): string {
  const [type, field] = [`${pascalCase(name)}Item`, `${camelCase(name)}Item`];
  return `import { ConflictError, isUuid, type SchemaKit, ValidationError, visibleTenants } from 'ballast';
import { findPage, sortKey } from 'ballast/database';
import type { Idempotency } from 'ballast/modules/idempotency';
import { Item } from './entities.ts';
import type { Items } from './service.ts';

const TENANT = { description: 'Whose it is.' };

export function addSchema(kit: SchemaKit<{ items: Items; idempotency: Idempotency }>): void {
  const { builder, platform, service } = kit;
  const ItemType = builder.objectRef<Item>('${type}').implement({
    description: 'A text that is stored once.',
    fields: (t) => ({
      id: t.exposeID('id', { description: 'Its id.' }),
      tenantId: t.exposeID('tenantId', TENANT),
      text: t.exposeString('text', { description: 'What it says.' }),
    }),
  });

  builder.queryField('${field}', (t) =>
    t.field({
      type: ItemType,
      nullable: true,
      description: 'One item. Null if the tenant has none with that id.',
      args: { tenantId: t.arg.id(TENANT), id: t.arg.id({ description: 'Its id.' }) },
      access: { role: 'VIEWER', tenants: ({ tenantId }) => tenantId },
      resolve: (_, args, { em }) => (isUuid(args.id) ? em.findOne(Item, { ...args }) : null),
    }),
  );

  const Connection = platform.connection(ItemType);
  builder.queryField('${field}s', (t) =>
    t.field({
      type: Connection,
      description: 'The items that the caller may see, newest first.',
      args: { tenantId: t.arg.id({ ...TENANT, required: false }), ...platform.timePageArgs('LATEST_FIRST') },
      access: { role: 'VIEWER', tenants: 'filtered' },
      resolve: (_, { tenantId, ...page }, { em, caller }) => {
        const tenants = visibleTenants(caller, tenantId);
        const where = tenants ? [{ tenantId: { $in: [...tenants] } }] : [];
        return findPage(em, Item, page, { where, keys: { id: sortKey.uuid }, direction: 'desc' });
      },
    }),
  );

  const Input = builder.inputType('${type}CreateInput', {
    description: 'An item to store.',
    fields: (t) => ({
      tenantId: t.id(TENANT),
      requestId: t.string({ description: 'A repeat within a day gets the first answer.' }),
      text: t.string({ description: 'One line.' }),
    }),
  });
  builder.mutationField('${field}Create', (t) =>
    t.field({
      type: platform.result('${type}CreateResult', ItemType, [ValidationError, ConflictError]),
      description: 'Stores an item, once for each \`requestId\`.',
      args: platform.inputArg(Input),
      access: { role: 'SERVICE', tenants: ({ input }) => input.tenantId },
      resolve: service.idempotency.resolver(
        {
          kind: 'EXPRESSION',
          key: ({ input }) => JSON.stringify([input.tenantId, input.requestId]),
          duplicates: 'replay',
          message: 'This request is under way.',
          expirySeconds: 86_400,
        },
        (_, { input }, request) =>
          request.transaction((transaction) => service.items.create(transaction, input)),
      ),
    }),
  );

  const Created = platform.feedEvent<Item>('${type}Created', {
    description: 'An item was stored.',
    fields: (t) => ({ item: t.expose('data', { type: ItemType, description: 'The new item.' }) }),
  });
  builder.subscriptionField('${field}Created', (t) =>
    t.field({
      type: Created,
      description: "A tenant's new items, from any instance, in order, each once.",
      args: { tenantId: t.arg.id(TENANT), ...platform.feedArgs },
      access: { role: 'VIEWER', tenants: ({ tenantId }) => tenantId },
      subscribe: (_, { tenantId, after }, { signal }) =>
        service.items.created.subscribe({ tenantIds: [tenantId], after, signal }),
      resolve: (event) => event,
    }),
  );
}
`;
}

const publicEvents = (
  name: string,
): string => `import { type PublicTopic, publicTopic, z } from 'ballast';
import type { Items } from './service.ts';

/** What other services get, by webhook or from the query \`events\`. */
export function publicEvents(items: Items): PublicTopic[] {
  return [
    publicTopic({
      name: '${name}.item',
      description: 'An item was stored.',
      source: items.created,
      access: { role: 'VIEWER', tenants: 'filtered' },
      schema: z.object({
        itemId: z.string().describe('Its id.'),
        text: z.string().describe('What it says.'),
      }),
      // Name each field, so that a column which is added later stays private.
      toPublic: ({ data }) => ({ itemId: data.id, text: data.text }),
    }),
  ];
}
`;

const timeline = (name: string): string => `import { isUuid, type TimelineSource } from 'ballast';
import { Item } from './entities.ts';

/** What \`timeline\` and \`ballast explain\` tell of an item's id. */
export const timeline: TimelineSource = {
  access: { role: 'VIEWER', tenants: 'filtered' },
  async find(id, { em, tenantIds }) {
    const item = isUuid(id) ? await em.findOne(Item, { id, ...(tenantIds && { tenantId: tenantIds }) }) : null;
    if (!item) return { entries: [] };
    const { tenantId, text } = item;
    const subject = { kind: '${name}-item', id: item.id, tenantId };
    // An id from timeOrderedId begins with its time.
    const at = new Date(Number.parseInt(id.replace('-', '').slice(0, 12), 16));
    return {
      entries: [{ key: item.id, at, kind: 'REQUEST', summary: 'The item was stored.', detail: text, tenantId, subject }],
      references: [subject],
    };
  },
};
`;

const manifest = (name: string): string => `import { defineModule } from 'ballast';
import { idempotency } from 'ballast/modules/idempotency';
import { Item } from './entities.ts';
import { migrations } from './migrations/index.ts';
import { publicEvents } from './public-events.ts';
import { addSchema } from './schema.ts';
import { Items, settings } from './service.ts';
import { timeline } from './timeline.ts';

export const ${variableOf(name)} = defineModule({
  name: '${name}',
  requires: { idempotency },
  entities: [Item],
  migrations,
  settings,
  ${PAGES_FIELD}
  create: (context) => ({ items: new Items(context), ...context.deps }),
  // Passed by its name alone, it would be checked before TypeScript has inferred the service.
  schema: (kit) => addSchema(kit),
  publicEvents: ({ items }) => publicEvents(items),
  timeline: () => timeline,
});
`;

function test(name: string): string {
  const [type, field] = [`${pascalCase(name)}Item`, `${camelCase(name)}Item`];
  return `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startTestServer } from 'ballast/testing';
import { ${variableOf(name)} } from './index.ts';

const CREATE = \`mutation ($input: ${type}CreateInput!) {
  result: ${field}Create(input: $input) { ... on ${type} { id text } }
}\`;

test('stores an item once, however often it is asked to, and tells subscribers', async () => {
  await using server = await startTestServer([${variableOf(name)}]);
  const client = await server.clientFor('SERVICE', ['t1']);
  await using events = await client.subscribe(
    \`subscription ($after: String) {
      created: ${field}Created(tenantId: "t1", after: $after) { item { id } }
    }\`,
  );

  const input = { tenantId: 't1', requestId: 'r1', text: 'hello' };
  const { result } = await client.data(CREATE, { input });
  assert.deepEqual(await client.data(CREATE, { input }), { result });

  const read = \`{ item: ${field}(tenantId: "t1", id: "\${result.id}") { text } }\`;
  assert.deepEqual(await client.data(read), { item: { text: 'hello' } });
  const list = '{ list: ${field}s(tenantId: "t1") { totalCount } }';
  assert.deepEqual(await client.data(list), { list: { totalCount: 1 } });
  const story = \`{ timeline(id: "\${result.id}") { nodes { detail } } }\`;
  assert.deepEqual(await client.data(story), { timeline: { nodes: [{ detail: 'hello' }] } });
  assert.deepEqual(await events.next(), { created: { item: { id: result.id } } });

  const pulled = await client.data('{ events(topics: ["${name}.item"]) { nodes { data } } }');
  assert.deepEqual(pulled.events.nodes, [{ data: { itemId: result.id, text: 'hello' } }]);
});
`;
}

/** The files of a new module, by their paths in its folder. */
export function moduleFiles(name: string): Record<string, string> {
  const table = `${snakeCase(name)}_item`;
  const columns = 'id uuid primary key, tenant_id text collate "C" not null, text text not null';
  const migration = {
    name: '0001-items',
    up: [
      `create table ${table} (${columns})`,
      `create index ${table}_list on ${table} (tenant_id, id)`,
    ],
    down: [`drop table ${table}`],
  };
  return {
    // It makes the files ES modules, whatever the project says of its own.
    'package.json': '{ "type": "module" }\n',
    'index.ts': manifest(name),
    'entities.ts': entities(name),
    'service.ts': service(name),
    'schema.ts': schema(name),
    'public-events.ts': publicEvents(name),
    'timeline.ts': timeline(name),
    ...pageFiles(name),
    [`${name}.test.ts`]: test(name),
    ...faultTestFiles(name),
    [`migrations/${migration.name}.ts`]: migrationSource(migration, 'ballast'),
    'migrations/index.ts': `import type { Migration } from 'ballast';
import { ${exportNameOf(migration)} } from './${migration.name}.ts';

export const migrations: Migration[] = [${exportNameOf(migration)}];
`,
  };
}
