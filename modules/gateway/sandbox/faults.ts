import { isSwitch } from './cards.ts';
import { FAULT_KINDS, type FaultKind, type SandboxConfig, type ScriptedFault } from './config.ts';

export interface Fault {
  kind: FaultKind;
  code: string | number;
  message: string;
  landAfterMs: number;
}

/** What becomes of the call, and what the caller gets. */
export interface Effect {
  applies: 'now' | 'late' | 'never';
  answer: 'refusal' | 'error' | 'hang' | 'cut' | 'broken' | 'pending';
}

export const EFFECTS: Record<FaultKind, Effect> = {
  refuse: { applies: 'never', answer: 'refusal' },
  'error-before': { applies: 'never', answer: 'error' },
  'error-after': { applies: 'now', answer: 'error' },
  'hang-before': { applies: 'never', answer: 'hang' },
  'hang-after': { applies: 'now', answer: 'hang' },
  'cut-before': { applies: 'never', answer: 'cut' },
  'cut-after': { applies: 'now', answer: 'cut' },
  broken: { applies: 'now', answer: 'broken' },
  pending: { applies: 'late', answer: 'pending' },
  'hang-late': { applies: 'late', answer: 'hang' },
};

/** Mulberry32: numbers from 0 up to 1, the same for the same seed. */
function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** Chooses each call's fault: from the script, else by the rates. */
export class Faults {
  #random = seededRandom(1);
  #rates: Partial<Record<FaultKind, number>> = {};
  #script: ScriptedFault[] = [];
  #defaults: Omit<Fault, 'kind'> = { code: 503, message: '系统繁忙', landAfterMs: 1000 };

  configure({ seed, faults, script, refusal, landAfterMs }: SandboxConfig): void {
    if (seed !== undefined) this.#random = seededRandom(seed);
    this.#rates = faults ?? this.#rates;
    this.#script = script ?? this.#script;
    this.#defaults = this.#withDefaults({ ...refusal, landAfterMs });
  }

  next(operation: string, iccid: string | undefined): Fault | undefined {
    // Only the switch of a card can land late.
    const fits = (kind: FaultKind): boolean =>
      EFFECTS[kind].applies !== 'late' || (isSwitch(operation) && iccid !== undefined);
    const index = this.#script.findIndex(
      (step) =>
        fits(step.kind) &&
        (step.operation ?? operation) === operation &&
        (step.iccid?.toUpperCase() ?? iccid) === iccid,
    );
    const step = this.#script[index];
    if (step) {
      step.times = (step.times ?? 1) - 1;
      if (step.times === 0) this.#script.splice(index, 1);
      return { kind: step.kind, ...this.#withDefaults(step) };
    }
    const kind = this.#draw();
    return kind && fits(kind) ? { kind, ...this.#defaults } : undefined;
  }

  #draw(): FaultKind | undefined {
    let left = this.#random();
    return FAULT_KINDS.find((kind) => {
      left -= this.#rates[kind] ?? 0;
      return left < 0;
    });
  }

  #withDefaults(given: Partial<Fault>): Omit<Fault, 'kind'> {
    return {
      code: given.code ?? this.#defaults.code,
      message: given.message ?? this.#defaults.message,
      landAfterMs: given.landAfterMs ?? this.#defaults.landAfterMs,
    };
  }
}
