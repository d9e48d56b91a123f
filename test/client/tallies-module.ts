import { ConflictError, defineModule, type EntityManager, query } from '../../server/index.ts';
import { LockTimeoutFault } from '../../server/public/database.ts';

export const ADD = `mutation ($name: String!, $id: ID, $waits: Boolean) {
  tallyAdd(name: $name, id: $id, waits: $waits) }`;

const access = { role: 'SERVICE', tenants: 'filtered' } as const;

class Busy extends ConflictError {
  override readonly isPassing = true;
}

const mark = (em: EntityManager, name: string, id?: string | null) =>
  query(em, 'insert into tallies_mark values ($1, $2) on conflict do nothing', [name, id ?? null]);
const count = async (em: EntityManager, name: string | null) =>
  (await query(em, 'select from tallies_mark where name = $1', [name])).length;

/** An outside module whose mutation leaves a row each time that it runs, unless it is given an id. */
export const tallies = defineModule({
  name: 'tallies',
  migrations: [
    {
      name: '0001-marks',
      up: ['create table tallies_mark (name text not null, id text unique)'],
      down: ['drop table tallies_mark'],
    },
  ],
  create: () => ({ gate: Promise.withResolvers<void>() }),
  schema({ builder, platform, service }) {
    const Nothing = builder.objectRef<object>('TallyNothing').implement({
      fields: (t) => ({ done: t.boolean({ resolve: () => true }) }),
    });
    builder.mutationFields((t) => ({
      tallyAdd: t.int({
        args: {
          name: t.arg.string(),
          id: t.arg.id({ required: false }),
          waits: t.arg.boolean({ required: false }),
        },
        access,
        hasOwnId: ({ id }) => id != null,
        resolve: (_, { name, id, waits }, request) =>
          request.transaction(async ({ em }) => {
            await mark(em, name, id);
            if (waits) await service.gate.promise;
            return count(em, name);
          }),
      }),
      tallyLocked: t.int({
        args: { name: t.arg.string(), commits: t.arg.boolean() },
        access,
        commitsItself: 'repeatable',
        async resolve(_, { name, commits }, request) {
          await request.transaction(async ({ em }) => {
            await mark(em, name, name);
            if (!commits) throw new LockTimeoutFault();
          });
          throw new LockTimeoutFault();
        },
      }),
      tallyBusy: t.field({
        type: platform.result('TallyBusyResult', Nothing, [ConflictError]),
        access,
        resolve: () => new Busy('Busy.'),
      }),
    }));
  },
  routes: () => [
    {
      method: 'POST',
      path: '/tallies',
      access,
      handle: async ({ body }, { em }) => ({ status: 200, body: await mark(em, body) }),
    },
    {
      method: 'GET',
      path: '/tallies',
      access,
      handle: async (request, { em }) => ({
        status: 200,
        body: await count(em, request.query.get('name')),
      }),
    },
  ],
});
