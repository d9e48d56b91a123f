import { WEEKDAYS, type Weekday } from '../../server/index.ts';

// Days are strings. They are counted in UTC, where every day has the same length.
const DAY_MS = 86_400_000;
const SHORTEST_MONTH = 28;

export function daysBetween(from: string, to: string): number {
  return (Date.parse(to) - Date.parse(from)) / DAY_MS;
}

export function addDays(date: string, days: number): string {
  // Most sums stay within their month, and a Date is slow to print.
  const day = Number(date.slice(8)) + days;
  if (day >= 1 && day <= SHORTEST_MONTH) return date.slice(0, 8) + String(day).padStart(2, '0');
  return new Date(Date.parse(date) + days * DAY_MS).toISOString().slice(0, 10);
}

export function consecutiveDays(first: string, count: number): string[] {
  const days: string[] = [];
  for (let index = 0; index < count; index++) days.push(addDays(first, index));
  return days;
}

export function weekdayOf(date: string): Weekday {
  return WEEKDAYS.at(new Date(date).getUTCDay() - 1) as Weekday;
}
