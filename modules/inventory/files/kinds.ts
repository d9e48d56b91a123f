import {
  calendarDate,
  type ExportKind,
  type ImportKind,
  oneLine,
  optionOf,
  switchOption,
  timeRangeOptions,
} from '../../../server/index.ts';
import { stockOp } from '../inputs.ts';
import { IMPORT_MODES } from './calendar-totals.ts';

// Each row's hotel is checked against the key as it is read.
const WRITE = { role: 'OPERATOR', tenants: 'filtered' } as const;
const READ = { role: 'VIEWER', tenants: 'filtered' } as const;

const allowSimilarIds = switchOption.describe(
  'let in new ids that look like others, as 01 does like 1, or like a date or number',
);

const room = {
  hotelId: oneLine().optional().describe('only this hotel'),
  roomTypeId: oneLine().optional().describe('only this room type'),
};

export const calendarImport = {
  name: 'stock',
  description: 'load totals: hotel_id, room_type_id, total, and date or from and to',
  access: WRITE,
  options: {
    mode: optionOf(IMPORT_MODES).describe('SET the totals, or ADD to them'),
    allowSimilarIds,
  },
} satisfies ImportKind;

export const countsImport = {
  name: 'cutover-counts',
  description: 'load opening counts: hotel_id, room_type_id, date, used, and optionally total',
  access: WRITE,
  withoutImportId: true,
  options: { allowSimilarIds },
} satisfies ImportKind;

export const operationsImport = {
  name: 'cutover-operations',
  description:
    'load finished operations: op_id, kind, hotel_id, room_type_id, date, qty, changed, remain, ' +
    'and optionally outcome',
  access: WRITE,
  withoutImportId: true,
  options: { allowSimilarIds },
} satisfies ImportKind;

export const holdsImport = {
  name: 'cutover-holds',
  description:
    'load live holds: hotel_id, key, round, room_type_id, check_in, check_out, qty, and ' +
    'optionally expires_at',
  access: WRITE,
  withoutImportId: true,
  options: { allowSimilarIds },
} satisfies ImportKind;

export const calendarExport = {
  name: 'stock',
  description: 'write the calendar as CSV',
  access: READ,
  options: {
    ...room,
    from: calendarDate.optional().describe('the first night'),
    to: calendarDate.optional().describe('the last night, included'),
  },
} satisfies ExportKind;

export const ledgerExport = {
  name: 'ledger',
  description: 'write ledger entries as CSV, oldest first',
  access: READ,
  options: {
    ...room,
    date: calendarDate.optional().describe('only this night'),
    firstDate: calendarDate.optional().describe('only from this night on'),
    lastDate: calendarDate.optional().describe('only up to this night, included'),
    opId: stockOp.shape.opId.optional().describe('only entries with this id'),
    holdId: oneLine().optional().describe('only what this hold wrote'),
    kind: optionOf(['DEDUCT', 'RELEASE']).optional().describe('only DEDUCT, or only RELEASE'),
    outcome: optionOf(['APPLIED', 'REFUSED', 'SKIPPED', 'OPENING'])
      .optional()
      .describe('only APPLIED, REFUSED, SKIPPED or OPENING'),
    ...timeRangeOptions,
  },
} satisfies ExportKind;

export const holdsExport = {
  name: 'holds',
  description: 'write holds as CSV, each in its latest round',
  access: READ,
  options: {
    ...room,
    id: oneLine().optional().describe('only the hold with this holdId, or a round of this id'),
    key: oneLine().optional().describe('only this key'),
    groupId: oneLine().optional().describe('only the holds of this group'),
    state: optionOf(['HELD', 'REFUSED', 'RELEASE_PENDING', 'DONE'])
      .optional()
      .describe('only HELD, REFUSED, RELEASE_PENDING or DONE'),
    date: calendarDate.optional().describe('only stays with this night'),
    firstDate: calendarDate.optional().describe('only stays with this night or a later one'),
    lastDate: calendarDate.optional().describe('only stays with this night or an earlier one'),
    onlyOverdue: switchOption.describe('only releases that have been pending too long'),
  },
} satisfies ExportKind;
