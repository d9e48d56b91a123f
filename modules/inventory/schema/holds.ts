import type { ObjectRef } from '../../../server/index.ts';
import {
  ConflictError,
  NotFoundError,
  parse,
  type SchemaKit,
  type Types,
  ValidationError,
} from '../../../server/index.ts';
import type { InputObjectRef } from '../../../server/public/graphql.ts';
import { InsufficientStockError } from '../errors.ts';
import type { HoldChange } from '../holds.ts';
import { type Placement, type RoundName, releaseNote } from '../inputs.ts';
import { auditRelease } from '../manual-release.ts';
import type { Hold, HoldState } from '../rounds.ts';
import type { Inventory } from '../service.ts';
import { addHoldQueries, HOTEL, KEY } from './hold-queries.ts';

const STATE_VALUES: Record<HoldState, string> = {
  HELD: 'It has its rooms.',
  REFUSED: 'Its stay, or another of its group, did not fit. It took nothing.',
  RELEASE_PENDING: 'It has expired or been released, and its rooms are not free yet.',
  DONE: 'It has been released or moved, and has no rooms.',
};

function partOfStay(what: string): { nullable: true; description: string } {
  return {
    nullable: true,
    description: `${what} Null if the round was released before it was placed.`,
  };
}

export const NOTE = {
  required: false,
  description: 'Why a person releases: one line of up to 1,000 characters.',
} as const;

export interface HoldInputs {
  HoldPlaceInput: InputObjectRef<Types, Placement>;
  HoldRoundInput: InputObjectRef<Types, RoundName>;
}

