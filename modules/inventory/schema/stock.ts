import {
  ConflictError,
  type SchemaKit,
  type Types,
  ValidationError,
} from '../../../server/index.ts';
import type { EnumRef } from '../../../server/public/graphql.ts';
import type { OpKind } from '../book.ts';
import { InsufficientStockError } from '../errors.ts';
import { MAX_BATCH_OPS } from '../inputs.ts';
import type { StockChange } from '../ledger.ts';
import { REFUSAL_CAUSES, type RefusalCause } from '../restrictions.ts';
import type { Inventory } from '../service.ts';

const DUPLICATED = { description: 'True when this replays the first answer, and changed nothing.' };

const KIND_VALUES: Record<OpKind, string> = {
  DEDUCT: 'Takes rooms.',
  RELEASE: 'Frees rooms.',
};

export function addStockSchema({ builder, platform, service }: SchemaKit<Inventory>): {
  StockOpKind: EnumRef<Types, OpKind>;
  RefusalCause: EnumRef<Types, RefusalCause>;
} {
  const StockOpKind = platform.enumOf(
    'StockOpKind',
    'The direction of a stock operation.',
    KIND_VALUES,
  );

  const Cause = platform.enumOf('RefusalCause', 'Why rooms were not sold.', REFUSAL_CAUSES);

  const opFields = (t: PothosSchemaTypes.InputFieldBuilder<Types, 'InputObject'>) => ({
    hotelId: t.id({ description: 'The hotel.' }),
    roomTypeId: t.id({ description: 'The room type.' }),
    date: t.field({ type: 'Date', description: 'The night.' }),
    qty: t.int({ description: 'How many rooms: 1 or more.' }),
    opId: t.string({
      description:
        'Names the operation for good: 1 to 256 characters. It is unique within its hotel, and ' +
        'across two hotels if both callers may use both.',
    }),
  });

  const StockOpInput = builder.inputType('StockOpInput', {
    description: 'One operation on one night.',
    fields: opFields,
  });

  const StockBatchOpInput = builder.inputType('StockBatchOpInput', {
    description: 'One operation of either kind on one night.',
    fields: (t) => ({
      kind: t.field({ type: StockOpKind, description: 'Its direction.' }),
      ...opFields(t),
    }),
  });

  const StockApplyInput = builder.inputType('StockApplyInput', {
    description: 'Operations to apply.',
    fields: (t) => ({ ops: t.field({ type: [StockBatchOpInput], description: 'Up to 1,000.' }) }),
  });

  const StockChangeType = builder.objectRef<StockChange>('StockChange').implement({
    description: 'What an operation did, frozen at its first call.',
    fields: (t) => ({
      changed: t.exposeInt('changed', {
        description: 'The rooms taken or freed. Never negative; may be 0.',
      }),
      remain: t.exposeInt('remain', {
        description: 'What could still be sold just after the first call.',
      }),
      duplicated: t.exposeBoolean('duplicated', DUPLICATED),
    }),
  });

  platform.userError(InsufficientStockError, {
    description:
      'A night had too few rooms, or a restriction stood in the way. The refusal is frozen: to try again, ' +
      'use a new opId or round. Code: INSUFFICIENT_STOCK.',
    fields: (t) => ({
      cause: t.expose('cause', { type: Cause, description: 'What stood in the way.' }),
      date: t.expose('date', {
        type: 'Date',
        description: 'The first night that fell short, or the date whose rule the stay breaks.',
      }),
      remain: t.exposeInt('remain', {
        description:
          'What could be sold on that date at the first call, less what earlier holds of the request wanted.',
      }),
      key: t.string({
        nullable: true,
        description: 'The key of the hold that did not fit. Null for a deduct.',
        resolve: ({ hold }) => hold?.key,
      }),
      roomTypeId: t.id({
        nullable: true,
        description: 'The room type of that hold. Null for a deduct.',
        resolve: ({ hold }) => hold?.roomTypeId,
      }),
      index: t.int({
        nullable: true,
        description: "That hold's place in `holds`, from 0. Null except for `holdPlaceAll`.",
        resolve: ({ hold }) => hold?.index,
      }),
      // Under the name that `HoldChange` has, a document could not select both: only this one is nullable.
      latestRoundOfKey: t.exposeInt('latestRound', {
        nullable: true,
        description:
          "The key's latest round now. For `holdPlaceAll`, that of the hold that did not fit. Null for a deduct.",
      }),
      duplicated: t.exposeBoolean('duplicated', DUPLICATED),
    }),
  });

  const StockOpResult = platform.result('StockOpResult', StockChangeType, [
    InsufficientStockError,
    ConflictError,
    ValidationError,
  ]);

  const addSingle = (name: string, kind: OpKind, description: string): void =>
    builder.mutationField(name, (t) =>
      t.field({
        type: StockOpResult,
        description,
        args: platform.inputArg(StockOpInput),
        access: { role: 'SERVICE', tenants: ({ input }) => input.hotelId },
        checksOwnInput: true,
        commitsItself: 'repeatable',
        hasOwnId: true,
        resolve: (_, { input }, { caller }) =>
          service.applyOne({ kind, ...input }, undefined, caller),
      }),
    );
  addSingle('stockDeduct', 'DEDUCT', 'Takes `qty` rooms or none, once for each `opId`.');
  addSingle(
    'stockRelease',
    'RELEASE',
    'Frees up to `qty` of the rooms used outside holds, once for each `opId`. It is tied to no deduct.',
  );

  builder.mutationField('stockApply', (t) =>
    t.field({
      type: [StockOpResult],
      description: 'Applies up to 1,000 operations in order, and gives each its own answer.',
      args: platform.inputArg(StockApplyInput),
      access: { role: 'SERVICE', tenants: ({ input }) => input.ops.map(({ hotelId }) => hotelId) },
      cost: { rows: ({ input }) => Math.min(input.ops.length, MAX_BATCH_OPS) },
      checksOwnInput: true,
      commitsItself: 'repeatable',
      hasOwnId: true,
      resolve: (_, { input }, { caller }) => service.applyMany(input.ops, undefined, caller),
    }),
  );

  return { StockOpKind, RefusalCause: Cause };
}
