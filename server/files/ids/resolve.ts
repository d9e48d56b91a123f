import { setImmediate as nextTurn } from 'node:timers/promises';
import { Fault } from '../../core/errors/fault.ts';
import { guardId } from '../csv/formula-guard.ts';
import type { ImportRun } from '../import-run.ts';
import { KnownIds } from './known-ids.ts';
import { idKey, looseIdKey, quotedId, tidyId } from './spelling.ts';

// They are compared in memory.
const MAX_UNKNOWN_IDS = 200_000;
const IDS_PER_TURN = 2000;
const ADVICE = 'spell them alike or, if they are two, give --allow-similar-ids or allowSimilarIds';

/** An id, and what it is unique within, which is empty for an id that stands alone. */
export interface ScopedId {
  scope: string;
  id: string;
}

/** A column of ids in `staged`, and where such ids are stored. */
export interface IdColumn {
  /** As the layout names it. */
  name: string;
  /** What a message calls such an id. */
  noun: string;
  /** For a column that is not staged under its name: SQL for its text, and for an UPDATE's SET. */
  staged?: { value: string; set: (id: string) => string };
  /** SQL for what the id of a staged row is unique within. */
  scope?: string;
  /** The FROM and WHERE that find a row with this id, by an index. Both arguments are SQL. */
  rowsWith(id: string, scope: string): string;
  /** The values of `$1` and so on in `rowsWith`. */
  parameters?: unknown[];
  /** All that `rowsWith` finds in these scopes. */
  stored(scopes: string[]): Promise<ScopedId[]>;
  /** More ids that a cell may mean, and that count as new all the same. */
  expected?(): Promise<readonly string[]>;
}

/** Which new ids `resolveIds` lets in. */
export interface IdRules {
  /** Lets in new ids that look damaged but may be honest, and similar ones. */
  allowSimilarIds?: boolean;
  /** Refuses a new id that has the `looseIdKey` of another. */
  refusesSimilar?: boolean;
}

interface Spelling {
  scope: string;
  text: string;
  /** The cell with the space around it, or empty. */
  padded: string;
  isGuarded: boolean;
  line: number;
}

/** With no `id`, its rows are refused. */
type Verdict = Spelling & { id?: string; cause?: string };

/** What is known of the ids of one scope. */
class Scope {
  readonly #stored: Set<string>;
  readonly #known: KnownIds;
  /** The spelling of each new id, by its `idKey`. */
  readonly #added = new Map<string, string>();
  #firstAlike: Map<string, string> | undefined;

  constructor(stored: string[], expected: readonly string[]) {
    this.#stored = new Set(stored);
    this.#known = new KnownIds([...stored, ...expected]);
  }

