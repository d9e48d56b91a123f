import { randomUUID } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { stuckTransaction, watch } from '../support/stuck.ts';
import { until } from '../support/until.ts';
import { openDesk, order, post } from './orders-api.ts';
import { withOrders } from './orders-module.ts';

const NEIGHBOURS = 12;
const PLACED = { replayed: null, result: { __typename: 'Order' } };
const isAlone = anyDatabase() === 'embedded';

const newKeys = () => Array.from({ length: NEIGHBOURS }, () => randomUUID());

describe('keys that share commits', () => {
  const on = deploy(anyDatabase(), withOrders);

  it('runs each once and keeps its own answer, when two instances get them in opposite orders', async () => {
    await using desk = await openDesk(on);
    const mutations = ['plain', 'plainOnce', 'plainRepeatable'] as const;
    const requests = newKeys().map((key, index) => (client: typeof on.a) => {
      return order(client, mutations[index % mutations.length]!, desk.input, key);
    });
    const [forwards, again, backwards] = await Promise.all([
      Promise.all(requests.map((send) => send(on.a))),
      Promise.all(requests.map((send) => send(on.a))),
      Promise.all(requests.toReversed().map((send) => send(on.b))),
    ]);
    backwards.reverse();
    for (const [index, send] of requests.entries()) {
      const answers = [forwards, again, backwards].map((all) => all[index]!);
      const originals = answers.filter(({ code, replayed }) => code !== 'IN_PROGRESS' && !replayed);
      expect(originals).toMatchObject([PLACED]);
      expect(await send(on.b)).toEqual({ ...originals[0], replayed: 'true' });
    }
    expect([desk.runs(), await desk.committed()]).toEqual([NEIGHBOURS, NEIGHBOURS]);
  });

  it('replays a response that is too long to share a statement', async () => {
    await using desk = await openDesk(on);
    const aliases = Array.from(
      { length: 200 },
      (_, index) => `${`a${index}`.padEnd(100, '_')}: id`,
    );
    const query = `mutation { plainRepeatable(input: { desk: "${desk.input.desk}" }) {
      ... on Order { ${aliases.join(' ')} } } }`;
    const first = await post(on.a, { query }, desk.key);
    expect(Object.keys(first.body.data.plainRepeatable)).toHaveLength(aliases.length);
    expect(await post(on.b, { query }, desk.key)).toEqual({ ...first, replayed: 'true' });
  });

  it('fails only the request whose claim the database refuses', async () => {
    await using desk = await openDesk(on);
    await on.sql(`alter table idempotency_claim add check (label <> '${desk.key}')`);
    const keys = newKeys();
    const answers = await Promise.all(
      keys.toSpliced(5, 0, desk.key).map((key) => order(on.a, 'plainRepeatable', desk.input, key)),
    );
    expect(answers.splice(5, 1)).toMatchObject([{ code: 'INTERNAL' }]);
    expect(answers).toMatchObject(keys.map(() => PLACED));
    expect(desk.runs()).toBe(NEIGHBOURS);
  });

  it.skipIf(isAlone)(
    'answers the others while one key is locked at its claim, and another at its end',
    async () => {
      const [atClaim, atEnd, others] = [randomUUID(), randomUUID(), newKeys()];
      await using desk = await openDesk(
        on,
        'succeed',
        ...[atEnd, ...others].map(() => 'hold' as const),
      );
      const send = (key: string) => order(on.a, 'plainRepeatable', desk.input, key);
      await send(atClaim);
      const [{ row }] = await on.sql(
        'delete from idempotency_claim as claim where label = $1 returning to_json(claim) as row',
        [atClaim],
      );
      const ending = watch(send(atEnd));
      await until('its work runs', () => desk.runs() === 2);
      await using stuck = await stuckTransaction(
        on.databaseUrl,
        'insert into idempotency_claim select * from json_populate_record(null::idempotency_claim, $1)',
        [row],
      );
      await stuck.query('select from idempotency_claim where label = $1 for update', [atEnd]);

      const answers = Promise.all(others.map(send));
      const claiming = watch(send(atClaim));
      await until('the others run', () => desk.runs() === 2 + NEIGHBOURS);
      desk.release();
      expect(await answers).toMatchObject(others.map(() => PLACED));
      expect([claiming.settled, ending.settled]).toEqual([false, false]);

      await stuck.end();
      const firsts = [await claiming.promise, await ending.promise, ...(await answers)];
      const repeats = await Promise.all([atClaim, atEnd, ...others].map(send));
      expect(repeats).toEqual(firsts.map((first) => ({ ...first, replayed: 'true' })));
    },
  );
});
