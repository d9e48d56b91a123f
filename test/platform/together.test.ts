import { expect, it } from 'vitest';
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
});
