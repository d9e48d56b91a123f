import { expect, it } from 'vitest';
import { retryAfterSeconds } from './retry-after.ts';

it("measures a Retry-After date from the reply's own clock", () => {
  const date = 'Thu, 01 May 2031 08:30:00 GMT';
  const wait = (value: string) => retryAfterSeconds({ headers: { date, 'retry-after': value } });
  expect(wait('Thu, 01 May 2031 08:32:00 GMT')).toBe(120);
  expect(wait('Thu, 01 May 2031 08:00:00 GMT')).toBe(0);
  expect(wait('tomorrow')).toBeUndefined();
});
