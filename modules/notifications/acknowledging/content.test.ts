import { expect, it } from 'vitest';
import { escalationContent } from './content.ts';

it.each([
  [45, 'en', 'Escalated: nobody acknowledged this within 45 s'],
  [5400, 'en', 'Escalated: nobody acknowledged this within 1 h 30 min'],
  [172_801, 'en', 'Escalated: nobody acknowledged this within 2 d 1 s'],
  [600, 'zh', '升级通知：10 分钟内无人确认'],
] as const)('words a wait of %i s in %s, above the content', (seconds, language, line) => {
  expect(escalationContent('One\nTwo', seconds, language)).toBe(`${line}\nOne\nTwo`);
});
