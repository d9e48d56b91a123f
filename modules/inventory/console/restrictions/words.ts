// How a night's restrictions are worded, wherever they are shown.
import { figure, type Labels, t } from 'ballast/console';
import type { Weekday } from '../generated/graphql.ts';

export interface Restrictions {
  closed: boolean;
  outOfOrder: number;
  overbooking: number;
  minNights: number;
  closedToArrival: boolean;
  closedToDeparture: boolean;
  reason?: string | null;
}

export const WEEKDAYS: Labels<Weekday> = {
  MONDAY: ['Mon', '周一'],
  TUESDAY: ['Tue', '周二'],
  WEDNESDAY: ['Wed', '周三'],
  THURSDAY: ['Thu', '周四'],
  FRIDAY: ['Fri', '周五'],
  SATURDAY: ['Sat', '周六'],
  SUNDAY: ['Sun', '周日'],
};

export const CLOSED_MARK = '×';

/** Each restriction that the night has: its mark in the calendar, and what that means. */
export function marksOf(night: Restrictions): [mark: string, meaning: string][] {
  const { outOfOrder, overbooking, minNights } = night;
  const [out, over] = [figure(outOfOrder), figure(overbooking)];
  const marks: [has: boolean, mark: string, meaning: string][] = [
    [night.closed, CLOSED_MARK, t('closed', '关房')],
    [outOfOrder > 0, t(`R${out}`, `修${out}`), t(`${out} out of order`, `维修房 ${out} 间`)],
    [overbooking > 0, `+${over}`, t(`overbooking of ${over}`, `允许超售 ${over} 间`)],
    [minNights > 1, `≥${minNights}`, t(`at least ${minNights} nights`, `至少连住 ${minNights} 晚`)],
    [night.closedToArrival, t('A', '入'), t('no arrival', '禁止入住')],
    [night.closedToDeparture, t('D', '离'), t('no departure', '禁止离店')],
  ];
  return marks.filter(([has]) => has).map(([, mark, meaning]) => [mark, meaning]);
}

/** Empty for a night that has none. */
export function restrictionsText(night: Restrictions): string {
  const text = marksOf(night)
    .map(([, meaning]) => meaning)
    .join(t(', ', '，'));
  return night.reason ? t(`${text} (${night.reason})`, `${text}（${night.reason}）`) : text;
}

export function oversoldText(rooms: number): string {
  return t(`oversold by ${figure(rooms)}`, `已超卖 ${figure(rooms)} 间`);
}
