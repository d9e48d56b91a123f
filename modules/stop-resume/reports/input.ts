import { hash } from 'node:crypto';
import { nonBlankLine, oneLine, ValidationError, wholeNumber, z } from '../../../server/index.ts';
import { httpStatusRule } from '../../error-classification/index.ts';
import { iccid } from '../iccid.ts';
import { monthOf, startOf } from '../records/partitions.ts';
import { SWITCH_SOURCES } from '../states.ts';

/** How far a reporter's clock may be ahead of the database's. */
export const CLOCK_MARGIN_SECONDS = 5;

export const reportInput = z.object({
  reportId: oneLine(),
  iccid,
  action: z.enum(['STOP', 'RESUME']),
  result: z.enum([
    'SUCCEEDED',
    'ACCEPTED',
    'REFUSED',
    'NOT_SENT',
    'UPSTREAM_FAULT',
    'TIMEOUT',
    'NETWORK',
  ]),
  finishedAt: z.date(),
  source: z.enum(SWITCH_SOURCES).default('AUTOMATIC'),
  scene: nonBlankLine().nullable().default(null),
  attempt: wholeNumber(1).default(1),
  durationMs: wholeNumber(0).nullable().default(null),
  code: z.string().nullable().default(null),
  message: z.string().nullable().default(null),
  httpStatus: httpStatusRule.nullable().default(null),
});
export type ReportInput = z.input<typeof reportInput>;
export type Report = z.output<typeof reportInput>;

/** Without what is null, so that a new optional field leaves stored fingerprints valid. */
export function fingerprintOf(report: Report): string {
  const given = Object.entries(report).filter(([, value]) => value !== null);
  return hash('sha256', JSON.stringify(given.toSorted(([a], [b]) => (a < b ? -1 : 1))));
}

export function refuseFuture(field: string, time: Date, now: Date): void {
  if (time.getTime() - now.getTime() <= CLOCK_MARGIN_SECONDS * 1000) return;
  throw ValidationError.at(
    field,
    `must not be in the future, and it is ${now.toISOString()}: check your clock and the offset`,
  );
}

export function checkFinishedAt(finishedAt: Date, now: Date, keptMonths: number): void {
  refuseFuture('finishedAt', finishedAt, now);
  const oldestKept = monthOf(now) - keptMonths;
  if (monthOf(finishedAt) < oldestKept) {
    throw ValidationError.at(
      'finishedAt',
      `must not be before ${startOf(oldestKept)}, as older records are not kept: leave this ` +
        'switch out, or raise stop_resume.records.kept_months',
    );
  }
}
