import { isDeepStrictEqual } from 'node:util';
import { runTimeOf } from '../time.ts';
import { ROUTE } from './channels.ts';
import type { History, RoutedReport } from './history.ts';

const ROUNDING_MS = 2;
// A wait that begins between a jump of the clock and the move of the waits may end early.
const NEAR_A_JUMP_MS = 10_000;

/** The channels that have the report after so many steps. */
const channelsAfter = (steps: number) =>
  [ROUTE, ...ROUTE.escalation.slice(0, steps)].flatMap(({ channels }) => channels).sort();

const channelsOf = ({ escalations }: RoutedReport) =>
  [...ROUTE.channels, ...escalations.map(({ channel }) => channel)].sort();

/** Undefined unless they are the first ones, each whole and once. */
export function stepsTaken(report: RoutedReport) {
  const counts = Array.from({ length: ROUTE.escalation.length + 1 }, (_, steps) => steps);
  return counts.find((steps) => isDeepStrictEqual(channelsAfter(steps), channelsOf(report)));
}

function* earlySteps(history: History, { recordId, createdAt, escalations }: RoutedReport) {
  const { earliest, latest } = runTimeOf(history, createdAt);
  const isNearJump = history.clockJumps.some(
    ({ at }) => at > earliest - NEAR_A_JUMP_MS && at < latest + NEAR_A_JUMP_MS,
  );
  if (isNearJump) return;
  for (const { channel, createdAt: takenAt } of escalations) {
    const step = ROUTE.escalation.find(({ channels }) => channels.includes(channel));
    const afterMs = runTimeOf(history, takenAt).latest - earliest;
    if (step && afterMs + ROUNDING_MS < step.afterSeconds * 1000)
      yield `${recordId} was escalated to ${channel} after only ${afterMs} ms.`;
  }
}

export function* checkSteps(history: History) {
  for (const report of history.stored.routedReports) {
    const steps = stepsTaken(report);
    if (steps === undefined || (steps < ROUTE.escalation.length && !report.isAcknowledged))
      yield `${report.recordId} went to ${channelsOf(report).join(', ')}.`;
    yield* earlySteps(history, report);
  }
}

/** A client exports a report's channels as soon as its acknowledgement is answered. */
export function* checkAcknowledgements({ operations, stored }: History) {
  const reports = new Map(stored.routedReports.map((report) => [report.recordId, report]));
  for (const { kind, key, answers } of operations) {
    const report = kind === 'notifications export' && reports.get(key);
    if (!report) continue;
    const lines = answers[0]?.results[0]?.lines as string[] | undefined;
    const [then, now] = [lines?.toSorted(), channelsOf(report)];
    if (!isDeepStrictEqual(then, now))
      yield `${key} was on ${String(then)} when it was acknowledged, and is on ${String(now)}.`;
  }
}
