import { expect, it } from 'vitest';
import { AutocommitWatch } from './autocommit-watch.ts';

function message(type: string, ...strings: string[]) {
  const body = Buffer.from(strings.map((text) => `${text}\0`).join(''));
  const header = Buffer.alloc(5, type);
  header.writeUInt32BE(body.length + 4, 1);
  return Buffer.concat([header, body]);
}
const simple = (sql: string) => message('Q', sql);
const bound = (name: string) => Buffer.concat([message('B', '', name), message('S')]);
const prepared = (name: string, sql: string) =>
  Buffer.concat([message('P', name, sql), bound(name)]);

function writesIn(...chunks: Buffer[]) {
  const watch = new AutocommitWatch();
  return chunks.map((chunk) => watch.writesIn(chunk));
}

it.for([
  ['insert into a values (1)', true],
  ['update "a" as "a0" set b = 1', true],
  ['with gone as (DELETE FROM a returning 1) select from gone', true],
  ['select from a for update skip locked', false],
] as const)('says of `%s` that it writes: %s', ([sql, writes]) => {
  expect(writesIn(simple(sql), prepared('', sql))).toEqual([writes, writes]);
});

it('knows a prepared statement by its name', () => {
  const [write, read] = [prepared('w', 'delete from a'), prepared('r', 'select 1')];
  expect(writesIn(write, read, bound('w'), bound('r'))).toEqual([true, false, true, false]);
});

it('passes over the writes of a transaction, also after a savepoint', () => {
  const write = simple('delete from a');
  const pipelined = Buffer.concat([simple('begin'), write]);
  const found = writesIn(
    pipelined,
    simple('rollback to savepoint s'),
    write,
    simple('commit'),
    write,
  );
  expect(found).toEqual([false, false, false, false, true]);
});
