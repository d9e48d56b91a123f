import { expect, test } from 'vitest';
import { readDate } from './dates.ts';

const read = (day: string) => readDate({ line: 7, cells: { day } }, 'day');

test.each([
  ['2031-05-01', '2031-05-01'],
  ['2031/5/1', '2031-05-01'],
  ['2031.05.01', '2031-05-01'],
  ['20310501', '2031-05-01'],
  ['2031年5月1日', '2031-05-01'],
  ['01-MAY-2031', '2031-05-01'],
  ['Sept 1st, 2031', '2031-09-01'],
  ['13/5/2031', '2031-05-13'],
  ['5/13/2031', '2031-05-13'],
  ['Thu 01/05/2031', '2031-05-01'],
  ['Sunday, May 4th, 2031', '2031-05-04'],
  ['2031-05-04 (日)', '2031-05-04'],
  ["'2031-05-01\u200e", '2031-05-01'],
  ['05.05.2031', '2031-05-05'],
  ['2031-05-01 23:30:00', '2031-05-01'],
  ['2031-05-01T00:00:00.000+08:00', '2031-05-01'],
])('reads %s as %s', (text, date) => {
  expect(read(text)).toBe(date);
});

test('refuses a date that can mean two days, and names both', () => {
  expect(() => read('03/04/2031')).toThrow(
    'Line 7: day "03/04/2031" is ambiguous, as it may mean 2031-04-03 or 2031-03-04',
  );
});

test.each([
  ['03/04/2031', 'DMY', '2031-04-03'],
  ['03/04/2031', 'MDY', '2031-03-04'],
  ['3 April 2031', 'MDY', '2031-04-03'],
  ['2031/3/4', 'DMY', '2031-03-04'],
] as const)('reads %s in the order %s as %s', (day, order, date) => {
  expect(readDate({ line: 7, cells: { day } }, 'day', order)).toBe(date);
});

test('refuses a date that contradicts the order given', () => {
  expect(() => readDate({ line: 7, cells: { day: '13/5/2031' } }, 'day', 'MDY')).toThrow(
    'is not a day that exists in the order MDY',
  );
});

test.each(['2031-02-29', '2031-13-01', '13/5/31', '1 Mai 2031', '2031-05-01T23:00Z'])(
  'refuses "%s"',
  (text) => {
    expect(() => read(text)).toThrow(`Line 7: day "${text}" is not a day that exists`);
  },
);

test.each([
  ['0231-05-01', 'has the year 0231'],
  ['20311-05-01', 'has the year 20311'],
  ['13/5/3031', 'has the year 3031'],
  ['231年5月1日', 'has the year 231'],
  ['47969', "is a spreadsheet's number for a day"],
  ['1-May', 'has no year'],
  ['Fri 2031-05-01', 'names another day of the week'],
])('refuses "%s", which %s', (text, cause) => {
  expect(() => read(text)).toThrow(cause);
});
