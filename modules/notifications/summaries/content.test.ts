import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { wecom } from '../kinds/bots.ts';
import type { Message } from '../kinds/kind.ts';
import { FAILURE_REASONS } from '../reasons.ts';
import { type Frame, fittingMembers, type Member, summaryContent } from './content.ts';

const LINK = 'https://ballast.example.com/?page=notifications&summary=1';

function frame(maxBytes = 2048, language: 'en' | 'zh' = 'en'): Frame {
  const timeSpan = (from: Date, to: Date) => `${from.getTime()} – ${to.getTime()}`;
  return { id: '1', maxBytes, wording: { language, timeSpan, link: () => LINK } };
}

function member(changes: Partial<Member>): Member {
  const fixed = { origin: 'FAILURE', severity: 'WARNING', subject: 'A booking' } as const;
  return { ...fixed, tenantId: 'h1', reason: 'TIMEOUT', occurredAt: new Date(5), ...changes };
}

it('counts by tenant and reason, with the time span, the records and the link', () => {
  const members = [
    member({ tenantName: 'Harbour Hotel', recordId: '1', occurredAt: new Date(9) }),
    member({ recordId: '2', reason: 'STORAGE_FAILURE', silenceId: 's', severity: 'CRITICAL' }),
    member({ tenantId: 'h2', origin: 'MESSAGE', reason: null, subject: 'The lift\nis stuck' }),
    member({ recordId: '3', escalatedAfterSeconds: 60, occurredAt: new Date(2) }),
  ];
  expect(summaryContent(members, frame()).split('\n')).toEqual([
    'Summary of 4 notifications',
    'Time: 2 – 9',
    'Critical: 1',
    'Not acknowledged in time: 1',
    'Held back by a silence: 1',
    'Harbour Hotel (h1): 3',
    '- TIMEOUT ×2: 1, 3',
    '- STORAGE_FAILURE ×1: 2',
    'h2: 1',
    '- Messages ×1: “The lift is stuck”',
    LINK,
  ]);
});

it("fills the room with record ids, and lets no tenant's crowd out another's", () => {
  const crowd = Array.from({ length: 500 }, (_, n) => member({ recordId: `record-${n}` }));
  const content = summaryContent([...crowd, member({ tenantId: 'h2', recordId: 'lone' })], frame());
  expect(content).toContain('- TIMEOUT ×1: lone\n');
  expect(content).toMatch(/- TIMEOUT ×500: record-0, .*, …\n/);
  expect(Buffer.byteLength(content)).toBeGreaterThan(1980);
});

it("gives an alert's text its room before any record id", () => {
  const crowd = Array.from({ length: 200 }, (_, n) =>
    member({ tenantId: `h${n % 25}`, recordId: 'x'.repeat(36) }),
  );
  const subject = 'The channel central is broken. '.repeat(5).trim();
  const alert = member({ tenantId: '_platform', origin: 'ALERT', reason: null, subject });
  expect(summaryContent([...crowd, alert], frame())).toContain(`- Ballast alerts ×1: “${subject}”`);
});

it('counts every member that it takes, and reaches a WeCom group uncut', async () => {
  const text = (maxLength: number) =>
    fc.string({ unit: fc.constantFrom('a', '<', '订', '😀', '&'), minLength: 1, maxLength });
  const tenants = fc.array(fc.record({ tenantId: text(30), tenantName: text(80) }), {
    minLength: 1,
    maxLength: 60,
    size: 'max',
  });
  const failures = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...FAILURE_REASONS), text(64)), {
    minLength: 1,
    maxLength: 200,
    size: 'max',
  });
  await fc.assert(
    fc.property(tenants, failures, fc.constantFrom('en', 'zh'), (all, rows, language) => {
      const waiting = rows.map(([n, reason, recordId]) =>
        member({ ...all[n % all.length], reason, recordId }),
      );
      const members = fittingMembers(waiting, frame(2048, language));
      const taken = new Set(members.map(({ tenantId }) => tenantId));
      expect(taken).toContain(waiting[0]!.tenantId);
      expect(members).toHaveLength(waiting.filter(({ tenantId }) => taken.has(tenantId)).length);

      const content = summaryContent(members, frame(2048, language));
      const counts = [...content.matchAll(/^- \w+ ×(\d+)/gm)].map((match) => Number(match[1]));
      expect(counts.reduce((a, b) => a + b)).toBe(members.length);
      const { body } = wecom.request({ content } as Message, { url: '' }, new Date());
      expect(JSON.parse(body).text.content).toBe(content.replaceAll('<', '＜'));
    }),
    { seed: 1, numRuns: 60 },
  );
});
