import type { Check, Domain } from '../domain.ts';
import type { Facts, History } from '../history.ts';
import { checkEffects, checkReplays } from './operations.ts';
import { checkAlerts, checkFinished, checkNoPause } from './progress.ts';
import { checkGaps, checkRepeats } from './subscriptions.ts';

export interface CheckResult {
  guarantee: string;
  violations: string[];
}

/** The checks of every run, and those of its domains. */
export function checksOf(domains: Domain[]): [guarantee: string, check: Check][] {
  const lastingPart = (result: Facts) =>
    domains.reduce((part, domain) => domain.lastingPart?.(part) ?? part, result);
  const general: Record<string, Check> = {
    'every acknowledged operation is there once': checkEffects,
    'every replay equals its first answer': (history) => checkReplays(history, lastingPart),
    'resumed subscriptions have no gap': checkGaps,
    'resumed subscriptions have no repeat': checkRepeats,
    'all accepted work was finished': checkFinished,
    'every alert reached the person on call': checkAlerts,
    'nothing was paused while no commit was lost': checkNoPause,
  };
  return [general, ...domains.map(({ checks }) => checks)].flatMap(Object.entries);
}

export function check(history: History, domains: Domain[]): CheckResult[] {
  return checksOf(domains).map(([guarantee, find]) => ({
    guarantee,
    violations: [...find(history)],
  }));
}
