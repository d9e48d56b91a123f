import {
  Command,
  calendarDate,
  type ExportKind,
  exportCommand,
  type ImportKind,
  importCommand,
  oneLine,
  optionOf,
  switchOption,
  tenantId,
  timeRangeOptions,
  z,
} from '../../../server/index.ts';
import { ERROR_CATEGORIES } from '../../error-classification/index.ts';
import { iccid } from '../iccid.ts';
import { STOP_REASON_KINDS } from '../reasons/reason.ts';
import { REQUEST_STATE_NAMES, SWITCH_OUTCOMES, SWITCH_SOURCES } from '../states.ts';

const READ = { role: 'VIEWER', tenants: 'filtered' } as const;
const carrier = oneLine().optional().describe("only this carrier's, by code, name or id");
const category = optionOf(ERROR_CATEGORIES).optional();

export const CARD_IMPORT = {
  name: 'cards',
  description:
    'register the cards of a CSV file, with the columns iccid and carrier, and any of state, phone_number, carrier_reference, tenant, labels, allowance and pool',
  // It corrects states, as cardUpdate does.
  access: { role: 'OPERATOR', tenants: 'none' },
  options: {
    carrier: oneLine()
      .optional()
      .describe('the carrier of rows that name none, by code, name or id'),
    trustZeros: switchOption.describe('accept ICCIDs whose last digits look like rounding'),
    allowSimilarIds: switchOption.describe(
      'let in new tenants that look like others, and tenants or references that look like a date or number',
    ),
  },
} satisfies ImportKind;

export const CARD_EXPORT = {
  name: 'cards',
  description: 'write the cards that are not retired as CSV, by ICCID',
  access: READ,
  options: {
    carrier,
    state: optionOf(['ACTIVE', 'STOPPED', 'UNKNOWN'])
      .optional()
      .describe('only ACTIVE, STOPPED or UNKNOWN ones'),
    stopReason: optionOf(STOP_REASON_KINDS)
      .optional()
      .describe(`only with this reason for a stop: ${STOP_REASON_KINDS.join(', ')}`),
    noStopReason: switchOption.describe('only with no reason for a stop'),
    tenant: oneLine().optional().describe("only this tenant's"),
    label: oneLine().optional().describe('only with this label'),
    phoneNumber: oneLine().optional().describe('only with this phone number'),
    pool: oneLine().optional().describe("only this pool's, by name or id"),
    minAllowancePercent: z
      .string()
      .regex(/^\d{1,4}$/, 'must be a whole number from 0 to 9999')
      .transform(Number)
      .optional()
      .describe('only those that have used at least this share of their allowance'),
    iccidPrefix: oneLine().optional().describe('only ICCIDs that begin so'),
    iccidSuffix: oneLine().optional().describe('only ICCIDs that end so'),
    hasError: switchOption.describe('only with a last error'),
    errorCategory: category.describe('only with a last error of this category'),
    retired: switchOption.describe('retired cards in place of the others'),
  },
} satisfies ExportKind;

export const SWITCH_EXPORT = {
  name: 'switches',
  description: 'write the records of calls to switch cards as CSV, oldest first',
  access: READ,
  options: {
    ...timeRangeOptions,
    carrier,
    iccid: iccid.optional().describe("only this card's"),
    action: optionOf(['STOP', 'RESUME']).optional().describe('only STOP or RESUME'),
    source: optionOf(SWITCH_SOURCES)
      .optional()
      .describe(`only one of ${SWITCH_SOURCES.join(', ')}`),
    outcome: optionOf(SWITCH_OUTCOMES)
      .optional()
      .describe(`only one of ${SWITCH_OUTCOMES.join(', ')}`),
    errorCategory: category.describe('only with an error of this category'),
  },
} satisfies ExportKind;

export const REQUEST_EXPORT = {
  name: 'switch-requests',
  description: 'write the requests to switch cards as CSV, each as it stands, oldest first',
  access: READ,
  options: {
    ...timeRangeOptions,
    carrier,
    iccid: SWITCH_EXPORT.options.iccid,
    bulk: z.guid('must be the id of a bulk switch').optional().describe("only this bulk's, by id"),
    state: optionOf(REQUEST_STATE_NAMES)
      .optional()
      .describe(`only one of ${REQUEST_STATE_NAMES.join(', ')}`),
    action: SWITCH_EXPORT.options.action,
    source: SWITCH_EXPORT.options.source,
  },
} satisfies ExportKind;

export const USAGE_EXPORT = {
  name: 'usage',
  description: 'write the data that each card used on each day as CSV, by ICCID and day',
  access: READ,
  options: {
    from: calendarDate.optional().describe('the first day, as YYYY-MM-DD'),
    to: calendarDate.optional().describe('the last day, as YYYY-MM-DD'),
    carrier,
    tenant: tenantId.optional().describe("only what cards used while they were this tenant's"),
    iccid: SWITCH_EXPORT.options.iccid,
    pool: oneLine().optional().describe('only the cards that are in this pool now, by name or id'),
  },
} satisfies ExportKind;

export function fileCommands(): Command[] {
  return [
    new Command('cards')
      .description('import and export SIM cards')
      .addCommand(importCommand('import', CARD_IMPORT))
      .addCommand(exportCommand('export', CARD_EXPORT)),
    new Command('switches')
      .description('export switch records and requests')
      .addCommand(exportCommand('export', SWITCH_EXPORT))
      .addCommand(exportCommand('export-requests', REQUEST_EXPORT)),
    new Command('usage')
      .description('export the data usage of SIM cards')
      .addCommand(exportCommand('export', USAGE_EXPORT)),
  ];
}
