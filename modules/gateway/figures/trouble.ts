import { type EntityManager, query } from '../../../server/index.ts';
import { WOULD_LIMIT } from './results.ts';
import { type StatsQuery, spanOf } from './stats.ts';

export type Trouble = 'LIMITED' | 'FAILING';

// A row with a duration counts calls, and one without counts decisions.
const SIGNS: Record<Trouble, string> = {
  LIMITED: `bool_or(result in ('LIMITED', 'UPSTREAM_THROTTLED', '${WOULD_LIMIT.join("', '")}'))`,
  FAILING: `2 * sum(count) filter (
      where result in ('ACCOUNT_CONFIGURATION', 'NETWORK', 'TIMEOUT', 'UPSTREAM_FAULT')
    ) > sum(count) filter (where up_to_ms > 0)`,
};

/** The ids of the carriers whose figures show this trouble. */
export async function carriersIn(
  em: EntityManager,
  trouble: Trouble,
  wanted: StatsQuery,
): Promise<string[]> {
  const { fromMs, toMs } = spanOf(wanted);
  const rows = await query<{ id: string }>(
    em,
    `select carrier_id as id from gateway_minute
     where minute >= to_timestamp($1::float8) and minute < to_timestamp($2::float8)
       and ($3::text is null or operation = $3)
     group by carrier_id having ${SIGNS[trouble]}`,
    [fromMs / 1000, toMs / 1000, wanted.operation ?? null],
  );
  return rows.map(({ id }) => id);
}
