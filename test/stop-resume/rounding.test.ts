import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readPasted } from '../../modules/stop-resume/console/pasted-iccids.ts';

const SEEDED = { seed: 21, numRuns: 100 };
const firsts = fc
  .tuple(fc.integer({ min: 18, max: 22 }), fc.bigInt(10n ** 19n, 10n ** 20n - 10n ** 18n))
  .map(([length, digits]) => BigInt(`89${digits}`.slice(0, length)));
const run = (first: bigint, size: number, step = 1n) =>
  Array.from({ length: size }, (_, n) => String(first + BigInt(n) * step));
const isRefused = (iccids: string[]) => readPasted(iccids.join('\n')).seemsRounded;
const inDigits = (iccid: string, decimals?: number) =>
  Number(iccid)
    .toExponential(decimals)
    .replace(/\.|e.*/g, '')
    .padEnd(iccid.length, '0');

describe('ICCIDs that went through a floating-point number', () => {
  it.each([
    ['a spreadsheet', (iccid: string) => inDigits(iccid, 14)],
    ['JavaScript', (iccid: string) => inDigits(iccid)],
    ['a format of 17 digits', (iccid: string) => inDigits(iccid, 16)],
    ['an exact conversion', (iccid: string) => String(BigInt(Number(iccid)))],
  ])('are found as %s prints them', async (_, print) => {
    const property = fc.asyncProperty(firsts, fc.constantFrom(1n, 987_654_321n), (first, step) =>
      isRefused(run(first, 8, step).map(print)),
    );
    await fc.assert(property, SEEDED);
  });

  it('are found among many true ones, by their repeats', () => {
    const lost = run(89_441_000_123_456_781_234n, 50).map((iccid) => inDigits(iccid));
    expect(isRefused([...run(89_442_000_123_456_781_234n, 9000), ...lost])).toBe(true);
  });

  it('are not seen in true lists, of any length of ICCID', async () => {
    const sizes = fc.integer({ min: 1, max: 400 });
    const property = fc.asyncProperty(
      firsts,
      sizes,
      fc.constantFrom(1n, 7n),
      (first, size, step) => {
        return !isRefused(run(first, size, step));
      },
    );
    await fc.assert(property, SEEDED);
  });

  it('are not seen in a true list that has each card many times', () => {
    const cards = run(894_410_001_234_567_001n, 300);
    expect(isRefused(Array.from({ length: 30 }, () => cards).flat())).toBe(false);
  });
});
