import {
  Command,
  type EntityManager,
  type ExportKind,
  exportCommand,
  exportRoute,
  oneLine,
  optionOf,
  type Route,
  scan,
  timeRangeOptions,
  z,
} from '../../server/index.ts';
import { acknowledgementsByReport, reportIdOf } from './acknowledging/lookups.ts';
import { Notification } from './entities.ts';
import { matching } from './lookups.ts';
import { SEVERITIES } from './matcher.ts';
import { FAILURE_REASONS } from './reasons.ts';
import { NOTIFICATION_STATES } from './states.ts';

const ORIGINS = ['FAILURE', 'MESSAGE', 'ALERT', 'TEST'] as const;

/** One of the values, or several with commas. */
function someOf<Value extends string>(values: readonly Value[]): z.ZodType<Value[], string> {
  return z
    .string()
    .transform((text) => text.split(','))
    .pipe(z.array(optionOf(values)) as z.ZodType<Value[], string[]>);
}

const NOTIFICATIONS = {
  name: 'notifications',
  description: 'write notifications as CSV, oldest first',
  access: { role: 'VIEWER', tenants: 'filtered' },
  options: {
    ...timeRangeOptions,
    tenantId: oneLine().optional().describe("only this tenant's"),
    state: someOf(NOTIFICATION_STATES)
      .optional()
      .describe('only in these states, such as UNKNOWN or READY,RETRY_WAIT'),
    channel: oneLine().optional().describe('only on the channel of this name'),
    severity: someOf(SEVERITIES).optional().describe('only of these severities, such as CRITICAL'),
    origin: optionOf(ORIGINS).optional().describe('only of this origin, such as MESSAGE'),
    reason: optionOf(FAILURE_REASONS).optional().describe('only for this reason, such as TIMEOUT'),
    recordId: oneLine().optional().describe('only about this record'),
    idOrKey: oneLine().optional().describe('only with this id, execution identity or record id'),
    bulkId: oneLine().optional().describe('only those that this bulk retry or discard took'),
    acknowledged: z
      .stringbool('must be true or false')
      .optional()
      .describe('true or false: only those that are, or are not, acknowledged'),
    reportId: oneLine().optional().describe("only this report's"),
    summaryId: oneLine().optional().describe('only those in this summary'),
    silenceId: oneLine().optional().describe('only those that this silence holds or held'),
  },
} satisfies ExportKind;

type Row = Notification & { acknowledgedAt: Date | null; acknowledgedBy: string | null };

const COLUMNS: Record<string, keyof Row> = {
  created_at: 'createdAt',
  tenant_id: 'tenantId',
  tenant_name: 'tenantName',
  origin: 'origin',
  subject: 'subject',
  stage: 'stage',
  reason: 'reason',
  record_id: 'recordId',
  execution_identity: 'executionIdentity',
  channel: 'channel',
  state: 'state',
  problem: 'problem',
  attempt_count: 'attemptCount',
  note: 'note',
  content: 'content',
  updated_at: 'updatedAt',
  copy_of_id: 'copyOfId',
  id: 'id',
  severity: 'severity',
  occurred_at: 'occurredAt',
  report_id: 'reportId',
  summary_id: 'summaryId',
  silence_id: 'silenceId',
  acknowledged_at: 'acknowledgedAt',
  acknowledged_by: 'acknowledgedBy',
};

/** Fills in what a row leaves out because another column or table has it. */
async function* completed(
  em: EntityManager,
  pages: AsyncIterable<Notification[]>,
): AsyncGenerator<Row[]> {
  for await (const page of pages) {
    const acknowledgements = await acknowledgementsByReport(em, page.map(reportIdOf));
    yield page.map((one) => {
      const reportId = reportIdOf(one);
      const acknowledgement = acknowledgements.get(reportId);
      return {
        ...one,
        reportId,
        occurredAt: one.occurredAt ?? one.createdAt,
        acknowledgedAt: acknowledgement?.createdAt ?? null,
        acknowledgedBy: acknowledgement?.author ?? null,
      };
    });
  }
}

export function notificationExportRoute(): Route {
  return exportRoute(NOTIFICATIONS, ({ state, severity, ...filter }, { em, caller }) => {
    const where = matching(caller, { ...filter, states: state, severities: severity });
    const pages = scan(em, Notification, where, ['createdAt', 'id']);
    return { columns: COLUMNS, pages: completed(em, pages) };
  });
}

export function notificationsCommand(): Command {
  return new Command('notifications')
    .description('export notifications')
    .addCommand(exportCommand('export', NOTIFICATIONS));
}
