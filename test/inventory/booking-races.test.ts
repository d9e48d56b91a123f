import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { createStore, deploy, describeOnPostgres, startInstance } from '../support/deployment.ts';
import { ask, named, stay } from '../support/hold-requests.ts';
import { countTypes, Hotel, may } from '../support/hotel.ts';
import { sql } from '../support/postgres.ts';
import { lockNight, stuckTransaction } from '../support/stuck.ts';
import { until } from '../support/until.ts';

const times = <Item>(count: number, make: (index: number) => Item) =>
  Array.from({ length: count }, (_, index) => make(index));

describeOnPostgres('bookings that race between two instances', () => {
  const on = deploy('PostgreSQL');
  const either = (hotel: Hotel, index: number) => hotel.via((index % 2 ? on.a : on.b).patient);

  it('places a group once that is sent many times at once, in either order', async () => {
    // A second copy would not fit, so one that ran as new would also show as a refusal.
    const hotel = await Hotel.stocked(on.a, 1, 2, 1);
    const send = (holds: object[]) =>
      Promise.all(
        times(20, (index) =>
          ask(either(hotel, index), 'holdPlaceAll', {
            holds: index % 4 < 2 ? holds : holds.toReversed(),
          }),
        ),
      );
    const placed = await send([stay(hotel, 'a', 1, 3), stay(hotel, 'b', 2, 4)]);
    const refused = await send([stay(hotel, 'c', 1, 3), stay(hotel, 'd', 2, 4)]);
    expect([placed, refused].map(countTypes)).toEqual([
      { HoldsPlaced: 20 },
      { InsufficientStockError: 20 },
    ]);
    for (const answers of [placed, refused]) {
      expect(answers.filter(({ duplicated }) => !duplicated)).toHaveLength(1);
    }
    expect(new Set(placed.map(({ holds }) => holds[0].groupId)).size).toBe(1);
    expect(new Set(refused.map(({ key }) => key)).size).toBe(1);
    expect(await hotel.used()).toEqual([1, 2, 1]);
    expect(await hotel.entries()).toHaveLength(4);
    expect(await hotel.check()).toMatchObject({ mismatchCount: 0 });
  });

  it('lets either the extension or the expiry win, and frees no extended hold', async () => {
    const hotel = await Hotel.stocked(on.a, 500);
    const keys = times(100, (index) => `k${index}`);
    const extend = async (key: string, index: number) => {
      const placed = await ask(
        either(hotel, index),
        'holdPlace',
        stay(hotel, key, 1, 2, { ttlSeconds: 3 }),
      );
      // The first is in time and the last too late. The others are spread around their expiry.
      if (key === keys.at(-1)) await expect.poll(() => hotel.stateOf(key)).toBe('DONE');
      else if (index > 0)
        await sleep(Date.parse(placed.hold.expiresAt) - Date.now() + (index - 70) * 4);
      return ask(either(hotel, index + 1), 'holdExtend', { ...named(hotel, key), ttlSeconds: 600 });
    };
    const answers = [await extend(keys[0]!, 0)];
    answers.push(...(await Promise.all(keys.slice(1).map((key, index) => extend(key, index + 1)))));
    expect(Object.keys(countTypes(answers))).toEqual(['HoldChange', 'ConflictError']);

    const won = answers.filter(({ hold }) => hold).length;
    await expect.poll(() => hotel.used()).toEqual([won]);
    expect(await Promise.all(keys.map((key) => hotel.hold(key)))).toMatchObject(
      answers.map(({ hold }) =>
        hold ? { state: 'HELD', expiresAt: hold.expiresAt } : { state: 'DONE' },
      ),
    );
    expect(await hotel.check()).toMatchObject({ mismatchCount: 0 });
  });

  it('sells nothing after the answer that closes a night under a stream of sales', async () => {
    const hotel = await Hotel.stocked(on.a, 100_000);
    let [sold, isClosed] = [0, false];
    const late: object[] = [];
    const sell = async (index: number) => {
      const one = either(hotel, index);
      for (let sent = 0; late.length < 60; sent++) {
        const isLate = isClosed;
        const answer =
          index < 12
            ? await one.deduct()
            : await ask(one, 'holdPlace', stay(hotel, `${index} ${sent}`, 1, 2));
        if (answer.__typename !== 'InsufficientStockError') sold++;
        if (isLate) late.push(answer);
      }
    };
    const sellers = Promise.all(times(16, sell));
    await expect.poll(() => sold).toBeGreaterThan(100);
    const closing = await either(hotel, 0).restrict({ closed: true });
    isClosed = true;
    const usedAtAnswer = await hotel.used();
    await sellers;

    expect(closing).toMatchObject({ changed: 1 });
    expect(late).toMatchObject(
      late.map(() => ({ __typename: 'InsufficientStockError', remain: 0 })),
    );
    expect([usedAtAnswer, await hotel.used()]).toEqual([[sold], [sold]]);
    // It would find a sale that committed between the closing and its answer, too.
    expect(await hotel.check()).toMatchObject({ mismatchCount: 0 });
  });
});

