import { createHash, hash } from 'node:crypto';
import type { RequestContext } from '../api/request-context.ts';
import { Fault } from '../core/errors/fault.ts';
import { ConflictError } from '../core/errors/user-errors.ts';
import { isStorable } from '../core/input-rules.ts';
import type { Transaction } from '../database/transaction.ts';
import { refuseUnreadable } from './csv/cell-kinds.ts';
import type { DateOrder } from './csv/date-spellings.ts';
import { FileDates } from './csv/file-dates.ts';
import { FileError, quoted } from './csv/file-error.ts';
import { textColumns } from './csv/ids.ts';
import type { Layout } from './csv/layout.ts';
import { type Listeners, type Row, readBatches } from './csv/rows.ts';
import { FinishedImport, type ImportSummary } from './entities.ts';
import { type ImportProgress, ImportRun } from './import-run.ts';
import { Problems } from './problems.ts';
import type { Stage } from './stage.ts';
import { StagedRows } from './staged-rows.ts';
import { UnreadParts } from './unread-parts.ts';
import { WaitingRows } from './waiting-rows.ts';

/** For the large values that an import writes, such as events, where the server was built with it. */
const QUICK_COMPRESSION = `select set_config(name, 'lz4', true) from pg_settings
  where name = 'default_toast_compression' and 'lz4' = any(enumvals)`;

/** How one file is read and applied. It is made afresh for each. */
export interface Importer<Column extends string> {
  /** What changes the meaning of the rows, such as a mode. Part of what an `importId` stands for. */
  variant?: string;
  /** Set by `comparisonRoute`. */
  onlyCompares?: boolean;
  /** What to say to a file without rows. With null, such a file is valid. */
  refusalIfEmpty?: string | null;
  layout: Layout<Column>;
  /** The SQL columns of `staged`, which `read` fills by name. It also has `line` and `marks`. */
  stagedColumns: string;
  /** Is told, before their rows, which columns a header has. */
  onHeader?(columns: Column[]): void;
  /** Throws `FileError` for a bad row. */
  read(row: Row<Column>): object;
  /** Refuses what it must, and counts what `write` would do. It changes nothing. */
  check(run: ImportRun): Promise<Record<string, number>>;
  /** After `check`, in a route's dry run: what would change, as JSON of a bounded size. */
  preview?(run: ImportRun): Promise<object>;
  /** What `check` did not lock may have changed, so it may still refuse. */
  write(run: ImportRun): Promise<void>;
}

/** What an import did, or in a dry run would do. */
export interface ImportResult extends ImportSummary {
  dryRun: boolean;
  /** It was imported before under this `importId`, and nothing changed. */
  duplicated: boolean;
  /** What the importer's `preview` gave. */
  preview?: object;
}

export interface ImportRequest {
  /** The kind of file, within which an `importId` is unique. */
  name: string;
  importId: string | undefined;
  dryRun: boolean;
  withPreview?: boolean;
  /** Without it, the file's own dates must settle the order. */
  dateOrder?: DateOrder | null | undefined;
  maxRows: number;
  stage: Stage;
}

/** How the cells were written, for `resolveIds`. It is no part of what an `importId` stands for. */
function marksOf(row: Row<string>): object | undefined {
  const [guarded, padded] = [textColumns(row), row.padded];
  if (!guarded && !padded) return undefined;
  // A column that is not read may have text that the database refuses.
  const storable = padded && Object.entries(padded).filter(([, text]) => isStorable(text));
  return { guarded, padded: storable && Object.fromEntries(storable) };
}

/** One import: first `read`, outside any transaction, and then `apply`. */
export class Import<Column extends string> {
  readonly #importer: Importer<Column>;
  readonly #terms: ImportRequest;
  readonly #problems: Problems;
  readonly #staged: StagedRows;
  readonly #warnings: string[] = [];
  #rows = 0;
  #digest = '';
  #lastProblem = '';

  constructor(importer: Importer<Column>, terms: ImportRequest) {
    this.#importer = importer;
    this.#terms = terms;
    this.#problems = new Problems(importer.onlyCompares);
    this.#staged = new StagedRows(terms.stage);
  }

  /** Adds to the result's warnings. */
  warn(warning: string): void {
    this.#warnings.push(warning);
  }

  async read(text: AsyncIterable<string>): Promise<void> {
    try {
      await this.#stageRows(text);
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      this.#problems.add('invalid', [error]);
      this.#problems.throwIfAny();
    } finally {
      // Also after a failure, so that no chunk arrives once the stage has been cleared.
      await this.#staged.stored();
    }
  }

