import { type AuditedChange, WEEKDAYS, type Weekday } from '../../server/index.ts';
import type { Night } from './book.ts';
import { addDays, daysBetween, weekdayOf } from './dates.ts';
import type { NightChange } from './limits.ts';
import { changedRestrictions, type Restrictions, restrictionsOf } from './restrictions.ts';

interface Span {
  from: string;
  to: string;
  weekdays?: Weekday[];
}

interface Values {
  roomTypeId: string;
  date: string;
  values: Partial<Restrictions>;
}

/** Whether these dates are every one of their days of the week, from the first to the last. */
function isWeekly(dates: string[], weekdays: Weekday[]): boolean {
  return dates.every((date, index) => {
    const next = dates[index + 1];
    for (let gap = 1; next && gap < daysBetween(date, next); gap++) {
      if (weekdays.includes(weekdayOf(addDays(date, gap)))) return false;
    }
    return true;
  });
}

/** Sorted dates as runs or, where that is shorter, as one span with its days of the week. */
function asSpans(dates: string[]): Span[] {
  const runs: Span[] = [];
  for (const date of dates) {
    const last = runs.at(-1);
    if (last && addDays(last.to, 1) === date) last.to = date;
    else runs.push({ from: date, to: date });
  }
  const [from, to] = [dates[0], dates.at(-1)];
  if (runs.length < 3 || !from || !to) return runs;
  const used = new Set(dates.map(weekdayOf));
  const weekdays = WEEKDAYS.filter((day) => used.has(day));
  return isWeekly(dates, weekdays) ? [{ from, to, weekdays }] : runs;
}

function asRanges(nights: Values[]): object[] {
  const alike = Map.groupBy(nights, ({ roomTypeId, values }) =>
    JSON.stringify([roomTypeId, values]),
  );
  return [...alike.values()].flatMap((group) => {
    const { roomTypeId, values } = group[0] as Values;
    const spans = asSpans(group.map(({ date }) => date));
    return spans.map((span) => ({ roomTypeId, ...span, ...values }));
  });
}

function valuesOf(night: Night, names: (keyof Restrictions)[]): Values {
  const values = Object.fromEntries(names.map((name) => [name, restrictionsOf(night)[name]]));
  return { roomTypeId: night.roomTypeId, date: night.date, values };
}

/** All the restrictions that these nights of one hotel have. The nights must be sorted. */
export function restrictionsAsRanges(nights: Night[]): object[] {
  return asRanges(
    nights
      .filter(({ restrictions }) => restrictions)
      .map((night) =>
        valuesOf(night, changedRestrictions(night, { ...night, restrictions: null })),
      ),
  );
}

/** A row for each hotel, with only the restrictions that changed. The nights must be sorted. */
export function auditOfRestrictions(action: string, nights: NightChange[]): AuditedChange[] {
  const changed = nights
    .map((night) => ({ ...night, names: changedRestrictions(night.before, night.after) }))
    .filter(({ names }) => names.length > 0);
  return [...Map.groupBy(changed, ({ after }) => after.hotelId)].map(([hotelId, own]) => {
    const rangesAt = (side: 'before' | 'after'): object[] =>
      asRanges(own.map(({ names, [side]: night }) => valuesOf(night, names)));
    return {
      action,
      target: hotelId,
      tenantId: hotelId,
      before: { restrictions: rangesAt('before') },
      after: { restrictions: rangesAt('after') },
    };
  });
}
