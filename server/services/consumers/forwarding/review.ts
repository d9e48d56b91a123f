// What follows from a forwarder's state: when people are told, and when its events are given up.
import type { ForwarderNotice, ForwarderOptions, ForwarderStatus } from './forwarder.ts';
import type { State } from './forwarders-sql.ts';

// A notice may itself become an event for this forwarder, so this also bounds that loop.
const REPEAT_MS = 3_600_000;

export interface Review {
  notices: Exclude<ForwarderNotice, 'paused'>[];
  /** It was far behind, and no longer is. */
  hasCaughtUp: boolean;
  /** Events from before this time may be deleted although they wait. */
  givesUpBeforeMs: number | null;
}

type Reviewed = Pick<State, 'lagSeconds' | Extract<keyof State, `${string}Ms`>>;

export function review(state: Reviewed, limits: ForwarderOptions['limits']): Review {
  const { nowMs, behindAlertedMs, missedUntilMs, failingSinceMs } = state;
  const [lagMs, keepMs] = [state.lagSeconds * 1000, limits.keepSeconds * 1000];
  const isOlder = (time: number | null, ms: number): boolean => time === null || time <= nowMs - ms;
  const notices: Review['notices'] = [];
  const keepsFailing =
    state.pausedMs === null &&
    failingSinceMs !== null &&
    isOlder(failingSinceMs, limits.failingSeconds * 1000);
  if (keepsFailing && isOlder(state.failingAlertedMs, REPEAT_MS)) notices.push('failing');
  if (behindAlertedMs === null && lagMs >= keepMs / 2) notices.push('behind');
  const hasNewLoss = missedUntilMs !== null && missedUntilMs !== state.missedAlertedUntilMs;
  if (hasNewLoss && isOlder(state.missedAlertedMs, REPEAT_MS)) notices.push('missed');
  // After downtime, a replay or a lowered limit, the warning still comes well before the loss.
  const wasWarned = behindAlertedMs !== null && isOlder(behindAlertedMs, keepMs / 4);
  return {
    notices,
    hasCaughtUp: behindAlertedMs !== null && lagMs < keepMs / 4,
    givesUpBeforeMs: wasWarned && lagMs > keepMs ? nowMs - keepMs : null,
  };
}

export function statusOf(group: string, state: State): ForwarderStatus {
  const { name, lagSeconds, failureCount, problem } = state;
  const at = (ms: number | null): Date | null => (ms === null ? null : new Date(ms));
  return {
    name: name.slice(group.length + 1),
    lagSeconds,
    failureCount,
    problem,
    failedAt: at(state.failedMs),
    failingSince: at(state.failingSinceMs),
    retryAt: at(state.pausedMs === null ? state.retryMs : null),
    deliveredAt: at(state.deliveredMs),
    pausedAt: at(state.pausedMs),
    missedUntil: at(state.missedUntilMs),
  };
}
