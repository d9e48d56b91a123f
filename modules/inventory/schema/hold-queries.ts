import {
  type ObjectRef,
  type SchemaKit,
  type Types,
  visibleTenants,
} from '../../../server/index.ts';
import type { EnumRef } from '../../../server/public/graphql.ts';
import { overdueAfterSeconds } from '../compensation.ts';
import { findHold, listHolds } from '../lookups.ts';
import type { Hold, HoldState } from '../rounds.ts';
import type { Inventory } from '../service.ts';

export const HOTEL = { description: 'The hotel.' };
export const KEY = {
  description: "The caller's name for the hold, such as a booking number; unique in its hotel.",
};

export function addHoldQueries(
  { builder, platform, service }: SchemaKit<Inventory>,
  HoldType: ObjectRef<Types, Hold>,
  HoldStateType: EnumRef<Types, HoldState>,
): void {
  const HoldFilter = builder.inputType('HoldFilter', {
    description: 'Narrows the holds by their latest rounds. All conditions must hold.',
    fields: (t) => ({
      id: t.id({
        required: false,
        description: 'Only the hold with this `holdId`, or with a round of this `id`.',
      }),
      groupId: t.id({ required: false, description: 'Only those that were placed in this group.' }),
      hotelId: t.id({ required: false, description: 'Only this hotel.' }),
      key: t.string({ required: false, description: 'Only this key, which each hotel may have.' }),
      roomTypeId: t.id({ required: false, description: 'Only this room type.' }),
      state: t.field({ type: HoldStateType, required: false, description: 'Only this state.' }),
      date: t.field({
        type: 'Date',
        required: false,
        description: 'Only stays that include this night.',
      }),
      firstDate: t.field({
        type: 'Date',
        required: false,
        description: 'Only stays that include this night, or a later one.',
      }),
      lastDate: t.field({
        type: 'Date',
        required: false,
        description: 'Only stays that include this night, or an earlier one.',
      }),
      onlyOverdue: t.boolean({
        required: false,
        description:
          'If true, only pending releases that the compensation job should have finished a minute ago.',
      }),
    }),
  });
  const HoldConnection = platform.connection(HoldType);

  builder.queryFields((t) => ({
    hold: t.field({
      type: HoldType,
      nullable: true,
      description: 'A hold as it is now. Null if there is no such key or round.',
      args: {
        hotelId: t.arg.id(HOTEL),
        key: t.arg.string(KEY),
        round: t.arg.int({ required: false, description: 'Default: the latest.' }),
      },
      access: { role: 'VIEWER', tenants: ({ hotelId }) => hotelId },
      resolve: (_, args, { em }) => findHold(em, args),
    }),
    holds: t.field({
      type: HoldConnection,
      description: 'Holds in their latest rounds, by hotel and key.',
      args: { ...platform.filterArg(HoldFilter), ...platform.pageArgs },
      access: { role: 'VIEWER', tenants: 'filtered' },
      resolve(_, { filter, ...page }, { em, caller }) {
        const hotelId = visibleTenants(caller, filter?.hotelId);
        const pendingSeconds = filter?.onlyOverdue ? overdueAfterSeconds(service.settings) : null;
        return listHolds(em, { ...filter, hotelId, pendingSeconds }, page);
      },
    }),
  }));
}
