import type { Labels } from 'ballast/console';
import type { SilenceState, Weekday } from '../generated/graphql.ts';

export const SILENCE_STATES: Labels<SilenceState> = {
  ACTIVE: ['In force', '生效中', 'warn'],
  SCHEDULED: ['Scheduled', '待生效', 'busy'],
  ENDED: ['Ended', '已结束'],
};

export const WEEKDAYS: Labels<Weekday> = {
  MONDAY: ['Mon', '周一'],
  TUESDAY: ['Tue', '周二'],
  WEDNESDAY: ['Wed', '周三'],
  THURSDAY: ['Thu', '周四'],
  FRIDAY: ['Fri', '周五'],
  SATURDAY: ['Sat', '周六'],
  SUNDAY: ['Sun', '周日'],
};
