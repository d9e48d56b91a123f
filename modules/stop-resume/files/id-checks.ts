// A damaged tenant would hide a card from its customer, and a damaged reference misdirect its switches.
import {
  type IdColumn,
  type ImportRun,
  KnownIds,
  quotedId,
  resolveIds,
  type ScopedId,
  tidyId,
} from '../../../server/index.ts';
import { hasTooManyZeros } from '../common/rounding.ts';

const PAGE_ROWS = 2000;

/** It jumps through the index, where DISTINCT would read every card. */
const TENANTS = `
  with recursive jumps(id) as (
    select min(tenant_id) from stop_resume_card where tenant_id is not null
    union all select (select min(tenant_id) from stop_resume_card where tenant_id > jumps.id)
    from jumps where id is not null
  )
  select '' as scope, id from jumps where id is not null`;

function term(name: string): Required<IdColumn>['staged'] {
  return {
    value: `terms ->> '${name}'`,
    set: (id) => `terms = terms || jsonb_build_object('${name}', ${id})`,
  };
}

export async function resolveTenants(run: ImportRun, allowSimilarIds: boolean): Promise<void> {
  const column: IdColumn = {
    name: 'tenant',
    noun: 'tenant',
    staged: term('tenant_id'),
    rowsWith: (id) => `stop_resume_card where tenant_id = ${id}`,
    stored: () => run.transaction.query<ScopedId>(TENANTS),
  };
  const added = await resolveIds(run, column, { allowSimilarIds, refusesSimilar: true });
  run.listNew(
    'tenants',
    added.map(({ id }) => ({ tenantId: id })),
  );
}

/** `findPools` refuses the names that are left unknown. */
export async function resolvePools(run: ImportRun): Promise<void> {
  const column: IdColumn = {
    name: 'pool',
    noun: 'pool',
    staged: term('pool'),
    rowsWith: (name) => `stop_resume_pool where name = ${name}`,
    stored: () =>
      run.transaction.query<ScopedId>(`select '' as scope, name as id from stop_resume_pool`),
  };
  await resolveIds(run, column, { allowSimilarIds: true });
}

interface Reference {
  line: number;
  text: string;
  stored: string | null;
  isGuarded: boolean;
}

/** `isZeros`: it only ends as a rounded number does. */
type Verdict = { line: number; id?: string; cause?: string; isZeros?: boolean };

function judge({ line, text, stored, isGuarded }: Reference, allowSimilarIds: boolean): Verdict[] {
  const known = new KnownIds(stored === null ? [] : [stored]);
  const match = known.match(text, { isGuarded, allowSimilarIds }) ?? { id: tidyId(text) };
  if ('id' in match) return match.id === text ? [] : [{ line, id: match.id }];
  const cause = `carrier_reference ${quotedId(text)} ${match.problem}`;
  return [{ line, cause, isZeros: match.looks === 'rounded' }];
}

/** Each is compared with the card's own. A file may have a million, so they are read in pages. */
export async function resolveReferences(run: ImportRun, allowSimilarIds: boolean): Promise<void> {
  const { transaction } = run;
  const { value, set } = term('carrier_reference');
  await run.derive(
    'other_references',
    `select line, ${value} as text, card.carrier_reference as stored,
       coalesce(jsonb_exists(marks -> 'guarded', 'carrier_reference'), false) as "isGuarded"
     from staged left join stop_resume_card as card using (iccid)
     where ${value} <> coalesce(card.carrier_reference, '')`,
    'line',
  );
  await transaction.query(
    'create temporary table reference_verdict (line int, id text, cause text, "isZeros" boolean)',
  );
  const total = await run.count('other_references');
  for (let done = 0; done < total; done += PAGE_ROWS) {
    await run.advance({ step: 'checking', done, total });
    const page = await transaction.query<Reference>(
      'select * from other_references where position > $1 and position <= $2',
      [done, done + PAGE_ROWS],
    );
    await transaction.query(
      'insert into reference_verdict select * from json_populate_recordset(null::reference_verdict, $1::text::json)',
      [JSON.stringify(page.flatMap((reference) => judge(reference, allowSimilarIds)))],
    );
  }
  await transaction.query('analyze reference_verdict');
  // Among many true references, some end in zeros.
  const areRounded = hasTooManyZeros(await run.count('reference_verdict where "isZeros"'), total);
  await run.refuse(
    'invalid',
    `select line, cause from reference_verdict where cause is not null and (${areRounded} or not "isZeros")`,
  );
  await transaction.query(
    `update staged set ${set('verdict.id')} from reference_verdict as verdict
     where verdict.line = staged.line and verdict.id is not null`,
  );
}
