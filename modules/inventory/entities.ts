import { column, defineEntity, type InferEntity, p } from '../../server/index.ts';
import type { EntryOutcome, OpKind } from './book.ts';
import { CAPACITY } from './night-sql.ts';
import type { RefusalCause } from './restrictions.ts';
import { type HoldState, ROUND_ID_DIGITS } from './rounds.ts';

export const StockNight = defineEntity({
  name: 'StockNight',
  tableName: 'inventory_stock',
  properties: {
    hotelId: column.identifier().primary(),
    roomTypeId: column.identifier().primary(),
    date: p.date().primary(),
    total: p.integer(),
    used: p.integer(),
    /** The part of `used` that holds have taken, which a plain release spares. */
    held: p.integer(),
    closed: p.boolean().default(false),
    outOfOrder: p.integer().default(0),
    overbooking: p.integer().default(0),
    minNights: p.integer().default(1),
    closedToArrival: p.boolean().default(false),
    closedToDeparture: p.boolean().default(false),
    reason: p.text().nullable(),
    /**
     * `used` when the total or the restrictions last changed, lowered by releases while it is above the
     * night's limit. No sale takes `used` above both this and that limit.
     */
    usedAtChange: p.integer().default(0),
  },
  indexes: [
    { name: 'inventory_stock_date_index', properties: ['date', 'hotelId', 'roomTypeId'] },
    {
      name: 'inventory_stock_oversold_index',
      properties: ['date', 'hotelId', 'roomTypeId'],
      where: `used_at_change > ${CAPACITY}`,
    },
  ],
  checks: [
    {
      name: 'inventory_stock_counts_check',
      expression:
        'held >= 0 and used >= held and (total + overbooking >= used or used_at_change >= used)',
    },
  ],
});
export type StockNight = InferEntity<typeof StockNight>;

export const LedgerEntry = defineEntity({
  name: 'LedgerEntry',
  tableName: 'inventory_entry',
  properties: {
    // Time leads the key, so that the same index serves lists by time.
    createdAt: column.createdAt().primary(),
    id: p.bigint('string').primary().autoincrement(),
    opId: column.identifier(),
    /** Where `opId` is unique: the hotel for a hold's entry. op-ids-sql.ts has callers' scopes. */
    opScope: column.identifier(),
    kind: p.text().$type<OpKind>(),
    outcome: p.text().$type<EntryOutcome>(),
    hotelId: column.identifier(),
    roomTypeId: column.identifier(),
    date: p.date(),
    qty: p.integer(),
    changed: p.integer(),
    remain: p.integer(),
    /** Of a refusal. Null in one counts as TOO_FEW_ROOMS. */
    cause: p.text().$type<RefusalCause>().nullable(),
    /** As audit rows name it. */
    caller: p.text().nullable(),
    holdId: p.uuid().nullable(),
    /** It happened in another system, and an opening count has its rooms. */
    loaded: p.boolean().default(false),
    /** The `HotelScope` of an operation's caller. Null for all hotels. */
    reachId: column.identifier().nullable(),
  },
  uniques: [{ properties: ['opId', 'opScope'] }],
  indexes: [
    { name: 'inventory_entry_hotel_index', properties: ['hotelId', 'createdAt', 'id'] },
    { name: 'inventory_entry_night_index', properties: ['hotelId', 'date', 'createdAt', 'id'] },
    { name: 'inventory_entry_hold_index', properties: ['holdId'], where: 'hold_id is not null' },
  ],
});
export type LedgerEntry = InferEntity<typeof LedgerEntry>;

/** The hotels of callers that are limited to several. Its id is their hash, so it never changes. */
export const StoredReach = defineEntity({
  name: 'StoredReach',
  tableName: 'inventory_reach',
  properties: { id: column.identifier().primary(), hotelIds: p.json<string[]>() },
});

/** `Round` explains the columns. */
export const HoldRound = defineEntity({
  name: 'HoldRound',
  tableName: 'inventory_hold_round',
  properties: {
    hotelId: column.identifier().primary(),
    key: column.identifier().primary(),
    round: p.integer().primary(),
    holdId: p.uuid(),
    version: p.integer(),
    state: p.text().$type<HoldState>(),
    roomTypeId: column.identifier().nullable(),
    checkIn: p.date().nullable(),
    checkOut: p.date().nullable(),
    qty: p.integer().nullable(),
    tookRooms: p.boolean(),
    refusedDate: p.date().nullable(),
    refusedRemain: p.integer().nullable(),
    refusedCause: p.text().$type<RefusalCause>().nullable(),
    refusedMinNights: p.integer().nullable(),
    refusedKey: column.identifier().nullable(),
    refusedRoomTypeId: column.identifier().nullable(),
    groupId: p.uuid().nullable(),
    groupSize: p.integer().nullable(),
    expiresAt: column.timestamp().nullable(),
    extendedAt: column.timestamp().nullable(),
    confirmed: p.boolean(),
    confirmedAt: column.timestamp().nullable(),
    inheritedConfirmation: p.boolean().default(false),
    caller: p.text().nullable(),
    moved: p.boolean().default(false),
    /** Loaded by a cut-over that is not complete, and so not yet part of `held`. */
    uncounted: p.boolean().default(false),
    pendingFrom: column.timestamp().nullable(),
    releaseAnswer: p.text().$type<HoldState>().nullable(),
    createdAt: column.timestamp(),
  },
  indexes: [
    { name: 'inventory_hold_round_stay_index', properties: ['hotelId', 'checkOut'] },
    {
      name: 'inventory_hold_round_pending_index',
      properties: ['pendingFrom', 'holdId'],
      where: 'pending_from is not null',
    },
    {
      name: 'inventory_hold_round_unposted_index',
      properties: ['holdId'],
      where: 'not took_rooms or uncounted',
    },
    {
      name: 'inventory_hold_round_group_index',
      properties: ['groupId'],
      where: 'group_id is not null',
    },
    {
      name: 'inventory_hold_round_later_index',
      expression: `create index inventory_hold_round_later_index on inventory_hold_round (${ROUND_ID_DIGITS}) where round > 0`,
    },
  ],
});
export type HoldRound = InferEntity<typeof HoldRound>;

export const Cutover = defineEntity({
  name: 'Cutover',
  tableName: 'inventory_cutover',
  properties: {
    hotelId: column.identifier().primary(),
    state: p.text().$type<'LOADING' | 'COMPLETE' | 'CANCELLED'>(),
    openingRooms: p.bigint('number'),
    operations: p.integer(),
    holds: p.integer(),
    beganAt: column.createdAt(),
    endedAt: column.timestamp().nullable(),
  },
  indexes: [{ name: 'inventory_cutover_state_index', properties: ['state', 'hotelId'] }],
});
export type Cutover = InferEntity<typeof Cutover>;
