import type { ObjectRef } from '../../../server/index.ts';
import { type SchemaKit, type Types, visibleTenants } from '../../../server/index.ts';
import type { EnumRef } from '../../../server/public/graphql.ts';
import type { EntryOutcome, OpKind } from '../book.ts';
import type { LedgerEntry } from '../entities.ts';
import { namesFromLedger } from '../hold-search.ts';
import { causeOf } from '../ledger.ts';
import { listEntries } from '../lookups.ts';
import type { RefusalCause } from '../restrictions.ts';
import type { Inventory } from '../service.ts';

const OUTCOME_VALUES: Record<EntryOutcome, string> = {
  APPLIED: 'It ran, and moved `changed` rooms.',
  REFUSED: 'There was too little stock, or no calendar row.',
  SKIPPED: 'It, or its hold, was made while `inventory.stock.enabled` was false.',
  OPENING: 'A cut-over loaded, or corrected, what the old system had used.',
};

export function addLedgerSchema(
  { builder, platform }: SchemaKit<Inventory>,
  StockOpKind: EnumRef<Types, OpKind>,
  Cause: EnumRef<Types, RefusalCause>,
): { LedgerEntry: ObjectRef<Types, LedgerEntry> } {
  const Outcome = platform.enumOf(
    'LedgerEntryOutcome',
    'What became of an operation.',
    OUTCOME_VALUES,
  );

  const LedgerEntryType = builder.objectRef<LedgerEntry>('LedgerEntry').implement({
    description: 'One operation on one night, with its result. It is kept for good.',
    fields: (t) => ({
      id: t.exposeID('id', { description: 'Names this entry.' }),
      opId: t.exposeString('opId', {
        description: "The caller's opId, or the id that a hold or a cut-over made.",
      }),
      kind: t.expose('kind', { type: StockOpKind, description: 'Its direction.' }),
      outcome: t.expose('outcome', { type: Outcome, description: 'What became of it.' }),
      hotelId: t.exposeID('hotelId', { description: 'The hotel.' }),
      roomTypeId: t.exposeID('roomTypeId', { description: 'The room type.' }),
      date: t.expose('date', { type: 'Date', description: 'The night.' }),
      qty: t.exposeInt('qty', { description: 'The rooms asked for.' }),
      changed: t.exposeInt('changed', { description: 'The rooms taken or freed.' }),
      remain: t.exposeInt('remain', { description: 'What could still be sold just after it.' }),
      cause: t.field({
        type: Cause,
        nullable: true,
        description: 'Why it was refused. Null unless its outcome is REFUSED.',
        resolve: causeOf,
      }),
      caller: t.exposeString('caller', {
        nullable: true,
        description:
          'Who asked for it, as the audit trail names callers. Null for an expiry, for a module ' +
          'that named no caller, and in entries that version 0.1.0 wrote.',
      }),
      holdId: t.exposeID('holdId', {
        nullable: true,
        description: "The `holdId` of the hold that wrote it. Null for a caller's own operation.",
      }),
      holdKey: t.string({
        nullable: true,
        description: "The key of the hold that wrote it. Null for a caller's own operation.",
        resolve: async ({ holdId }, _, request) =>
          holdId ? (await request.load(namesFromLedger, holdId))?.key : null,
      }),
      loaded: t.exposeBoolean('loaded', {
        description: 'True if it happened in the old system: an OPENING entry has its rooms.',
      }),
      createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was written.' }),
    }),
  });

  const LedgerEntryFilter = builder.inputType('LedgerEntryFilter', {
    description:
      'Narrows the ledger. All conditions must hold. `kind`, `outcome` and an open range of nights ' +
      'need one of `from`, `date`, `opId`, `holdId`, or both `firstDate` and `lastDate`.',
    fields: (t) => ({
      hotelId: t.id({ required: false, description: 'Only this hotel.' }),
      roomTypeId: t.id({ required: false, description: 'Only this room type.' }),
      date: t.field({ type: 'Date', required: false, description: 'Only this night.' }),
      firstDate: t.field({
        type: 'Date',
        required: false,
        description: 'Only from this night on.',
      }),
      lastDate: t.field({
        type: 'Date',
        required: false,
        description: 'Only up to this night, included.',
      }),
      kind: t.field({ type: StockOpKind, required: false, description: 'Only this direction.' }),
      outcome: t.field({ type: Outcome, required: false, description: 'Only this outcome.' }),
      opId: t.string({ required: false, description: 'Only entries with this id.' }),
      holdId: t.id({
        required: false,
        description: 'Only what the hold with this `holdId` wrote, in any round.',
      }),
      ...platform.timeRangeFields(t),
    }),
  });

  const LedgerEntryConnection = platform.connection(LedgerEntryType);

  builder.queryFields((t) => ({
    ledgerEntries: t.field({
      type: LedgerEntryConnection,
      description: 'Ledger entries, newest first.',
      args: { ...platform.filterArg(LedgerEntryFilter), ...platform.timePageArgs('LATEST_FIRST') },
      access: { role: 'VIEWER', tenants: 'filtered' },
      resolve: (_, { filter, ...page }, { em, caller }) =>
        listEntries(em, { ...filter, hotelId: visibleTenants(caller, filter?.hotelId) }, page),
    }),
  }));

  return { LedgerEntry: LedgerEntryType };
}
