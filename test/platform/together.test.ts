import { beforeEach, describe, expect, it, vi } from 'vitest';
import { type Transaction, together } from '../../server/index.ts';
import { deploy, describeOnBoth } from '../support/deployment.ts';

describeOnBoth('statements that a batch sends together', (kind) => {
  const on = deploy(kind, []);
  const add = (transaction: Transaction, id: number) =>
    transaction.query('insert into steps select $1::int, count(*) from steps', [id]);
  const send = (...ids: number[]) =>
    on.servers[0]!.application.database.batch((transaction) =>
      together(...ids.map((id) => add(transaction, id))),
    );

  it('run in order, fail as one with the first error, and leave the connection usable', async () => {
    await on.sql('create table steps (id int primary key, earlier int)');
    await send(3, 1, 2);
    await expect(send(4, 1, 5)).rejects.toThrow('duplicate key');
    await send(6);
    expect(await on.sql('select id from steps order by earlier')).toEqual(
      [3, 1, 2, 6].map((id) => ({ id })),
    );
  });

  describe('that nobody waits for', () => {
    const note = (transaction: Transaction, id: number) =>
      transaction.write(
        'insert into notes values ($1::int)',
        [`${id}`],
        () => new Error(`No ${id}.`),
      );
    const batch = (work: (transaction: Transaction) => Promise<unknown>) =>
      on.servers[0]!.application.database.batch(work);
    const notes = async () =>
      (await on.sql('select id from notes order by id')).map(({ id }) => id);
    beforeEach(async () => {
      await on.sql('drop table if exists notes');
      await on.sql('create table notes (id int primary key)');
      await batch((transaction) => note(transaction, 1));
    });

    it.each(['the commit', 'a read'])(
      'throw their first failure at %s, and leave nothing',
      async (next) => {
        const afterCommit = vi.fn();
        const failing = batch(async (transaction) => {
          transaction.afterCommit(afterCommit);
          for (const id of [2, 1, 3]) await note(transaction, id);
          if (next === 'a read') await transaction.query('select 1');
        });
        await expect(failing).rejects.toThrow('No 1.');
        expect([await notes(), afterCommit.mock.calls]).toEqual([[1], []]);
      },
    );

    it('do not commit when the work fails after them, and hide no earlier error', async () => {
      const thrown = batch(async (transaction) => {
        await note(transaction, 2);
        throw new Error('Too late.');
      });
      await expect(thrown).rejects.toThrow('Too late.');
      const divided = batch((transaction) =>
        together(transaction.query('select 1 / 0'), note(transaction, 3)),
      );
      await expect(divided).rejects.toThrow('division by zero');
      expect(await notes()).toEqual([1]);
    });

    it('fail only the savepoint that they are in', async () => {
      await batch(async (transaction) => {
        await note(transaction, 2);
        await expect(transaction.savepoint(() => note(transaction, 1))).rejects.toThrow('No 1.');
        await note(transaction, 3);
      });
      expect(await notes()).toEqual([1, 2, 3]);
    });
  });
});
