const DAY_MS = 86_400_000;

export const HOTELS = ['h1', 'h2', 'h3'];
export const NIGHTS = 12;
// Few, so that nights sell out again and again.
export const ROOMS = { least: 20, first: 24, most: 30 };
export const ROOM_TYPE = 'double';

/** From 1. */
export const dateOf = (night: number) =>
  new Date(Date.UTC(2031, 4, night)).toISOString().slice(0, 10);

export const nightsBetween = (checkIn: string, checkOut: string) =>
  (Date.parse(checkOut) - Date.parse(checkIn)) / DAY_MS;

/** Both ends included. */
export const nightsFrom = (first: number, last: number) =>
  Array.from({ length: last - first + 1 }, (_, index) => first + index);
