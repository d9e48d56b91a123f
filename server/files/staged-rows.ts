import { type CopyValue, copyInto, copyLine, valuesOfLine } from '../database/copy.ts';
import type { ImportRun } from './import-run.ts';
import type { Stage } from './stage.ts';

const CHUNK_ROWS = 2000;

/** A place in a chunk's lines. A name that has both strings and other values has two. */
interface Field {
  name: string;
  /** False: its values are written as JSON. */
  isText: boolean;
}

/** A chunk's first line, as JSON. Its others are rows, as COPY takes them. */
interface Heading {
  fields: Field[];
  /** The rows of this chunk and all before it. */
  done: number;
}

interface Column {
  name: string;
  takesText: boolean;
  takesJson: boolean;
}

const COLUMNS = `
  select attname as name, typoutput::text not in ('json_out', 'jsonb_out') as "takesText",
         typcategory not in ('A', 'C') as "takesJson"
  from pg_attribute join pg_type on pg_type.oid = atttypid
  where attrelid = 'staged'::regclass and attnum > 0`;

/** Whether COPY would give each column the value that JSON gives it. */
function canCopy(fields: Field[], columns: Column[]): boolean {
  const filled = columns.filter((column) =>
    fields.some(
      ({ name, isText }) => name === column.name && (isText ? column.takesText : column.takesJson),
    ),
  );
  return filled.length === fields.length;
}

function asJson(fields: Field[], lines: string): string {
  const objectOf = (line: string): object => {
    const values = valuesOfLine(line);
    const entries = fields.flatMap(({ name, isText }, at) => {
      const value = values[at];
      return value == null ? [] : [[name, isText ? value : JSON.parse(value)]];
    });
    return Object.fromEntries(entries);
  };
  return JSON.stringify(lines.split('\n').slice(0, -1).map(objectOf));
}

/** Takes the rows of a file through its stage into the table `staged`, whose columns may be known only then. */
export class StagedRows {
  readonly #stage: Stage;
  readonly #fields: Field[] = [];
  readonly #places = { text: new Map<string, number>(), json: new Map<string, number>() };
  /** Chunks that are complete, and not yet stored. */
  readonly #chunks: string[] = [];
  readonly #lines: string[] = [];
  #count = 0;
  #storing: Promise<void> = Promise.resolve();

  constructor(stage: Stage) {
    this.#stage = stage;
  }

  /** Whether it is time to `store`. */
  get isFull(): boolean {
    return this.#chunks.length > 0;
  }

  /** A row has the fields of both. */
  add(own: object, read: object): void {
    const values: CopyValue[] = [];
    this.#place(own, values);
    this.#place(read, values);
    values.length = this.#fields.length;
    this.#count++;
    if (this.#lines.push(copyLine(values)) === CHUNK_ROWS) this.endChunk();
  }

  endChunk(): void {
    if (this.#lines.length === 0) return;
    const heading: Heading = { fields: this.#fields, done: this.#count };
    this.#chunks.push(`${JSON.stringify(heading)}\n${this.#lines.splice(0).join('')}`);
  }

  /** Does not wait for the last chunk, so that the next is read meanwhile. */
  async store(): Promise<void> {
    for (const chunk of this.#chunks.splice(0)) {
      await this.stored();
      this.#storing = this.#stage.add(chunk);
      // `stored` reports its failure.
      this.#storing.catch(() => {});
    }
  }

  stored(): Promise<void> {
    return this.#storing;
  }

  /** `definitions` is SQL for the table's columns. */
  async fillTable(run: ImportRun, definitions: string): Promise<void> {
    const { transaction } = run;
    await transaction.query(`create temporary table staged (${definitions})`);
    const columns = await transaction.query<Column>(COLUMNS);
    for await (const chunk of this.#stage.chunks(transaction)) {
      const start = chunk.indexOf('\n') + 1;
      const { fields, done } = JSON.parse(chunk.slice(0, start)) as Heading;
      if (canCopy(fields, columns)) {
        const names = fields.map(({ name }) => `"${name}"`);
        await copyInto(transaction.em, `staged (${names.join()})`, chunk.slice(start));
      } else {
        await transaction.query(
          'insert into staged select * from json_populate_recordset(null::staged, $1::text::json)',
          [asJson(fields, chunk.slice(start))],
        );
      }
      await run.advance({ step: 'checking', done, total: this.#count });
    }
    await transaction.query('analyze staged');
  }

  #place(row: object, values: CopyValue[]): void {
    for (const name in row) {
      const given = (row as Record<string, CopyValue | { toJSON?(): CopyValue }>)[name];
      const value = typeof given === 'object' && given?.toJSON ? given.toJSON() : given;
      if (value == null) continue;
      const at = this.#placeOf(name, typeof value === 'string');
      values[at] = typeof value === 'object' ? JSON.stringify(value) : value;
    }
  }

  #placeOf(name: string, isText: boolean): number {
    const places = isText ? this.#places.text : this.#places.json;
    const known = places.get(name);
    if (known !== undefined) return known;
    // All lines of a chunk have the same fields.
    this.endChunk();
    places.set(name, this.#fields.length);
    return this.#fields.push({ name, isText }) - 1;
  }
}
