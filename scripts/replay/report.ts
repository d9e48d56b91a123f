import type { Plan } from './plan.ts';

const MAX_LISTED = 20;

export function figure(count: number): string {
  return count.toLocaleString('en-US');
}

export function counted(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function say(text: string): void {
  console.log(`  ${text}`);
}

export function sayList(heading: string, sentences: string[]): void {
  if (sentences.length === 0) return;
  say(`${heading}: ${figure(sentences.length)}`);
  for (const sentence of sentences.slice(0, MAX_LISTED)) say(`  ${sentence}`);
  if (sentences.length > MAX_LISTED)
    say(`  ... and ${figure(sentences.length - MAX_LISTED)} more.`);
}

/** Adds up the room types. Of equally full nights it names the first. */
export function occupancy(used: [date: string, rooms: number][]): string {
  const byDate = new Map<string, number>();
  for (const [date, rooms] of used) byDate.set(date, (byDate.get(date) ?? 0) + rooms);
  const sum = counted(
    byDate.values().reduce((a, b) => a + b, 0),
    'room-night',
  );
  const [fullest] = [...byDate].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0]));
  if (!fullest?.[1]) return sum;
  return `${sum}, ${figure(fullest[1])} on the fullest night (${fullest[0]})`;
}

export function sayPlan({ hotel, stays, withoutNight, unholdable, spans }: Plan): void {
  const toRelease = stays.filter((stay) => !stay.checkedOut).length;
  const roomTypes = new Set(spans.map((span) => span.roomType)).size;
  console.log(`${hotel}: ${counted(stays.length + withoutNight + unholdable.length, 'booking')}`);
  say(
    `${counted(stays.length, 'stay')} to hold in ${counted(roomTypes, 'room type')}, ` +
      `${figure(toRelease)} of them to release; ${figure(withoutNight)} with no night skipped.`,
  );
  sayList('Stays that cannot be held, and are not counted', unholdable);
  say(`The file gives ${occupancy(spans.flatMap((span) => [...span.expected]))}.`);
}
