import {
  ConflictError,
  NotFoundError,
  type SchemaKit,
  type Types,
  ValidationError,
} from '../../../server/index.ts';
import { isCustomer } from '../customers/scope.ts';
import type { Pool } from '../pools/entity.ts';
import { findPool, listPools, poolsById } from '../pools/pools.ts';
import { cardCountOf, usedBytesOf } from '../pools/tally.ts';
import type { StopResume } from '../service.ts';
import { billingOf, type Cycle, cycleAt } from '../usage/cycles.ts';
import { OPERATE, READ, type StopResumeTypes } from './types.ts';

type InputFields = PothosSchemaTypes.InputFieldBuilder<Types, 'InputObject'>;

const NAME = 'Its name, which no other pool has.';
const ALLOWANCE = 'The data that its cards may use together in each cycle before all are stopped.';
const START_DAY = 'The day of the month, 1 to 31, on which the cycle of its cards starts.';
const TIME_ZONE = 'The time zone of that cycle.';
const ERRORS = [ValidationError, ConflictError, NotFoundError];

export function addPoolSchema(
  { builder, platform, service }: SchemaKit<StopResume>,
  types: StopResumeTypes,
): void {
  const { pools } = service;
  const usedBytes = ({ totals }: Pool): number => usedBytesOf(totals, service.now());
  const cycleOf = async (pool: Pool): Promise<Cycle> =>
    cycleAt(
      billingOf(pool, (await service.gateway.findCarrier(pool.carrierId)) ?? undefined),
      service.now(),
    );

  const PoolType = builder.objectRef<Pool>('CardPool').implement({
    description: 'Cards of one carrier that share an allowance and a billing cycle.',
    fields: (t) => ({
      id: t.exposeID('id', { description: 'Names it for good.' }),
      name: t.exposeString('name', { description: NAME }),
      carrier: t.field({
        type: types.Carrier,
        nullable: true,
        description: "Its cards' carrier. Null if that has been deleted along with it.",
        resolve: ({ carrierId }) => service.gateway.findCarrier(carrierId),
      }),
      allowanceBytes: t.exposeFloat('allowanceBytes', {
        nullable: true,
        description: `${ALLOWANCE} Null if it has no allowance.`,
      }),
      usedBytes: t.float({
        description: "The sum of its cards' usage in the current cycle.",
        resolve: usedBytes,
      }),
      usedUp: t.boolean({
        description: 'Whether its usage has reached its allowance.',
        resolve: (pool) => usedBytes(pool) >= (pool.allowanceBytes ?? Infinity),
      }),
      cardCount: t.int({
        description: 'How many cards it has, without retired ones.',
        resolve: ({ totals }) => cardCountOf(totals),
      }),
      cycleStartDay: t.exposeInt('cycleStartDay', {
        nullable: true,
        description: `${START_DAY} Null if it is the carrier's.`,
      }),
      cycleTimeZone: t.exposeString('cycleTimeZone', {
        nullable: true,
        description: `${TIME_ZONE} Null if it is the carrier's.`,
      }),
      cycleStartsAt: t.field({
        type: 'DateTime',
        description: 'When its current cycle began.',
        resolve: (pool) => cycleOf(pool).then(({ startsAt }) => startsAt),
      }),
      cycleEndsAt: t.field({
        type: 'DateTime',
        description: 'When the next one begins.',
        resolve: (pool) => cycleOf(pool).then(({ endsAt }) => endsAt),
      }),
      createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was created.' }),
    }),
  });

  builder.objectField(types.Card, 'pool', (t) =>
    t.field({
      type: PoolType,
      nullable: true,
      description: 'The pool that it is in. Null if it is in none, and for a customer.',
      resolve: async ({ poolId }, _, request) =>
        poolId && !isCustomer(request.caller) ? request.load(poolsById, poolId) : null,
    }),
  );

  builder.objectFields(types.Card, (t) => ({
    cycleStartDay: t.exposeInt('cycleStartDay', {
      nullable: true,
      description:
        'The day on which its cycle starts while it is in no pool. Null if it sets none.',
    }),
    cycleTimeZone: t.exposeString('cycleTimeZone', {
      nullable: true,
      description: 'The time zone of its cycle while it is in no pool. Null if it sets none.',
    }),
  }));

  const Filter = builder.inputType('CardPoolFilter', {
    description: 'Narrows pools. All conditions must hold.',
    fields: (t) => ({
      carrierId: t.id({ required: false, description: "Only this carrier's." }),
      usedUp: t.boolean({ required: false, description: 'Only those that are used up, or not.' }),
    }),
  });

  const terms = (t: InputFields, note: string) => ({
    allowanceBytes: t.float({
      required: false,
      description: `${ALLOWANCE} ${note} there is none.`,
    }),
    cycleStartDay: t.int({
      required: false,
      description: `${START_DAY} ${note} the carrier's holds.`,
    }),
    cycleTimeZone: t.string({
      required: false,
      description: `${TIME_ZONE} ${note} the carrier's holds.`,
    }),
  });
  const CreateInput = builder.inputType('CardPoolCreateInput', {
    description: 'A new pool.',
    fields: (t) => ({
      name: t.string({ description: NAME }),
      carrierId: t.id({ description: "Its cards' carrier, for good." }),
      ...terms(t, 'Without it,'),
    }),
  });
  const UpdateInput = builder.inputType('CardPoolUpdateInput', {
    description: 'Changes to a pool. What is left out stays.',
    fields: (t) => ({
      id: t.id({ description: 'The pool.' }),
      name: t.string({ required: false, description: NAME }),
      ...terms(t, 'With null,'),
    }),
  });

  const Connection = platform.connection(PoolType);

  builder.queryFields((t) => ({
    cardPool: t.field({
      type: PoolType,
      nullable: true,
      description: 'One pool. Null if there is none with that id.',
      args: { id: t.arg.id({ description: 'Its id.' }) },
      access: READ,
      resolve: (_, { id }, { em }) => findPool(em, id),
    }),
    cardPools: t.field({
      type: Connection,
      description: 'Pools, by name.',
      args: { ...platform.filterArg(Filter), ...platform.pageArgs },
      access: READ,
      resolve: (_, { filter, ...page }, { em }) => listPools(em, filter ?? {}, page),
    }),
  }));

  builder.mutationFields((t) => ({
    cardPoolCreate: t.field({
      type: platform.result('CardPoolCreateResult', PoolType, ERRORS),
      description: 'Creates a pool with no cards. Audited.',
      args: platform.inputArg(CreateInput),
      access: OPERATE,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => pools.create(transaction, request.caller, input)),
    }),
    cardPoolUpdate: t.field({
      type: platform.result('CardPoolUpdateResult', PoolType, ERRORS),
      description:
        'Changes a pool. Its cards are then stopped or resumed as its allowance says: see `cardPoolPreview`. Audited.',
      args: platform.inputArg(UpdateInput),
      access: OPERATE,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => pools.update(transaction, request.caller, input)),
    }),
    cardPoolDelete: t.field({
      type: platform.result('CardPoolDeleteResult', PoolType, [ConflictError, NotFoundError]),
      description: 'Deletes a pool that has no cards but retired ones. Audited.',
      args: platform.inputArg(platform.IdInput),
      access: OPERATE,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => pools.delete(transaction, request.caller, input.id)),
    }),
  }));
}
