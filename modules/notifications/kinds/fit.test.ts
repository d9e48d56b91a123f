import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { contentOf, failureText, messageText } from '../content.ts';
import { fit } from './fit.ts';

const TIME = '2031-05-01 16:30:00 (America/Argentina/ComodRivadavia)';
const LINK = `https://ballast.example/?page=notifications&open=${'0'.repeat(36)}&of=${'t'.repeat(256)}`;
const WHEN = { severity: 'CRITICAL', time: TIME, link: LINK } as const;

const within = (bytes: number) => (text: string) => Buffer.byteLength(text) <= bytes;

function message(text: string, link = LINK) {
  const facts = messageText({ tenantId: 'h1', subject: 'Night audit', text }, 'en');
  return contentOf(facts, { ...WHEN, link }, 'en');
}

describe('fit', () => {
  it('keeps any content within the size, with its record id, time and link', async () => {
    const unit = fc.constantFrom('订', '𠮷', '😀', 'a', ' ');
    const repeated = (most: number) =>
      fc
        .tuple(fc.string({ unit, minLength: 1, maxLength: 4 }), fc.nat(most))
        .map(([part, times]) => part.repeat(times));
    const line = fc.oneof(repeated(3), repeated(300), fc.constantFrom('', LINK, `Time: ${TIME}`));
    const inputs = fc.record({
      tenantName: repeated(125),
      subject: repeated(125),
      recordId: fc.string({ unit, minLength: 1, maxLength: 64, size: 'max' }),
      body: fc.array(line, { maxLength: 60, size: 'max' }).map((lines) => lines.join('\n')),
      language: fc.constantFrom('en' as const, 'zh' as const),
      bytes: fc.integer({ min: 1600, max: 6000 }),
    });
    const property = fc.property(inputs, ({ body, language, bytes, ...facts }) => {
      const failure = { ...facts, tenantId: 'h1', stage: 'parse', reason: 'TIMEOUT' } as const;
      const content = contentOf({ ...failureText(failure, language), body }, WHEN, language);
      const fitted = fit(content, within(bytes));
      expect(fitted === content).toBe(within(bytes)(content));
      expect([within(bytes)(fitted), fitted.isWellFormed()]).toEqual([true, true]);
      expect(fitted.includes('…')).toBe(fitted !== content);
      const [lines, all] = [fitted.split('\n'), content.split('\n')];
      const end = all.indexOf(LINK) + 1;
      expect(lines.slice(end - 3, end)).toEqual(all.slice(end - 3, end));
      for (const [index, kept] of lines.entries())
        expect(all[index]?.startsWith(kept.replace(/…$/, ''))).toBe(true);
    });
    await fc.assert(property, { seed: 2048, numRuns: 100 });
  });

  it('shortens a long line before it drops the short ones after that', () => {
    const fitted = fit(message(`${'x'.repeat(5000)}\nCall the desk.`), within(2048));
    expect(fitted).toMatch(/\n\nx{1000,}…\nCall the desk\.$/);
  });

  it('drops the end of many short lines, and leaves the others whole', () => {
    const content = message(Array.from({ length: 50_000 }, (_, n) => `Room ${n}`).join('\n'));
    let looks = 0;
    const fitted = fit(content, (text) => ++looks > 0 && within(2048)(text));
    expect(fitted).toBe(`${content.slice(0, 2045)}…`);
    expect(looks).toBeLessThan(2 * Math.log2(content.length));
  });

  it('leaves out a link that cannot fit, rather than cut it', () => {
    const fitted = fit(message('Call the desk.', LINK + '%E5%BA%97'.repeat(256)), within(2048));
    expect(fitted).toBe(message('Call the desk.', ''));
  });

  it('keeps to the size even if a line only looks like the time', () => {
    expect(fit(`Time: ${'x'.repeat(3000)}`, within(100))).toBe(`Time: ${'x'.repeat(91)}…`);
  });
});