export function addHoldSchema(
  kit: SchemaKit<Inventory>,
): { Hold: ObjectRef<Types, Hold> } & HoldInputs {
  const { builder, platform, service } = kit;
  const HoldStateType = platform.enumOf(
    'HoldState',
    'Where a round of a hold stands.',
    STATE_VALUES,
  );

  const HoldType = builder.objectRef<Hold>('Hold').implement({
    description: 'Rooms for all nights of a stay, in one round of its key.',
    fields: (t) => ({
      id: t.exposeID('id', { description: 'Names this round. That of round 0 equals `holdId`.' }),
      holdId: t.exposeID('holdId', {
        description: 'The same in every round, and in their ledger entries.',
      }),
      groupId: t.exposeID('groupId', {
        nullable: true,
        description: 'Shared by the holds of one `holdPlaceAll`. Null if it was placed alone.',
      }),
      hotelId: t.exposeID('hotelId', HOTEL),
      key: t.exposeString('key', KEY),
      round: t.exposeInt('round', { description: 'Which life of the key this is, from 0.' }),
      state: t.expose('state', { type: HoldStateType, description: 'Where this round stands.' }),
      roomTypeId: t.exposeID('roomTypeId', partOfStay('The room type.')),
      checkIn: t.expose('checkIn', { type: 'Date', ...partOfStay('The first night.') }),
      checkOut: t.expose('checkOut', { type: 'Date', ...partOfStay('The morning of departure.') }),
      qty: t.exposeInt('qty', partOfStay('The rooms on each night.')),
      expiresAt: t.expose('expiresAt', {
        type: 'DateTime',
        nullable: true,
        description: 'When its time runs out. Null if it had none, or was confirmed.',
      }),
      createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When this round began.' }),
    }),
  });

  addHoldQueries(kit, HoldType, HoldStateType);

  const HoldChangeType = builder.objectRef<HoldChange>('HoldChange').implement({
    description: 'A round after a place, move, extension, confirm or release.',
    fields: (t) => ({
      hold: t.expose('hold', {
        type: HoldType,
        description: 'The round as it is now, in a repeat too. Only a HELD one has rooms.',
      }),
      duplicated: t.exposeBoolean('duplicated', {
        description: 'True when this call changed nothing, as a repeat does.',
      }),
      latestRound: t.exposeInt('latestRound', {
        description:
          "The key's latest round. It is above `hold.round` once the hold was moved, or placed again.",
      }),
    }),
  });

  const roundFields = (t: PothosSchemaTypes.InputFieldBuilder<Types, 'InputObject'>) => ({
    hotelId: t.id(HOTEL),
    key: t.string(KEY),
    round: t.int({ defaultValue: 0, description: 'Which life of the key, from 0.' }),
  });

  const HoldPlaceInput = builder.inputType('HoldPlaceInput', {
    description: 'A stay of 1 to 365 nights to hold.',
    fields: (t) => ({
      ...roundFields(t),
      roomTypeId: t.id({ description: 'The room type.' }),
      checkIn: t.field({ type: 'Date', description: 'The first night.' }),
      checkOut: t.field({
        type: 'Date',
        description: 'The morning of departure. That night is not held.',
      }),
      qty: t.int({ description: 'The rooms on each night: 1 or more.' }),
      ttlSeconds: t.int({
        required: false,
        description: 'It expires after this long, unless confirmed.',
      }),
    }),
  });
  const HoldMoveInput = builder.inputType('HoldMoveInput', {
    description: 'A live round, and what is to change in its stay. The rest stays as it is.',
    fields: (t) => ({
      ...roundFields(t),
      round: t.int({ description: 'The round that it replaces.' }),
      roomTypeId: t.id({ required: false, description: 'The new room type.' }),
      checkIn: t.field({ type: 'Date', required: false, description: 'The new first night.' }),
      checkOut: t.field({
        type: 'Date',
        required: false,
        description: 'The new morning of departure.',
      }),
      qty: t.int({ required: false, description: 'The new number of rooms on each night.' }),
    }),
  });
  const HoldConfirmInput = builder.inputType('HoldConfirmInput', {
    description: 'A round to confirm.',
    fields: roundFields,
  });
  const HoldRoundInput = builder.inputType('HoldRoundInput', {
    description: 'One round of a hold.',
    fields: roundFields,
  });
  const HoldExtendInput = builder.inputType('HoldExtendInput', {
    description: 'A live round, and the time that it is to have.',
    fields: (t) => ({
      ...roundFields(t),
      round: t.int({ description: 'The round to extend.' }),
      ttlSeconds: t.int({ description: 'It counts from now, and never shortens the hold.' }),
    }),
  });
  const HoldReleaseInput = builder.inputType('HoldReleaseInput', {
    description: 'A round to release.',
    fields: (t) => ({
      ...roundFields(t),
      note: t.string(NOTE),
    }),
  });

  const errors = [ConflictError, ValidationError];
  const HoldPlaceResult = platform.result('HoldPlaceResult', HoldChangeType, [
    InsufficientStockError,
    ...errors,
  ]);
  const HoldMoveResult = platform.result('HoldMoveResult', HoldChangeType, [
    InsufficientStockError,
    NotFoundError,
    ...errors,
  ]);
  const HoldConfirmResult = platform.result('HoldConfirmResult', HoldChangeType, [
    NotFoundError,
    ...errors,
  ]);
  const HoldExtendResult = platform.result('HoldExtendResult', HoldChangeType, [
    NotFoundError,
    ...errors,
  ]);
  const HoldReleaseResult = platform.result('HoldReleaseResult', HoldChangeType, errors);

  const rules = {
    access: {
      role: 'SERVICE',
      tenants: ({ input }: { input: { hotelId: string } }) => input.hotelId,
    },
    checksOwnInput: true,
  } as const;

  builder.mutationFields((t) => ({
    holdPlace: t.field({
      ...rules,
      commitsItself: 'repeatable',
      hasOwnId: true,
      type: HoldPlaceResult,
      description:
        'Takes all nights of a stay or none. A round can begin once the one before is DONE or REFUSED.',
      args: platform.inputArg(HoldPlaceInput),
      resolve: (_, { input }, { caller }) => service.placeHold(input, undefined, caller),
    }),
    holdMove: t.field({
      ...rules,
      commitsItself: 'repeatable',
      hasOwnId: true,
      type: HoldMoveResult,
      description:
        'Changes the stay of a HELD round as the next round, in one step, and keeps its expiry. ' +
        'If the new stay does not fit, the old one stands, and the refusal is not frozen.',
      args: platform.inputArg(HoldMoveInput),
      resolve: (_, { input }, { caller }) => service.moveHold(input, undefined, caller),
    }),
    holdExtend: t.field({
      ...rules,
      commitsItself: 'repeatable',
      type: HoldExtendResult,
      description:
        'Gives a HELD round more time. Once it has expired, this is a conflict. ' +
        'A round that has that much time already, or no expiry, stays as it is.',
      args: platform.inputArg(HoldExtendInput),
      resolve: (_, { input }, { caller }) => service.extendHold(input, undefined, caller),
    }),
    holdConfirm: t.field({
      ...rules,
      commitsItself: 'repeatable',
      hasOwnId: true,
      type: HoldConfirmResult,
      description: 'Removes the expiry of a HELD round. Once it has expired, this is a conflict.',
      args: platform.inputArg(HoldConfirmInput),
      resolve: (_, { input }, { caller }) => service.confirmHold(input, undefined, caller),
    }),
    holdRelease: t.field({
      ...rules,
      commitsItself: 'repeatable',
      hasOwnId: true,
      type: HoldReleaseResult,
      description:
        'Frees exactly what a round took. Arriving before its place, it closes that round. ' +
        'With a `note` it is audited.',
      args: platform.inputArg(HoldReleaseInput),
      resolve(_, { input }, request) {
        const { caller } = request;
        if (input.note == null) return service.releaseHold(input, undefined, caller);
        const { note } = parse(releaseNote, input);
        return request.transaction(async (transaction) => {
          const result = await service.releaseHold(input, transaction, caller);
          if (result instanceof ConflictError || result.duplicated) return result;
          await auditRelease(transaction, caller, [result.hold], note);
          return result;
        });
      },
    }),
  }));

  return { Hold: HoldType, HoldPlaceInput, HoldRoundInput };
}
