import type { Migration } from '../../server/index.ts';

interface Stored {
  id: string;
  keyword: string;
  kind: string;
  operations: string[];
  enabled: boolean;
}

const DONE = 'ALREADY_IN_TARGET_STATE';
const SEED = 'SIM卡已停机请勿重新操作';
const STOPPED = /已经?(?:停机|停用|暂停)|already(?:stopped|suspended|deactivated|inactive)/;
const ACTIVE = /已经?(?:激活|复机|开机)|already(?:activ(?:e|ated)|resumed)/;

/** The operation for which the keyword plainly means "done", if there is one. */
function directionOf({ keyword, kind }: Stored): string | undefined {
  // A pattern with a choice or an optional part may match much else.
  if (kind === 'CODE' || (kind === 'REGEX' && /[|?*{[]/.test(keyword))) return undefined;
  const text = keyword.normalize('NFKC').replaceAll(/[\s_]/g, '').toLowerCase();
  if (STOPPED.test(text) === ACTIVE.test(text)) return undefined;
  return STOPPED.test(text) ? 'STOP_CARD' : 'START_CARD';
}

function changeOf(rule: Stored): [operations: string[], enabled: boolean, change: string] | null {
  const { operations, enabled } = rule;
  const direction = directionOf(rule);
  const covers = (name: string): boolean => operations.length === 0 || operations.includes(name);
  const isBoth = covers('STOP_CARD') && covers('START_CARD');
  if (isBoth && direction) return [[direction], enabled, 'MENDED'];
  const isBackwards = direction && covers(direction === 'STOP_CARD' ? 'START_CARD' : 'STOP_CARD');
  return enabled && (isBoth || isBackwards) ? [operations, false, 'SWITCHED_OFF'] : null;
}

export const directionsAndStatuses: Migration = {
  name: '0003-directions-and-statuses',
  async up({ query }) {
    await query(`alter table error_classification_unmatched
      add column http_status integer,
      add column fallback text,
      add column had_rule boolean not null default false`);
    await query('alter table error_classification_rule add column upgrade_change text');
    const rules = await query<Stored>(
      `select id::text, keyword, match_kind as kind, operations, enabled
       from error_classification_rule where category = '${DONE}'`,
    );
    for (const rule of rules) {
      const change = changeOf(rule);
      if (!change) continue;
      const [operations, enabled, upgradeChange] = change;
      await query(
        `update error_classification_rule
         set operations = $2::text::jsonb, enabled = $3, upgrade_change = $4
         where id = $1::text::bigint`,
        [rule.id, JSON.stringify(operations), enabled, upgradeChange],
      );
    }
    await query(
      `insert into error_classification_rule
        (keyword, match_kind, category, operations, priority, enabled)
       select '${SEED}', 'CONTAINS', '${DONE}', '["STOP_CARD"]', 1170, true
       where not exists (
         select from error_classification_rule where keyword = '${SEED}' and carrier_id is null)`,
    );
  },
  // Mended rules stay mended: the older release runs them as they are.
  down: [
    `delete from error_classification_rule
      where (keyword, category, operations::text, priority, enabled)
        = ('${SEED}', '${DONE}', '["STOP_CARD"]', 1170, true)
      and carrier_id is null`,
    'alter table error_classification_rule drop column upgrade_change',
    'delete from error_classification_unmatched where had_rule',
    `alter table error_classification_unmatched
      drop column http_status, drop column fallback, drop column had_rule`,
  ],
};
