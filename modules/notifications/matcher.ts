import { PLATFORM_TENANT, p } from '../../server/index.ts';
import type { FailureReason } from './reasons.ts';

export const SEVERITIES = ['INFO', 'WARNING', 'CRITICAL'] as const;
export type Severity = (typeof SEVERITIES)[number];
export const DEFAULT_SEVERITY: Severity = 'WARNING';

export type Origin = 'FAILURE' | 'MESSAGE' | 'ALERT' | 'TEST';

/** What routes and silences know of a report. */
export interface ReportFacts {
  tenantId: string;
  severity: Severity;
  reason?: FailureReason | null;
  origin: string;
}

/** The reports that a route or a silence is for. A list that is missing matches all. */
export interface Matcher {
  tenantIds?: string[] | null;
  severities?: Severity[] | null;
  reasons?: FailureReason[] | null;
  origins?: Origin[] | null;
}

export const matcherColumns = {
  tenantIds: p.json<string[]>().nullable(),
  severities: p.json<Severity[]>().nullable(),
  reasons: p.json<FailureReason[]>().nullable(),
  origins: p.json<Origin[]>().nullable(),
};

function allows(list: readonly unknown[] | null | undefined, value: unknown): boolean {
  return list?.includes(value) ?? true;
}

/** The conditions that a report does not meet. Ballast's own alerts need their tenant named. */
export function unmetConditions(matcher: Matcher, report: ReportFacts): (keyof Matcher)[] {
  const isMet: Record<keyof Matcher, boolean> = {
    tenantIds: matcher.tenantIds?.includes(report.tenantId) ?? report.tenantId !== PLATFORM_TENANT,
    severities: allows(matcher.severities, report.severity),
    reasons: allows(matcher.reasons, report.reason),
    origins: allows(matcher.origins, report.origin),
  };
  return (Object.keys(isMet) as (keyof Matcher)[]).filter((condition) => !isMet[condition]);
}

export function matches(matcher: Matcher, report: ReportFacts): boolean {
  return unmetConditions(matcher, report).length === 0;
}