  async apply(
    request: RequestContext,
    onProgress?: (progress: ImportProgress) => void,
  ): Promise<ImportResult> {
    const { name, importId } = this.#terms;
    const problems = this.#problems;
    // The good rows of a bad file are checked too, so that one answer names all that is wrong.
    const dryRun = this.#terms.dryRun || problems.count > 0;
    const scope = importId && hash('sha256', JSON.stringify([request.caller.id, name, importId]));
    return request.longTransaction(async (transaction) => {
      const first = scope && problems.count === 0 && (await this.#claim(transaction, scope));
      if (first) return { ...first, dryRun, duplicated: true };
      const run = new ImportRun(transaction, request, { dryRun, problems, onProgress });
      await this.#fillStaged(run);
      const counts = await this.#importer.check(run);
      problems.throwIfAny();
      const preview = this.#terms.withPreview ? await this.#importer.preview?.(run) : undefined;
      if (!dryRun) await this.#importer.write(run);
      problems.throwIfAny();
      await transaction.query('discard temporary');
      const summary = {
        rows: this.#rows,
        counts,
        ...(run.newIds && { newIds: run.newIds }),
        warnings: [...this.#warnings, ...run.warnings],
      };
      if (scope && !dryRun)
        await transaction.em.nativeUpdate(FinishedImport, { scope }, { summary });
      return { ...summary, dryRun, duplicated: false, ...(preview && { preview }) };
    });
  }

  async #stageRows(text: AsyncIterable<string>): Promise<void> {
    const { stage, dateOrder, importId } = this.#terms;
    const digest = createHash('sha256').update(this.#importer.variant ?? '');
    const dates = new FileDates(dateOrder ?? undefined);
    const waiting = new WaitingRows<Column>(dates, stage);
    const unread = new UnreadParts();
    const staged = this.#staged;
    const take = (row: Row<Column>): void => {
      row.dates = dates;
      const fields = this.#fieldsOf(row);
      if (fields === undefined) return;
      if (importId) digest.update(JSON.stringify(fields));
      staged.add({ line: row.line, marks: marksOf(row) }, fields);
    };
    const release = async (): Promise<void> => {
      for await (const row of waiting.release()) {
        take(row);
        if (staged.isFull) await staged.store();
      }
    };
    const listeners: Listeners<Column> = {
      onHeader: ({ ignored, positions }) => {
        unread.addColumns(ignored);
        this.#importer.onHeader?.(positions.flatMap(([column, at]) => (at < 0 ? [] : [column])));
      },
      onTotalsRow: (line, label) => unread.addTotalsRow(line, label),
      onBadRow: (error) => {
        this.#countRow();
        this.#problems.add('invalid', [error]);
      },
    };
    for await (const rows of readBatches(text, this.#importer.layout, listeners, dates)) {
      // Most rows await nothing, which would cost as much as reading them.
      for (const row of rows) {
        this.#countRow(row);
        if (waiting.mustWait(row)) await waiting.add(row);
        else take(row);
        if (staged.isFull) await staged.store();
        if (waiting.areDue) await release();
      }
    }
    await release();
    const { refusalIfEmpty = 'The file has no row below its header.' } = this.#importer;
    if (this.#rows === 0 && refusalIfEmpty) throw new FileError(refusalIfEmpty);
    const mixedOrders = dates.confirm();
    this.#warnings.push(...unread.warnings, ...(mixedOrders ? [mixedOrders] : []));
    staged.endChunk();
    await staged.store();
    this.#digest = digest.digest('hex');
  }

  /** Undefined for a bad row, which is noted as a problem. */
  #fieldsOf(row: Row<Column>): object | undefined {
    try {
      refuseUnreadable(row);
      return this.#importer.read(row);
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      if (row.heading && error.column === this.#importer.layout.wide?.value) {
        const column = quoted(row.heading);
        error.message = error.message.replace(/^Line \d+/, (line) => `${line}, column ${column}`);
      }
      // In a wide file, a bad id is met again under each date of its line.
      if (!row.heading || error.message !== this.#lastProblem) {
        this.#problems.add('invalid', [error]);
      }
      this.#lastProblem = error.message;
      return undefined;
    }
  }

  #countRow(row?: Row<Column>): void {
    const { maxRows } = this.#terms;
    if (++this.#rows <= maxRows) return;
    const unit = row?.heading ? 'filled cells under its dates' : 'rows';
    throw new Fault('LIMIT_EXCEEDED', `This import may have ${maxRows} ${unit}: split the file.`);
  }

  /** Takes the id, unless this is a dry run. If it was taken before, gives that import's summary. */
  async #claim(transaction: Transaction, scope: string): Promise<ImportSummary | undefined> {
    if (!this.#terms.dryRun) {
      await transaction.query(
        'insert into platform_import (scope, digest) values ($1, $2) on conflict do nothing',
        [scope, this.#digest],
      );
    }
    const first = await transaction.em.findOne(
      FinishedImport,
      { scope },
      { disableIdentityMap: true },
    );
    if (!first || first.digest === this.#digest) return first?.summary ?? undefined;
    throw new ConflictError(
      'This importId was used for other rows or another mode: choose a new one.',
    );
  }

  async #fillStaged(run: ImportRun): Promise<void> {
    await run.transaction.query(`set local statement_timeout = '10min'`);
    await run.transaction.query(QUICK_COMPRESSION);
    await this.#staged.fillTable(run, `line int, marks jsonb, ${this.#importer.stagedColumns}`);
  }
}
