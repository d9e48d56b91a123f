import type { ErrorCategory } from '../../error-classification/index.ts';

export const EXEMPTION_SOURCES = [
  'MANUAL_SWITCH',
  'MANUAL_REFRESH',
  'USAGE_THRESHOLD',
  'AUTO_RENEWAL',
] as const;
/** Why a failed call is not counted as a failure. */
export type ExemptionSource = (typeof EXEMPTION_SOURCES)[number];

export type DecisionResult =
  'GRANTED' | 'WOULD_WAIT' | 'WOULD_REFUSE' | 'LIMITED' | ExemptionSource;
export type CallResult = 'SUCCEEDED' | ErrorCategory;

export interface DecisionCounts {
  granted: number;
  limited: number;
  wouldLimit: number;
  wouldWait: number;
  wouldRefuse: number;
  exempt: number;
}

/** Stored rows may also say WOULD_LIMIT, which is either of the two. */
export const WOULD_LIMIT: readonly string[] = ['WOULD_WAIT', 'WOULD_REFUSE', 'WOULD_LIMIT'];

export function countDecisions(rows: { result: string; count: number }[]): DecisionCounts {
  const counts = { granted: 0, limited: 0, wouldLimit: 0, wouldWait: 0, wouldRefuse: 0, exempt: 0 };
  for (const { result, count } of rows) {
    const wouldLimit = WOULD_LIMIT.includes(result);
    if (result === 'LIMITED') counts.limited += count;
    else if (result === 'GRANTED' || wouldLimit) counts.granted += count;
    else counts.exempt += count;
    if (wouldLimit) counts.wouldLimit += count;
    if (result === 'WOULD_WAIT') counts.wouldWait += count;
    if (result === 'WOULD_REFUSE') counts.wouldRefuse += count;
  }
  return counts;
}

/** The decisions as one of their two limits saw them. What only the other was full for is not its excess. */
export function countAtLimit(
  rows: { result: string; overLimit: string; count: number }[],
  limit: 'OWN' | 'GLOBAL',
): DecisionCounts {
  return countDecisions(
    rows.flatMap(({ result, overLimit, count }) => {
      if (overLimit === limit || overLimit === 'BOTH') return { result, count };
      if (result === 'LIMITED') return [];
      return { result: WOULD_LIMIT.includes(result) ? 'GRANTED' : result, count };
    }),
  );
}

export function sumOf(rows: { count: number }[]): number {
  return rows.reduce((total, { count }) => total + count, 0);
}
