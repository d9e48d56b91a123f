// An outside module with two sections of the configuration file.
import {
  audit,
  type ConfigContext,
  ConfigSecret,
  ConflictError,
  configSecret,
  configSection,
  defineModule,
  setting,
  ValidationError,
  visibleTenants,
  wholeNumber,
  z,
} from '../../server/index.ts';

const shelf = z.object({
  code: z.string(),
  label: z.string().optional(),
  address: z.union([z.string(), configSecret]).optional(),
  capacity: wholeNumber(1, 100).default(10),
  slots: z.array(z.string()).default([]),
  lock: z.object({ pin: configSecret, tries: z.number().default(3) }).optional(),
  layout: z.record(z.string(), z.unknown()).optional(),
});
const tag = z.object({
  shelf: z.string(),
  text: z.string(),
  tenantId: z.string().default('ours'),
  priority: z.number().default(1),
});

type Shelf = z.output<typeof shelf>;
type Tag = z.output<typeof tag>;

async function readShelves({ transaction }: ConfigContext) {
  const rows = await transaction.query<{ code: string; item: string }>(
    'select code, item from depot_shelf',
  );
  const revive = (key: string, value: unknown) =>
    key === 'pin' ? new ConfigSecret(String(value)) : value;
  return rows.map(({ code, item }) => ({
    id: code,
    item: JSON.parse(item, revive) as Shelf,
    builtIn: code === 'floor',
  }));
}

async function saveShelf(context: ConfigContext, item: Shelf, onSaved: () => void) {
  const { transaction, caller } = context;
  const pin = item.lock?.pin.reveal();
  if (pin?.includes(' ')) throw ValidationError.at('lock.pin', `${pin} has a space`);
  for (const other of await readShelves(context)) {
    const slot = other.item.slots.find((one) => item.slots.includes(one));
    if (slot && other.id !== item.code) throw new ConflictError(`${slot} is on ${other.id}.`);
  }
  // Its rule does not know of the trimming, as a careless module's would not.
  const address = item.address instanceof ConfigSecret ? item.address.reveal() : item.address;
  const row = {
    ...item,
    address,
    label: item.label?.trim(),
    lock: item.lock && { ...item.lock, pin },
  };
  await transaction.query(
    'insert into depot_shelf values ($1, $2) on conflict (code) do update set item = $2',
    [item.code, JSON.stringify(row)],
  );
  const change = { target: item.code, before: null, after: item };
  await audit(transaction, caller, { action: 'shelfSave', ...change });
  transaction.afterCommit(onSaved);
}

const shelves = (onSaved: () => void) =>
  configSection({
    name: 'shelves',
    description: 'Where things lie.',
    item: shelf,
    keyOf: ({ code }) => code,
    keyOrderMatters: ['layout'],
    role: 'ADMIN',
    readRole: 'OPERATOR',
    read: readShelves,
    async prepare(_, { create }) {
      if (create.some(({ code }) => code === 'roof')) throw new ConflictError('It has no roof.');
    },
    create: (context, item) => saveShelf(context, item, onSaved),
    update: (context, item) => saveShelf(context, item, onSaved),
    remove: ({ transaction }, { id }) =>
      transaction.query('delete from depot_shelf where code = $1', [id]),
  });

const tags = configSection({
  name: 'tags',
  description: 'What is written on shelves.',
  item: tag,
  keyOf: (item) => `${item.shelf}/${item.text}`,
  after: ['shelves', 'ofAModuleThatIsOff'],
  ordered: true,
  rankOf: ({ priority }) => priority,
  role: 'OPERATOR',
  readRole: 'VIEWER',
  tenants: 'filtered',
  async read({ transaction, caller }) {
    const rows = await transaction.query<{ id: string; item: Tag }>(
      `select id::text, item from depot_tag where $1::text[] is null or item->>'tenantId' = any($1)
       order by item->'priority', place`,
      [visibleTenants(caller)],
    );
    return rows;
  },
  async create(context, item) {
    visibleTenants(context.caller, item.tenantId);
    if (!(await readShelves(context)).some(({ id }) => id === item.shelf))
      throw ValidationError.at('shelf', 'must be the code of a shelf');
    await context.transaction.query(
      'insert into depot_tag (shelf, item) values ($1, $2::text::jsonb)',
      [item.shelf, JSON.stringify(item)],
    );
  },
  async update({ transaction, caller }, item, { id }) {
    visibleTenants(caller, item.tenantId);
    await transaction.query('update depot_tag set item = $2::text::jsonb where id = $1', [
      id,
      JSON.stringify(item),
    ]);
  },
  moveLast: ({ transaction }, { id }) =>
    transaction.query('update depot_tag set place = default where id = $1', [id]),
  remove: ({ transaction }, { id }) =>
    transaction.query('delete from depot_tag where id = $1', [id]),
});

const level = (name: string, usual: number) =>
  setting.integer({
    key: `depot.level.${name}`,
    default: usual,
    min: 0,
    max: 99,
    description: name,
  });

export const depot = defineModule({
  name: 'depot',
  migrations: [
    {
      name: '0001-depot',
      up: [
        'create table depot_shelf (code text primary key, item text)',
        `insert into depot_shelf values ('floor', '{"code":"floor","slots":[]}')`,
        `create table depot_tag (id serial primary key, place serial, item jsonb,
           shelf text references depot_shelf on delete cascade)`,
      ],
      down: ['drop table depot_tag, depot_shelf'],
    },
  ],
  settings: { low: level('low', 1), high: level('high', 2) },
  checkSettings: ({ low, high }) => (high - low === 1 ? undefined : 'must keep high one above low'),
  create: ({ settings }) => ({ settings, saved: 0 }),
  configuration: (service) => [tags, shelves(() => service.saved++)],
});
