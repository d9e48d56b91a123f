// The rules of docs/inventory.md in their plainest form, sharing no code with the module.
export type Step =
  | { type: 'set'; day: number; total: number }
  | { type: 'switch'; enabled: boolean }
  | { type: 'deduct' | 'release'; opId: string; day: number; qty: number }
  | { type: 'place' | 'move'; key: string; round: number; day: number; nights: number; qty: number }
  | { type: 'releaseHold' | 'confirm'; key: string; round: number };

interface Round {
  state: string;
  stay?: string;
  days: number[];
  qty: number;
  moved?: boolean;
  answers: Record<string, object>;
}

const CONFLICT = { __typename: 'ConflictError' };

export class Model {
  readonly nights = new Map<number, { total: number; plain: number; held: number }>();
  readonly #ops = new Map<string, { fingerprint: string; answer: object }>();
  readonly #holds = new Map<string, Round[]>();
  #enabled = true;

  apply(step: Step): object {
    switch (step.type) {
      case 'switch':
        this.#enabled = step.enabled;
        return { value: step.enabled };
      case 'set': {
        const night = this.nights.get(step.day) ?? { plain: 0, held: 0 };
        if (step.total < night.plain + night.held) return CONFLICT;
        this.nights.set(step.day, { ...night, total: step.total });
        return { nights: 1 };
      }
      case 'deduct':
      case 'release': {
        const fingerprint = `${step.type} ${step.day} ${step.qty}`;
        const first = this.#ops.get(step.opId);
        if (first)
          return first.fingerprint === fingerprint
            ? { ...first.answer, duplicated: true }
            : CONFLICT;
        const answer = this.#move(step.type, step.day, step.qty);
        this.#ops.set(step.opId, { fingerprint, answer });
        return { ...answer, duplicated: false };
      }
      case 'move':
        return this.#moveHold(step);
      case 'place':
      case 'releaseHold':
      case 'confirm':
        return this.#hold(step);
    }
  }

  #remain(day: number) {
    const night = this.nights.get(day);
    return night ? night.total - night.plain - night.held : 0;
  }

  #move(type: string, day: number, qty: number) {
    const night = this.nights.get(day);
    if (this.#enabled && type === 'deduct' && this.#remain(day) < qty) {
      return { __typename: 'InsufficientStockError', remain: this.#remain(day) };
    }
    const changed = !this.#enabled ? 0 : type === 'deduct' ? qty : Math.min(qty, night?.plain ?? 0);
    if (night) night.plain += type === 'deduct' ? changed : -changed;
    return { __typename: 'StockChange', changed, remain: this.#remain(day) };
  }

  #moveHold(step: Extract<Step, { nights: number }>) {
    const rounds = this.#holds.get(step.key) ?? [];
    const [old, next] = rounds.slice(step.round);
    const stay = `${step.day} ${step.nights} ${step.qty}`;
    const answer = { hold: { round: step.round + 1, state: 'HELD' } };
    if (!old) return { __typename: 'NotFoundError' };
    if (old.moved && next?.stay === stay) return { ...answer, duplicated: true };
    if (old.state !== 'HELD') return CONFLICT;
    const takesRooms = this.#enabled || old.days.length > 0;
    const days = Array.from({ length: takesRooms ? step.nights : 0 }, (_, at) => step.day + at);
    const own = (day: number) => (old.days.includes(day) ? old.qty : 0);
    const short = days.find((day) => this.#remain(day) + own(day) < step.qty);
    if (short) return { __typename: 'InsufficientStockError', remain: this.#remain(short) };
    for (const day of old.days) this.nights.get(day)!.held -= old.qty;
    for (const day of days) this.nights.get(day)!.held += step.qty;
    Object.assign(old, { state: 'DONE', moved: true });
    const answers = { place: answer, ...(old.answers.confirm && { confirm: answer }) };
    rounds.push({ state: 'HELD', stay, days, qty: step.qty, answers });
    return { ...answer, duplicated: false };
  }

  #hold(step: Extract<Step, { key: string }>) {
    const rounds = this.#holds.get(step.key) ?? [];
    this.#holds.set(step.key, rounds);
    const stay = step.type === 'place' ? `${step.day} ${step.nights} ${step.qty}` : undefined;
    let round = rounds[step.round];
    if (!round) {
      if (step.type === 'confirm') return { __typename: 'NotFoundError' };
      if (step.round !== rounds.length || rounds.at(-1)?.state === 'HELD') return CONFLICT;
      round = { state: 'DONE', stay, days: [], qty: 0, answers: {} };
      rounds.push(round);
    }
    if (stay && stay !== round.stay) return CONFLICT;
    if (round.answers[step.type]) return { ...round.answers[step.type], duplicated: true };
    if (round.moved || (step.type === 'confirm' && round.state !== 'HELD')) return CONFLICT;

    let refusal: object | undefined;
    if (step.type === 'place') {
      const days = this.#enabled
        ? Array.from({ length: step.nights }, (_, index) => step.day + index)
        : [];
      const short = days.find((day) => this.#remain(day) < step.qty);
      if (short) refusal = { __typename: 'InsufficientStockError', remain: this.#remain(short) };
      Object.assign(round, short ? { state: 'REFUSED' } : { state: 'HELD', days, qty: step.qty });
      for (const day of round.days) this.nights.get(day)!.held += round.qty;
    } else if (step.type === 'releaseHold' && round.state === 'HELD') {
      round.state = 'DONE';
      for (const day of round.days) this.nights.get(day)!.held -= round.qty;
    }
    round.answers[step.type] = refusal ?? { hold: { round: step.round, state: round.state } };
    return { ...round.answers[step.type], duplicated: false };
  }
}
