import { type Transaction, timeOrderedId } from '../../../server/index.ts';
import type { Draft, Outbox } from '../outbox.ts';
import type { Delivery, Plan } from './plan.ts';

const ROWS_PER_INSERT = 5000;

const SCHEDULE_ESCALATION = `
  insert into notifications_escalation (report_id, channel, after_seconds, due_at)
  select first.id, step.channel, step."afterSeconds",
    first.created_at + make_interval(secs => step."afterSeconds")
  from json_to_recordset($1::text::json) as step("reportId" uuid, channel text, "afterSeconds" int)
  join notifications_notification as first on first.id = step."reportId"`;

/** A report before it has a channel. */
export interface Report {
  facts: Omit<Draft, 'id' | 'channel' | 'content'>;
  /** Each notification links to its own page. */
  contentOf: (notificationId: string) => string;
}

export interface PlannedReport extends Report {
  plan: Plan;
}

function draftOf(report: Report, { channel, gather }: Delivery, id: string): Draft {
  return {
    ...report.facts,
    id,
    channel,
    content: report.contentOf(id),
    gatherId: gather?.routeId,
    gatherSeconds: gather?.seconds,
  };
}

/** Bounds a statement's size: a batch of reports may each have many channels. */
async function inChunks<Row>(
  rows: IteratorObject<Row>,
  write: (chunk: Row[]) => Promise<unknown>,
): Promise<void> {
  let chunk: Row[] = [];
  for (const row of rows) {
    if (chunk.push(row) < ROWS_PER_INSERT) continue;
    await write(chunk);
    chunk = [];
  }
  if (chunk.length > 0) await write(chunk);
}

/**
 * Queues each report on the channels of its plan, and schedules its escalation. Returns, by the id
 * of their first notification, the reports that were new.
 */
export async function fanOut<One extends PlannedReport>(
  transaction: Transaction,
  outbox: Outbox,
  reports: One[],
): Promise<Map<string, One>> {
  const byId = new Map(reports.map((report) => [timeOrderedId(), report]));
  const firsts = [...byId].flatMap(([id, report]) =>
    report.plan.deliveries.slice(0, 1).map((delivery) => draftOf(report, delivery, id)),
  );
  // Only the first has the dedupe key, so it decides for all between two reports that race.
  const addedIds = new Set(await outbox.add(transaction, firsts));
  const added = new Map([...byId].filter(([id]) => addedIds.has(id)));
  const others = added.entries().flatMap(([reportId, report]) =>
    report.plan.deliveries.slice(1).map((delivery) => ({
      ...draftOf(report, delivery, timeOrderedId()),
      dedupeKey: null,
      reportId,
    })),
  );
  await inChunks(others, (drafts) => outbox.add(transaction, drafts));
  const steps = added
    .entries()
    .flatMap(([reportId, { plan }]) =>
      plan.escalation.map(({ channel, afterSeconds }) => ({ reportId, channel, afterSeconds })),
    );
  await inChunks(steps, (some) => transaction.query(SCHEDULE_ESCALATION, [JSON.stringify(some)]));
  return added;
}
