import { expect, it } from 'vitest';
import { weekdaysIn } from './restriction-cells.ts';

it.each([
  ['Fri, Sat', 'FR SA'],
  ['friday and SATURDAY', 'FR SA'],
  ['Mon. – Thurs.', 'MO TU WE TH'],
  ['Sat to Mon', 'MO SA SU'],
  ['Tu/We; Su', 'TU WE SU'],
  ['周五、周六', 'FR SA'],
  ['星期一至星期三，星期天', 'MO TU WE SU'],
  ['五六日', 'FR SA SU'],
  ['每天', 'MO TU WE TH FR SA SU'],
])('reads %s as days of the week', (text, days) => {
  expect(weekdaysIn(text)?.map((day) => day.slice(0, 2))).toEqual(days.split(' '));
});

it.each(['1,7', 'weekend', '周末', '工作日', 'Mon-', 'Mon-Wed-Fri', 'S', ',', 'not Sunday'])(
  'does not guess which days %s means',
  (text) => expect(weekdaysIn(text)).toBeUndefined(),
);
