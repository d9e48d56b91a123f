// The rules of docs/inventory.md in their plainest form, sharing no code with the module.
import { Calendar, CONFLICT, type Restriction } from './model-calendar.ts';
import { type HoldStep, Holds } from './model-holds.ts';

type Op = { type: 'deduct' | 'release'; opId: string; room: string; day: number; qty: number };

export type Step =
  | { type: 'set'; room: string; day: number; total: number }
  | ({ type: 'restrict' } & Restriction)
  | { type: 'switch'; enabled: boolean }
  | { type: 'wait'; seconds: number }
  | Op
  | HoldStep;

export class Model {
  /** The names of what has happened, of which model-cases.ts lists those that must. */
  readonly reached = new Set<string>();
  readonly #note = (name: string, isReached = true) => {
    if (isReached) this.reached.add(name);
  };
  readonly calendar = new Calendar(this.#note);
  readonly holds = new Holds(this.calendar, this.#note);
  readonly #ops = new Map<string, { fingerprint: string; answer: object }>();

  /** Gives a part of the answer that the API must give. */
  apply(step: Step): object {
    const answer = this.#answer(step);
    if ('cause' in answer && 'duplicated' in answer && !answer.duplicated) {
      this.#note(`${step.type}: ${String(answer.cause)}`);
    }
    return answer;
  }

  #answer(step: Step): object {
    switch (step.type) {
      case 'switch':
        this.holds.keepsStock = step.enabled;
        return { value: step.enabled };
      case 'wait':
        this.holds.wait(step.seconds);
        return {};
      case 'set':
        return this.calendar.set(step.room, step.day, step.total);
      case 'restrict':
        return this.calendar.restrict(step);
      case 'deduct':
      case 'release':
        return this.#once(step);
      case 'place':
      case 'placeAll':
      case 'move':
      case 'extend':
      case 'confirm':
      case 'confirmAll':
      case 'releaseHold':
      case 'releaseAll':
        return this.holds.apply(step);
    }
  }

  #once(op: Op) {
    const fingerprint = `${op.type} ${op.room} ${op.day} ${op.qty}`;
    const first = this.#ops.get(op.opId);
    if (!first) {
      const answer = this.#run(op);
      this.#ops.set(op.opId, { fingerprint, answer });
      return { ...answer, duplicated: false };
    }
    if (first.fingerprint !== fingerprint) return CONFLICT;
    const wasRestricted = 'cause' in first.answer && first.answer.cause !== 'TOO_FEW_ROOMS';
    const wouldFit = !this.calendar.refusal(op.room, op.day, op.qty);
    this.#note("a deduct's refusal outlives its restriction", wasRestricted && wouldFit);
    return { ...first.answer, duplicated: true };
  }

  #run({ type, room, day, qty }: Op) {
    const { calendar } = this;
    let changed = 0;
    if (this.holds.keepsStock && type === 'release') {
      changed = Math.min(qty, calendar.night(room, day).plain);
      calendar.book(room, day, 'plain', -changed);
    } else if (this.holds.keepsStock) {
      const refusal = calendar.refusal(room, day, qty);
      if (refusal) return { __typename: 'InsufficientStockError', ...refusal };
      const asStay = calendar.brokenRule({ room, day, nights: 1, qty });
      this.#note('a deduct passes over the rules of a stay', asStay !== undefined);
      changed = qty;
      calendar.book(room, day, 'plain', changed);
    }
    return { __typename: 'StockChange', changed, remain: calendar.remain(room, day) };
  }
}
