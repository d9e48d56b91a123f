import type { ReactNode } from 'react';
import { locale, t } from './language.ts';

export type Tone = 'good' | 'warn' | 'bad' | 'busy' | 'idle';

/** The wordings of an enum's values, with the tone of those that are states. */
export type Labels<Value extends string> = Record<
  Value,
  [english: string, chinese: string, tone?: Tone]
>;

export function labelOf<Value extends string>(labels: Labels<Value>, value: Value): string {
  // A newer server may know more values.
  const [english, chinese] = labels[value] ?? [value, value];
  return t(english, chinese);
}

export interface Option {
  value: string;
  label: string;
}

export function optionsOf<Value extends string>(labels: Labels<Value>): Option[] {
  return (Object.keys(labels) as Value[]).map((value) => ({
    value,
    label: labelOf(labels, value),
  }));
}

/** For values that are shown as they are. */
export function plainOptions(values: string[]): Option[] {
  return values.map((value) => ({ value, label: value }));
}

export function Tag({ tone = 'idle', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span className="tag" style={{ color: `var(--${tone})` }}>
      {children}
    </span>
  );
}

export function tagOf<Value extends string>(labels: Labels<Value>, value: Value | null): ReactNode {
  return value && <Tag tone={labels[value]?.[2]}>{labelOf(labels, value)}</Tag>;
}

export function countTagOf<Value extends string>(
  labels: Labels<Value>,
  value: Value,
  count: number,
): ReactNode {
  return (
    <Tag key={value} tone={labels[value]?.[2]}>
      {labelOf(labels, value)} {figure(count)}
    </Tag>
  );
}

export function onOrOff(isOn: boolean): ReactNode {
  return isOn ? <Tag tone="good">{t('On', '已启用')}</Tag> : <Tag>{t('Off', '已停用')}</Tag>;
}

// Swedish writes dates and times as ISO does.
const LOCAL_TIME = new Intl.DateTimeFormat('sv', { dateStyle: 'short', timeStyle: 'medium' });
const ZONE = new Intl.DateTimeFormat('en', { timeZoneName: 'shortOffset' });

export function zoneAt(time: Date = new Date()): string {
  const zone = ZONE.formatToParts(time).find(({ type }) => type === 'timeZoneName');
  return zone?.value.replace('GMT', 'UTC').replace(/\+0$/, '') ?? '';
}

export function timeText(time: Date): string {
  return `${LOCAL_TIME.format(time)} ${zoneAt(time)}`;
}

export function timeOf(iso: string | null | undefined): ReactNode {
  return iso && <time dateTime={iso}>{timeText(new Date(iso))}</time>;
}

/** What a `datetime-local` field holds, as an instant. */
export function instantOf(local: string | undefined): string | undefined {
  return new Date(local ?? '').toJSON() ?? undefined;
}

export function minutesAgo(minutes: number): string {
  return new Date(Date.now() - minutes * 60_000).toISOString();
}

export function figure(number: number, decimals = 0): string {
  return number.toLocaleString(locale(), { maximumFractionDigits: decimals });
}

export function money(minorUnits: number): string {
  return (minorUnits / 100).toLocaleString(locale(), { minimumFractionDigits: 2 });
}

/** What people type or paste as a list. */
export function listOf(text: string): string[] {
  return text.split(/[,;，；、\n]/).flatMap((item) => item.trim() || []);
}
