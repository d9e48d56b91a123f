import {
  ConflictError,
  NotFoundError,
  type ObjectRef,
  parse,
  type SchemaKit,
  type Types,
  ValidationError,
} from '../../../server/index.ts';
import { InsufficientStockError } from '../errors.ts';
import type { HoldsChange } from '../hold-groups.ts';
import { MAX_GROUP_HOLDS, releaseNote } from '../inputs.ts';
import { auditRelease } from '../manual-release.ts';
import type { Hold } from '../rounds.ts';
import type { Inventory } from '../service.ts';
import { type HoldInputs, NOTE } from './holds.ts';

const LINES = '1 to 20 of one hotel, each with a key of its own.';

interface Lines {
  input: { holds: { hotelId: string }[] };
}

export function addHoldGroupSchema(
  { builder, platform, service }: SchemaKit<Inventory>,
  HoldType: ObjectRef<Types, Hold>,
  { HoldPlaceInput, HoldRoundInput }: HoldInputs,
): void {
  const changeType = (name: string, description: string): ObjectRef<Types, HoldsChange> =>
    builder.objectRef<HoldsChange>(name).implement({
      description,
      fields: (t) => ({
        holds: t.field({
          type: [HoldType],
          description:
            'In the order of the request, and as they are now, in a repeat too. Only a HELD one has rooms.',
          cost: { items: MAX_GROUP_HOLDS },
          resolve: ({ changes }) => changes.map(({ hold }) => hold),
        }),
        latestRounds: t.intList({
          description: "The latest round of each hold's key, in the same order.",
          cost: { items: MAX_GROUP_HOLDS },
          resolve: ({ changes }) => changes.map(({ latestRound }) => latestRound),
        }),
        duplicated: t.exposeBoolean('duplicated', {
          description: 'True when this call changed none of them, as a repeat does.',
        }),
      }),
    });
  const HoldsPlaced = changeType('HoldsPlaced', 'Holds that were placed together.');
  const HoldsChanged = changeType('HoldsChanged', 'Holds after one confirm or release.');

  const HoldPlaceAllInput = builder.inputType('HoldPlaceAllInput', {
    description: 'The stays of one booking.',
    fields: (t) => ({ holds: t.field({ type: [HoldPlaceInput], description: LINES }) }),
  });
  const HoldConfirmAllInput = builder.inputType('HoldConfirmAllInput', {
    description: 'Rounds to confirm together.',
    fields: (t) => ({ holds: t.field({ type: [HoldRoundInput], description: LINES }) }),
  });
  const HoldReleaseAllInput = builder.inputType('HoldReleaseAllInput', {
    description: 'Rounds to release together.',
    fields: (t) => ({
      holds: t.field({ type: [HoldRoundInput], description: LINES }),
      note: t.string(NOTE),
    }),
  });

  const errors = [ConflictError, ValidationError];
  const HoldPlaceAllResult = platform.result('HoldPlaceAllResult', HoldsPlaced, [
    InsufficientStockError,
    ...errors,
  ]);
  const HoldConfirmAllResult = platform.result('HoldConfirmAllResult', HoldsChanged, [
    NotFoundError,
    ...errors,
  ]);
  const HoldReleaseAllResult = platform.result('HoldReleaseAllResult', HoldsChanged, errors);

  const rules = {
    access: {
      role: 'SERVICE',
      tenants: ({ input }: Lines) => input.holds.map(({ hotelId }) => hotelId),
    },
    checksOwnInput: true,
    commitsItself: 'repeatable',
    hasOwnId: true,
  } as const;

  builder.mutationFields((t) => ({
    holdPlaceAll: t.field({
      ...rules,
      type: HoldPlaceAllResult,
      description:
        'Places holds of any room types and dates, all or none. A refusal names the hold that ' +
        'did not fit, and uses up the round of every hold.',
      args: platform.inputArg(HoldPlaceAllInput),
      resolve: (_, { input }, { caller }) => service.placeHolds(input.holds, undefined, caller),
    }),
    holdConfirmAll: t.field({
      ...rules,
      type: HoldConfirmAllResult,
      description: 'Confirms all of these rounds, or none if one of them has expired or ended.',
      args: platform.inputArg(HoldConfirmAllInput),
      resolve: (_, { input }, { caller }) => service.confirmHolds(input.holds, undefined, caller),
    }),
    holdReleaseAll: t.field({
      ...rules,
      type: HoldReleaseAllResult,
      description:
        'Releases all of these rounds, or none if one of them was moved. With a `note` it is audited.',
      args: platform.inputArg(HoldReleaseAllInput),
      resolve(_, { input }, request) {
        const { caller } = request;
        if (input.note == null) return service.releaseHolds(input.holds, undefined, caller);
        const { note } = parse(releaseNote, input);
        return request.transaction(async (transaction) => {
          const result = await service.releaseHolds(input.holds, transaction, caller);
          if (result instanceof ConflictError) return result;
          const released = result.changes.flatMap((one) => (one.duplicated ? [] : one.hold));
          await auditRelease(transaction, caller, released, note);
          return result;
        });
      },
    }),
  }));
}
