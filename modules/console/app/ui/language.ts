import { Store } from '../api/store.ts';

export type Language = 'en' | 'zh';

const preferred = localStorage.getItem('ballast.language') ?? navigator.language;

export const language = new Store<Language>(preferred.startsWith('zh') ? 'zh' : 'en');

export function chooseLanguage(chosen: Language): void {
  localStorage.setItem('ballast.language', chosen);
  language.set(chosen);
}

/** Both wordings stand where they are used, so neither can be missing. Call it while rendering. */
export function t(english: string, chinese: string): string {
  return language.get() === 'zh' ? chinese : english;
}

export function locale(): string {
  return t('en', 'zh-CN');
}