  match(
    { text, padded, isGuarded }: Spelling,
    rules: IdRules,
  ): { id: string } | { problem: string } {
    if (this.#known.has(padded)) return { id: padded };
    const match = this.#known.match(text, { isGuarded, allowSimilarIds: rules.allowSimilarIds });
    if (match) return match;
    // What an export has marked as text comes back as it was, also on another server.
    const isExported = isGuarded && guardId(text) !== text;
    const id = this.#added.get(idKey(text)) ?? (isExported ? text : tidyId(text));
    this.#added.set(idKey(text), id);
    return { id };
  }

  isNew(id: string): boolean {
    return !this.#stored.has(id);
  }

  /** The stored or earlier id that a new one looks like. */
  lookalikeOf(id: string): string | undefined {
    this.#firstAlike ??= new Map([...this.#stored].reverse().map((one) => [looseIdKey(one), one]));
    const key = looseIdKey(id);
    const first = this.#firstAlike.get(key) ?? id;
    this.#firstAlike.set(key, first);
    return first === id ? undefined : first;
  }
}

/** SQL for the scope, text and padded text of a staged row. */
function spellingSql({ name, staged, scope = `''` }: IdColumn): string {
  return `${scope}, ${staged?.value ?? name}, coalesce(marks -> 'padded' ->> '${name}', '')`;
}

/** Leaves out the spellings that are exactly a stored id, as most are. */
async function findUnknown(run: ImportRun, column: IdColumn): Promise<Spelling[]> {
  // A subquery with a limit is never planned as a read of the whole table.
  const found = (id: string): string =>
    `(select true from ${column.rowsWith(`spelling.${id}`, 'spelling.scope')} limit 1)`;
  const spellings = await run.transaction.query<Spelling>(
    `select * from (
       select ${spellingSql(column)}, min(line),
              bool_and(coalesce(jsonb_exists(marks -> 'guarded', '${column.name}'), false))
       from staged group by 1, 2, 3 offset 0
     ) as spelling(scope, text, padded, line, "isGuarded")
     where text is not null and (${found('text')} is null or (padded <> '' and ${found('padded')}))
     order by line limit ${MAX_UNKNOWN_IDS + 1}`,
    column.parameters,
  );
  if (spellings.length <= MAX_UNKNOWN_IDS) return spellings;
  throw new Fault(
    'LIMIT_EXCEEDED',
    `This import may have ${MAX_UNKNOWN_IDS} new ids in a column: split the file.`,
  );
}

async function apply(run: ImportRun, column: IdColumn, verdicts: Verdict[]): Promise<void> {
  if (verdicts.length === 0) return;
  const { transaction } = run;
  await transaction.query(
    `create temporary table id_verdict (scope text, text text, padded text, line int, id text, cause text)`,
  );
  await transaction.query(
    'insert into id_verdict select * from json_populate_recordset(null::id_verdict, $1::text::json)',
    [JSON.stringify(verdicts)],
  );
  await transaction.query('analyze id_verdict');
  await run.refuse('invalid', 'select line, cause from id_verdict where cause is not null');
  const matches = `(${spellingSql(column)}) = (verdict.scope, verdict.text, verdict.padded)`;
  // Later checks would only report what follows from a refused id.
  await transaction.query(
    `delete from staged using id_verdict as verdict where ${matches} and verdict.id is null`,
  );
  await transaction.query(
    `update staged set ${column.staged?.set('verdict.id') ?? `${column.name} = verdict.id`}
     from id_verdict as verdict where ${matches}`,
  );
  await transaction.query('drop table id_verdict');
  await transaction.query('analyze staged');
}

/**
 * Rewrites a column of `staged` to the stored ids that it means. It refuses a damaged or ambiguous
 * id at its first line, and removes its rows. It gives the ids that are new, in the file's order.
 */
export async function resolveIds(
  run: ImportRun,
  column: IdColumn,
  rules: IdRules,
): Promise<ScopedId[]> {
  const spellings = await findUnknown(run, column);
  if (spellings.length === 0) return [];
  const byScope = Map.groupBy(spellings, ({ scope }) => scope);
  const stored = Map.groupBy(await column.stored([...byScope.keys()]), ({ scope }) => scope);
  const expected = (await column.expected?.()) ?? [];
  const verdicts: Verdict[] = [];
  const added: ScopedId[] = [];
  let done = 0;
  for (const [name, own] of byScope) {
    const scope = new Scope(stored.get(name)?.map(({ id }) => id) ?? [], expected);
    const seen = new Set<string>();
    for (const spelling of own) {
      if (++done % IDS_PER_TURN === 0) await nextTurn();
      const match = scope.match(spelling, rules);
      if ('problem' in match) {
        verdicts.push({
          ...spelling,
          cause: `${column.name} ${quotedId(spelling.text)} ${match.problem}`,
        });
        continue;
      }
      const { id } = match;
      const isFirstUse = scope.isNew(id) && !seen.has(id);
      const other =
        isFirstUse && rules.refusesSimilar && !rules.allowSimilarIds && scope.lookalikeOf(id);
      seen.add(id);
      if (isFirstUse) added.push({ scope: name, id });
      const cause = other
        ? `${column.noun} ${quotedId(id)} is new, and looks like ${quotedId(other)}: ${ADVICE}`
        : undefined;
      if (cause || id !== spelling.text) verdicts.push({ ...spelling, id, cause });
    }
  }
  await apply(run, column, verdicts);
  return added;
}
