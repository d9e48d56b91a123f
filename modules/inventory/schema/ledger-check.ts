import { type SchemaKit, visibleTenants } from '../../../server/index.ts';
import {
  checkLedger,
  HOLD_MISMATCH_KINDS,
  type HoldMismatch,
  type LedgerCheck,
  MAX_LISTED_MISMATCHES,
  type Mismatch,
} from '../ledger-check.ts';
import type { Inventory } from '../service.ts';

export function addLedgerCheckSchema({ builder, platform }: SchemaKit<Inventory>): void {
  const MismatchType = builder.objectRef<Mismatch>('LedgerMismatch').implement({
    description:
      'A night whose stored counts differ from its entries or its holds, or that sold more than it may.',
    fields: (t) => ({
      hotelId: t.exposeID('hotelId', { description: 'The hotel.' }),
      roomTypeId: t.exposeID('roomTypeId', { description: 'The room type.' }),
      date: t.expose('date', { type: 'Date', description: 'The night.' }),
      used: t.exposeInt('used', {
        nullable: true,
        description: '`used` as stored. Null if the row is gone.',
      }),
      held: t.exposeInt('held', {
        nullable: true,
        description: '`held` as stored. Null if the row is gone.',
      }),
      expectedUsed: t.exposeInt('expectedUsed', { description: '`used` by the entries.' }),
      expectedHeld: t.exposeInt('expectedHeld', { description: '`held` by the entries.' }),
      heldByRounds: t.exposeInt('heldByRounds', {
        description: '`held` by the rounds that are HELD or RELEASE_PENDING.',
      }),
      soldBeyondLimit: t.exposeInt('soldBeyondLimit', {
        description:
          'The rooms used above both what the night may sell, and what was used when its total or ' +
          'its restrictions last changed. It should be 0.',
      }),
    }),
  });

  const Kind = platform.enumOf(
    'HoldMismatchKind',
    'What is wrong with a stored hold.',
    HOLD_MISMATCH_KINDS,
  );

  const HoldMismatchType = builder.objectRef<HoldMismatch>('HoldMismatch').implement({
    description: 'A round that is stored wrongly. A group is listed once, by its first key.',
    fields: (t) => ({
      kind: t.expose('kind', { type: Kind, description: 'What is wrong.' }),
      hotelId: t.exposeID('hotelId', { description: 'The hotel.' }),
      key: t.exposeString('key', { description: 'The key of the hold.' }),
      round: t.exposeInt('round', { description: 'The round.' }),
      holdId: t.exposeID('holdId', { description: 'The `holdId` of the hold.' }),
      groupId: t.exposeID('groupId', {
        nullable: true,
        description: 'Its group. Null if it was placed alone.',
      }),
    }),
  });

  const LedgerCheckType = builder.objectRef<LedgerCheck>('LedgerCheck').implement({
    description: 'Stored counts and holds compared with the ledger, at one instant.',
    fields: (t) => ({
      nightsChecked: t.exposeInt('nightsChecked', { description: 'The nights compared.' }),
      mismatchCount: t.exposeInt('mismatchCount', {
        description: 'How many nights, groups and rounds are wrong, together. It should be 0.',
      }),
      holdMismatchCount: t.exposeInt('holdMismatchCount', {
        description: 'How many of those are groups and rounds.',
      }),
      mismatches: t.expose('mismatches', {
        type: [MismatchType],
        cost: { items: MAX_LISTED_MISMATCHES },
        description: 'The first 1,000 nights that are wrong.',
      }),
      holdMismatches: t.expose('holdMismatches', {
        type: [HoldMismatchType],
        cost: { items: MAX_LISTED_MISMATCHES },
        description: 'The first 1,000 groups and rounds that are wrong.',
      }),
    }),
  });

  builder.queryField('ledgerCheck', (t) =>
    t.field({
      type: LedgerCheckType,
      description:
        'Compares the counts with the entries, the live holds and the restrictions, and checks ' +
        'groups and expiries, in one snapshot. It lists what is wrong.',
      args: {
        hotelId: t.arg.id({
          required: false,
          description: 'Default: every hotel that the key may see.',
        }),
      },
      access: { role: 'VIEWER', tenants: 'filtered' },
      cost: { own: 50_000 },
      resolve(_, { hotelId }, request) {
        const hotelIds = visibleTenants(request.caller, hotelId);
        return request.longRead((em) => checkLedger(em, hotelIds));
      },
    }),
  );
}
