import { describe, expect, it } from 'vitest';
import { bySpelling, spellingsOf, toIccid } from '../iccid.ts';
import { StateWords } from './card-states.ts';
import { readSize, writeSize } from './data-sizes.ts';

const [KB, MB, GB] = [1024, 1024 ** 2, 1024 ** 3];

describe('an ICCID', () => {
  const card = '8944100000000000777';

  it.each(['8944 1000 0000 0000 777', '894410-000000-0000777', `="${card}"`, `'${card}`])(
    'is read from %s',
    (text) => expect(toIccid(text)).toBe(card),
  );

  it.each([`${card} 1`, 'not the name of any card', `="${card}`])('is not read from %s', (text) =>
    expect(toIccid(text)).toBeUndefined(),
  );

  it('has the same spellings with and without padding, its own first', () => {
    expect(spellingsOf(`${card}F`)).toEqual([`${card}F`, card, `${card}FF`]);
    expect(spellingsOf(card)).toEqual([card, `${card}F`, `${card}FF`]);
    const both = new Map([card, `${card}F`].map((one) => [one, one]));
    expect([card, `${card}F`].map((one) => bySpelling(both, one))).toEqual([...both.keys()]);
  });

  it.each(['89441000000000007F', '898600B23456789012AF', '8944100000000000777123'])(
    'has no other spelling than %s',
    (one) => expect(spellingsOf(one)).toEqual([one]),
  );
});

describe('an amount of data', () => {
  it.each([
    ['500MB', 500 * MB],
    ['1.5 GB', 1.5 * GB],
    ['1,5 gb', 1.5 * GB],
    ['0.125GiB', GB / 8],
    ['2G', 2 * GB],
    ['３０兆', 30 * MB],
    ['1,024 MB', GB],
    ['1 536,5 KB', 1536.5 * KB],
    ['1.000 bytes', 1000],
  ])('is read from %s', (text, bytes) => {
    expect(readSize(text)).toEqual({ bytes });
    expect(readSize(writeSize(bytes))).toEqual({ bytes });
  });

  it('may have an exponent in a column with a unit above bytes', () => {
    expect(readSize('1.5E+03', 'MB')).toEqual({ bytes: 1500 * MB });
    expect(readSize('1.07374E+11', 'B')).toHaveProperty('problem');
  });

  it("has its column's unit unless it names one", () => {
    expect([readSize('30', 'MB'), readSize('1G', 'MB')]).toEqual([
      { bytes: 30 * MB },
      { bytes: GB },
    ]);
  });

  it.each([
    ['500', 'has no unit'],
    ['1.024 MB', 'may mean 1.024 or 1024 MB'],
    ['1,500 GB', 'may mean 1.5 or 1500 GB'],
    ['-1 GB', 'must be an amount'],
    ['10 Mbit', 'must be an amount'],
  ])('is not guessed from %s', (text, problem) => {
    expect(readSize(text)).toEqual({ problem: expect.stringContaining(problem) });
  });
});

describe('a word for a state', () => {
  const words = new StateWords({ statesOf: () => ({ 1: null, 2: 'ACTIVE', new: 'STOPPED' }) });
  const read = (state: string) => words.read({ line: 7, cells: { state } }, 'carrier');

  it.each(['欠费停机', '达量停机', '停机（欠费）', '停机保号', 'Suspended'])(
    '%s is STOPPED',
    (word) => expect(read(word)).toEqual({ state: 'STOPPED' }),
  );

  it.each(['待激活', '沉默期', 'Test Ready', '已销户'])('%s is UNKNOWN, and kept', (word) =>
    expect(read(word)).toMatchObject({ state: 'UNKNOWN', carrierState: word }),
  );

  it("means what the carrier's protocol says, in its spelling", () => {
    expect(['1', '2', 'New'].map(read)).toMatchObject([
      { state: 'UNKNOWN', carrierState: '1' },
      { state: 'ACTIVE', carrierState: '2' },
      { state: 'STOPPED', carrierState: 'new' },
    ]);
  });

  it.each(['未停机', '待停机', '解除停机', '停机中止', '3'])('%s is named', (word) =>
    expect(() => read(word)).toThrow(`Line 7: state "${word}" is no known word`),
  );
});