const WAITERS = `
  select distinct pid from pg_locks where not granted and pid in (
    select pid from pg_locks where database = (select oid from pg_database where datname = current_database()))`;

type Gate = Awaited<ReturnType<typeof stuckTransaction>>;

/**
 * Sends three rows from one instance, and their reverse from the other, while the middle one is locked.
 * If each took its rows as they came, both would have their first when the gate opens, and deadlock.
 */
async function cross<Row>(
  [one, other]: readonly [Hotel, Hotel],
  closing: Promise<Gate>,
  rows: (side: number) => Row[],
  send: (hotel: Hotel, rows: Row[]) => Promise<unknown>,
) {
  await using gate = await closing;
  const answers = Promise.all([send(one, rows(0)), send(other, rows(1).toReversed())]);
  let isAnswered = false;
  void answers.finally(() => (isAnswered = true)).catch(() => {});
  // A release that has waited too long answers without its nights.
  await until('both wait', async () => isAnswered || (await gate.query(WAITERS)).rowCount! > 1);
  await gate.end();
  return answers;
}

describeOnPostgres('crossed orders', () => {
  async function crossAll(url: string, sides: readonly [Hotel, Hotel]) {
    const [hotel] = sides;
    const days = [1, 2, 3];
    await hotel.set({ to: may(3), total: 9 });
    const night = () => lockNight(url, hotel.id, may(2));
    const lockRound = `select from inventory_hold_round where hotel_id = $1 and key = '0 2' for update`;
    const stays = (side: number) => days.map((day) => stay(hotel, `${side} ${day}`, day, day + 1));
    const rounds = () => days.map((day) => named(hotel, `0 ${day}`));
    const all = (name: Parameters<typeof ask>[1]) => (side: Hotel, holds: object[]) =>
      ask(side, name, { holds });

    const placed = await cross(sides, night(), stays, all('holdPlaceAll'));
    const round = stuckTransaction(url, lockRound, [hotel.id]);
    const confirmed = await cross(sides, round, rounds, all('holdConfirmAll'));
    const released = await cross(sides, night(), rounds, all('holdReleaseAll'));
    expect(countTypes([...placed, ...confirmed, ...released] as { __typename: string }[])).toEqual({
      HoldsPlaced: 2,
      HoldsChanged: 4,
    });
    const ops = () => days.map((day) => ({ date: may(day) }));
    await cross(sides, night(), ops, (side, rows) => side.apply(rows));
    const totals = () => days.map((day) => ({ from: may(day), total: 8 }));
    await cross(sides, night(), totals, (side, rows) => side.set(...rows));
    await expect
      .poll(() => hotel.calendar())
      .toMatchObject(times(3, () => ({ total: 8, used: 3, held: 1 })));
    expect(await hotel.check()).toMatchObject({ mismatchCount: 0 });
  }

  it('make no deadlock of places, confirms, releases, deducts or totals', async () => {
    await using store = await createStore('PostgreSQL');
    const { url, env } = store;
    // By default PostgreSQL looks for a deadlock only after Ballast's lock timeout has hidden it.
    await sql(
      url,
      `alter database "${new URL(url).pathname.slice(1)}" set deadlock_timeout = '1ms'`,
    );
    {
      await using a = await startInstance(env);
      await using b = await startInstance(env);
      for (let turn = 0; turn < 3; turn++) {
        const hotel = new Hotel(a.client.patient);
        await crossAll(url, [hotel, hotel.via(b.client.patient)]);
      }
    }
    // A connection has reported all its counts only once it has ended.
    const others = `select from pg_stat_activity where datname = current_database()
      and backend_type = 'client backend' and pid <> pg_backend_pid()`;
    await expect.poll(() => sql(url, others)).toEqual([]);
    const deadlocks =
      'select deadlocks::int from pg_stat_database where datname = current_database()';
    expect(await sql(url, deadlocks)).toEqual([{ deadlocks: 0 }]);
  });
});
