// Large tables for timelines: 20,000 copies of a row of each, which the earlier tests have left.
import type { Deployment } from '../support/deployment.ts';

const id = (kind: string, number = 'i') => `md5('${kind}' || ${number})::uuid`;
const TENANT = `'many-' || i % 5`;
const TIME = `now() - i * interval '1 second'`;
// Four rows to a card.
const CARD = { card_id: id('card', 'i / 4 * 4'), tenant_id: `'many-' || i / 4 * 4 % 5` };

const COPIES: Record<string, Record<string, string>> = {
  inventory_hold_round: {
    hotel_id: TENANT,
    key: `'key-' || i`,
    round: '0',
    hold_id: id('hold'),
    pending_from: 'null',
  },
  inventory_entry: {
    id: '1000000 + i',
    op_id: `'deduct-key-' || i || '-0'`,
    op_scope: TENANT,
    hotel_id: TENANT,
    kind: `'DEDUCT'`,
    hold_id: id('hold'),
  },
  stop_resume_card: {
    id: id('card'),
    iccid: `'8986' || lpad(i::text, 16, '0')`,
    tenant_id: TENANT,
  },
  stop_resume_request: {
    ...CARD,
    id: id('request'),
    rank: '1000000 + i',
    request_id: `'request-' || i`,
    state: `'SUCCEEDED'`,
    bulk_id: 'null',
  },
  stop_resume_record: { ...CARD, id: id('record'), switch_request_id: id('request') },
  stop_resume_history: { ...CARD, id: '1000000 + i', switch_request_id: id('request') },
  stop_resume_bulk: { id: id('bulk'), request_id: `'bulk-' || i` },
  stop_resume_report: { report_id: `'report-' || i`, record_id: id('record') },
  ticketing_order: { id: id('order'), request_id: `'order-' || i` },
  payments_payment: { id: id('payment'), reference: id('order') },
  payments_refund: { id: id('refund'), payment_id: id('payment') },
  notifications_notification: {
    id: id('notification'),
    tenant_id: TENANT,
    origin: `'FAILURE'`,
    dedupe_key: 'null',
    due_at: 'null',
    lease_expires_at: 'null',
    execution_identity: `'execution-' || i`,
    record_id: `case i % 4 when 0 then ${id('request')}::text when 1 then ${id('order')}::text else 'key-' || i end`,
  },
  notifications_attempt: { notification_id: id('notification') },
  notifications_acknowledgement: { report_id: id('notification') },
  // One target has most of the trail.
  platform_audit_event: {
    id: '1000000 + i',
    tenant_id: TENANT,
    target: `case when i < 99 then ${id('notification')}::text else 'busy' end`,
  },
  'pgboss.job': {
    id: id('job'),
    name: `'ticketing.close'`,
    state: `'completed'`,
    singleton_on: 'null',
  },
};

/** Gives ids of every kind, each of which two modules tell of. */
export async function fillTables(on: Deployment): Promise<string[]> {
  for (const [table, columns] of Object.entries(COPIES)) {
    const values = Object.entries({ ...columns, created_at: TIME }).flatMap(([name, value]) => [
      `'${name}'`,
      value,
    ]);
    await on.sql(
      `insert into ${table} select copy.* from (select * from ${table} limit 1) as model,
       generate_series(1, 20000) as i, jsonb_populate_record(null::${table}, to_jsonb(model) || jsonb_build_object(${values.join()})) as copy`,
    );
  }
  await on.sql('analyze');
  const uuids = [id('hold', '3'), id('record', '8'), id('refund', '13'), id('notification', '3')];
  const [row] = await on.sql(`select array[${uuids.join()}]::text[] as ids`);
  const names = ['key-3', 'deduct-key-3-0', 'request-8', 'report-8', 'order-13', 'execution-3'];
  return [...names, '89860000000000000008', ...row.ids];
}
