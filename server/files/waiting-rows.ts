import { setImmediate as nextTurn } from 'node:timers/promises';
import type { FileDates } from './csv/file-dates.ts';
import type { Row } from './csv/rows.ts';
import type { Stage } from './stage.ts';

const CHUNK_LENGTH = 256 * 1024;
const ROWS_IN_A_TURN = 200;

/**
 * Holds back the rows from the first date such as 03/04/2031 on, until another settles its order or
 * the file ends. They wait in the stage, unread, so an importer still gets each row once and in order.
 */
export class WaitingRows<Column extends string> {
  readonly #dates: FileDates;
  readonly #stage: Stage;
  #isWaiting = false;
  #latest: string[] = [];
  #length = 0;

  constructor(dates: FileDates, stage: Stage) {
    this.#dates = dates;
    this.#stage = stage;
  }

  /** Whether rows wait whose order is known by now. */
  get areDue(): boolean {
    return this.#isWaiting && this.#dates.hasOrder;
  }

  /** Learns from the row's dates, and says whether it must be given to `add`. */
  mustWait({ line, cells }: Row<Column>): boolean {
    for (const column in cells) {
      const needsOrder = this.#dates.note(line, column, cells[column]);
      this.#isWaiting ||= needsOrder && !this.#dates.hasOrder;
    }
    return this.#isWaiting;
  }

  async add(row: Row<Column>): Promise<void> {
    const text = JSON.stringify(row);
    this.#latest.push(text);
    this.#length += text.length;
    if (this.#length >= CHUNK_LENGTH) await this.#stage.setAside(this.#takeLatest());
  }

  async *release(): AsyncGenerator<Row<Column>> {
    this.#isWaiting = false;
    for await (const chunk of this.#stage.takeBack()) yield* this.#rowsOf(chunk);
    yield* this.#rowsOf(this.#takeLatest());
  }

  #takeLatest(): string {
    this.#length = 0;
    return `[${this.#latest.splice(0).join()}]`;
  }

  async *#rowsOf(chunk: string): AsyncGenerator<Row<Column>> {
    for (const [index, row] of (JSON.parse(chunk) as Row<Column>[]).entries()) {
      if (index % ROWS_IN_A_TURN === 0) await nextTurn();
      yield row;
    }
  }
}
