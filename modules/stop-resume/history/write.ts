import type { Transaction } from '../../../server/index.ts';
import type { Card } from '../entities.ts';
import type { StopReason } from '../reasons/reason.ts';
import { reasonsOf } from '../reasons/rules.ts';
import { type Cause, DOUBT_CAUSES } from './cause.ts';

/** What the history needs to know of a change, besides the card as it now is. */
export interface Transition {
  cause: Cause;
  /** With `stopReasons` wherever these may have changed. */
  before: Pick<Card, 'state'> & Partial<Pick<Card, 'stopReasons'>>;
}

type Changed = Transition &
  Pick<Card, 'id' | 'tenantId' | 'state' | 'usedBytes'> &
  Partial<Pick<Card, 'carrierState' | 'stopReasons'>> & { changed: string[] };

/** A reason stays the same one when it gains its stop, or a later end. */
function missingFrom(others: StopReason[], reasons: StopReason[]): StopReason[] | null {
  const missing = reasons.filter(
    ({ kind, origin, at }) =>
      !others.some((other) => other.kind === kind && other.origin === origin && other.at === at),
  );
  return missing.length > 0 ? missing : null;
}

function entriesOf(change: Changed): object[] {
  const { id, tenantId, state, carrierState, usedBytes, cause, before, changed } = change;
  // As the API shows them: one that an earlier customer set must not pass for this one's.
  const shown = (stopReasons: StopReason[] = []): StopReason[] =>
    reasonsOf({ tenantId, stopReasons });
  const reasonsBefore = shown(before.stopReasons ?? change.stopReasons);
  const reasons = shown(change.stopReasons ?? before.stopReasons);
  const set = missingFrom(reasonsBefore, reasons);
  const lifted = missingFrom(reasons, reasonsBefore);
  if (!set && !lifted && !changed.includes('STATE') && !DOUBT_CAUSES.has(cause.kind)) return [];
  const card = { id, tenantId, state, carrierState, usedBytes };
  return [{ ...cause, ...card, stateBefore: before.state, set, lifted }];
}

/** One statement for any number of locked cards. Only `publishCardChanges` calls it. */
export async function writeHistory(transaction: Transaction, changes: Changed[]): Promise<void> {
  const entries = changes.flatMap(entriesOf);
  if (entries.length === 0) return;
  // The cycle's total is read from the card's row. It is 0 once that cycle is over.
  await transaction.em.flush();
  await transaction.query(
    `insert into stop_resume_history
       (card_id, tenant_id, cause, actor, origin, source, switch_request_id, state_before, state,
        carrier_state, reasons_set, reasons_lifted, used_bytes, cycle_bytes)
     select entry.*,
       (select case when cycle_ends_at <= now() then 0 else cycle_bytes end
        from stop_resume_card where id = entry.id and used_bytes is not null)
     from json_to_recordset($1::text::json) as entry(id uuid, "tenantId" text, kind text, actor text,
       origin text, source text, "switchRequestId" uuid, "stateBefore" text, state text,
       "carrierState" text, "set" jsonb, lifted jsonb, "usedBytes" float8)`,
    [JSON.stringify(entries)],
  );
}
