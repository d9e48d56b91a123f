import { query } from '../../database/query.ts';
import type { TimelineEntry, TimelinePart, TimelineReading, TimelineReference } from './source.ts';

// With `=` the planner could read the whole trail backwards. Only the targets' index has this order.
const EVENTS = `
  select wanted.place, event.* from json_to_recordset($1::text::json)
    as wanted(place integer, target text, tenant text, after jsonb)
  cross join lateral (
    select id::text as serial, action, actor, target, tenant_id as "tenantId", created_at as at,
           case when jsonb_typeof(after -> 'note') = 'string' then after ->> 'note' end as note
    from platform_audit_event
    where target between wanted.target and wanted.target
      and (wanted.tenant is null or tenant_id = wanted.tenant)
      and ($2::text[] is null or tenant_id = any($2::text[]))
      and (wanted.after is null or after @> wanted.after)
    order by target desc, id desc limit $3
  ) as event limit $3`;

interface Row {
  place: number;
  serial: string;
  action: string;
  actor: string;
  target: string;
  tenantId: string | null;
  at: string;
  note: string | null;
}

/** The audit rows about these things, as `auditEvents` would show them. */
export async function auditPart(
  references: TimelineReference[],
  { em, tenantIds, limit }: TimelineReading,
): Promise<TimelinePart> {
  const wanted = references.map(({ id, tenantId, audit }, place) => ({
    place,
    ...(audit ?? { target: id, tenant: tenantId }),
  }));
  const rows = await query<Row>(em, EVENTS, [JSON.stringify(wanted), tenantIds, limit + 1]);
  const entries = rows.slice(0, limit).map(
    ({ place, serial, action, actor, target, tenantId, at, note }): TimelineEntry => ({
      key: `audit ${serial.padStart(19, '0')}`,
      at: new Date(at),
      kind: 'INTERVENTION',
      summary: `An audited change was made: ${action}.`,
      detail: note,
      action,
      actor,
      tenantId,
      subject: references[place] as TimelineReference,
      links: [{ kind: 'audit-trail', id: target, tenantId }],
    }),
  );
  return { entries, isCut: rows.length > limit };
}
