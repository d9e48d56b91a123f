import type { History } from '../history.ts';
import { checkHoldReplays } from './hold-replays.ts';
import { checkMoney } from './money.ts';
import { checkArrivals, checkFinalStates } from './notifications.ts';
import { checkEffects, checkReplays } from './operations.ts';
import { checkSeats } from './seats.ts';
import { checkStock } from './stock.ts';
import { checkGaps, checkRepeats } from './subscriptions.ts';
import { checkCards, checkSwitchCalls } from './switches.ts';

const CHECKS = {
  'every acknowledged operation is there once': checkEffects,
  'every replay equals its first answer': checkReplays,
  'a repeated hold shows its round as it is then': checkHoldReplays,
  'stock adds up': checkStock,
  'no notification arrived twice': checkArrivals,
  'each notification is in a final state that agrees with its receiver': checkFinalStates,
  'no switch was repeated on a guess': checkSwitchCalls,
  'each card is in its last wanted state or visibly failed': checkCards,
  'no seat is sold twice': checkSeats,
  'money balances': checkMoney,
  'resumed subscriptions have no gap': checkGaps,
  'resumed subscriptions have no repeat': checkRepeats,
} satisfies Record<string, (history: History) => Iterable<string>>;

export type Guarantee = keyof typeof CHECKS;

export interface CheckResult {
  guarantee: Guarantee;
  violations: string[];
}

export function check(history: History): CheckResult[] {
  return Object.entries(CHECKS).map(([guarantee, find]) => ({
    guarantee: guarantee as Guarantee,
    violations: [...find(history)],
  }));
}
