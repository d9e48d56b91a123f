import type { Language } from '../content.ts';

const HEADING = { en: 'Escalated: nobody acknowledged this within #', zh: '升级通知：#内无人确认' };

const UNITS = [
  { seconds: 86_400, inNext: Infinity, en: 'd', zh: '天' },
  { seconds: 3600, inNext: 24, en: 'h', zh: '小时' },
  { seconds: 60, inNext: 60, en: 'min', zh: '分钟' },
  { seconds: 1, inNext: 60, en: 's', zh: '秒' },
];

/** Such as `1 h 30 min`. */
function durationText(seconds: number, language: Language): string {
  return UNITS.flatMap((unit) => {
    const count = Math.floor(seconds / unit.seconds) % unit.inNext;
    return count > 0 ? `${count} ${unit[language]}` : [];
  }).join(' ');
}

/** In the past tense, which stays true if it is acknowledged while this waits to be sent. */
export function escalationContent(content: string, seconds: number, language: Language): string {
  return `${HEADING[language].replace('#', durationText(seconds, language))}\n${content}`;
}
