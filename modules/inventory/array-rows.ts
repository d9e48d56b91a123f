// Rows as one array parameter for each column. PostgreSQL reads these several times as fast as JSON,
// where it parses every name again in every row.

type Value = string | number | boolean | null | undefined;
type Row<Column extends string> = Partial<Record<Column, Value>>;

const NEEDS_ESCAPE = /["\\]/;

function element(value: Value): string {
  if (typeof value !== 'string') return value == null ? 'NULL' : String(value);
  return `"${NEEDS_ESCAPE.test(value) ? value.replaceAll(/["\\]/g, '\\$&') : value}"`;
}

/** The text of an SQL array. The driver's own takes two replacements for each element. */
export function arrayOf(values: Value[]): string {
  return `{${values.map(element).join(',')}}`;
}

export interface ArrayRows<Column extends string> {
  /** A subquery with these columns, and `place`, which counts the rows from 1. They keep their order. */
  sql: string;
  /** The number of the first parameter that is left for the rest of the statement. */
  next: number;
  parameters(rows: Row<Column>[]): string[];
}

/** `types` has the SQL type of each property. A column with one value in all rows is sent once. */
export function arrayRows<Column extends string>(
  types: Record<Column, string>,
  first = 1,
): ArrayRows<Column> {
  const names = Object.keys(types) as Column[];
  const columns = names.map((name, index) => ({
    name: `"${name}"`,
    array: `($${first + 1 + index}::${types[name]}[])`,
  }));
  const unnested = columns.map(({ name, array }) => `unnest${array} as ${name}`);
  const filled = columns.map(
    ({ name, array }) =>
      `case cardinality${array} when 1 then ${array}[1] else ${name} end as ${name}`,
  );
  const column = (rows: Row<Column>[], name: Column): string => {
    const value = rows[0]?.[name];
    const isConstant = rows.length > 0 && rows.every((row) => row[name] === value);
    return arrayOf(isConstant ? [value] : rows.map((row) => row[name]));
  };
  return {
    sql: `(select place, ${filled.join(', ')}
      from (select generate_series(1, $${first}::int) as place, ${unnested.join(', ')}) as sent)`,
    next: first + 1 + names.length,
    parameters: (rows) => [String(rows.length), ...names.map((name) => column(rows, name))],
  };
}
