import type { Silence } from './entities.ts';
import { isQuiet, nextChange } from './quiet-hours.ts';

export type SilenceState = 'SCHEDULED' | 'ACTIVE' | 'ENDED';

export type Schedule = Pick<Silence, 'startsAt' | 'endsAt' | 'quietHours'>;

function endOf({ endsAt }: Schedule): number {
  return endsAt?.getTime() ?? Infinity;
}

export function stateAt(schedule: Schedule, at: number): SilenceState {
  const { startsAt, quietHours } = schedule;
  if (at >= endOf(schedule)) return 'ENDED';
  const holds = at >= startsAt.getTime() && (!quietHours || isQuiet(quietHours, at));
  return holds ? 'ACTIVE' : 'SCHEDULED';
}

/** When it lets go of what it holds at this time. Null unless it is ACTIVE. */
export function holdsUntil(schedule: Schedule, at: number): Date | null {
  if (stateAt(schedule, at) !== 'ACTIVE') return null;
  const { quietHours } = schedule;
  return new Date(Math.min(endOf(schedule), quietHours ? nextChange(quietHours, at) : Infinity));
}

/** When it next begins to hold. Null unless it is SCHEDULED, and does so before its end. */
export function nextStart(schedule: Schedule, at: number): Date | null {
  if (stateAt(schedule, at) !== 'SCHEDULED') return null;
  const { startsAt, quietHours } = schedule;
  const first = Math.max(at, startsAt.getTime());
  const start = !quietHours || isQuiet(quietHours, first) ? first : nextChange(quietHours, first);
  return start < endOf(schedule) ? new Date(start) : null;
}
