import { randomUUID } from 'node:crypto';
import { expect, it } from 'vitest';
import { inventory } from '../../modules/inventory/index.ts';
import type { StockOp } from '../../modules/inventory/inputs.ts';
import { deploy, describeOnPostgres } from '../support/deployment.ts';
import { countTypes, Hotel, may } from '../support/hotel.ts';
import { createKey, overrideSetting } from '../support/platform-api.ts';
import { sql } from '../support/postgres.ts';
import { lockNight, stuckTransaction, watch } from '../support/stuck.ts';

describeOnPostgres('races between two instances', () => {
  const on = deploy('PostgreSQL');

  /** Runs `count` calls at once, on each instance by turns. */
  const race = <Result>(
    hotel: Hotel,
    count: number,
    call: (hotel: Hotel, index: number) => Promise<Result>,
  ) =>
    Promise.all(
      Array.from({ length: count }, (_, index) => call(hotel.via(index % 2 ? on.a : on.b), index)),
    );
  const patiently: typeof race = (hotel, count, call) =>
    race(hotel, count, (one, index) => call(one.via(one.client.patient), index));
  const firsts = (results: object[]) =>
    results.filter((result) => 'duplicated' in result && !result.duplicated);
  const queued = () => on.a.metric('ballast_inventory_queued_operations');
  const compensateQuickly = async () => {
    await overrideSetting([on.a, on.b], 'inventory.compensation.interval_seconds', 1);
    await overrideSetting([on.a, on.b], 'inventory.compensation.grace_seconds', 1);
  };

  it('sells the last room to one of 50 buyers', async () => {
    const hotel = await Hotel.stocked(on.a, 1, 1);
    const deducts = await race(hotel, 50, (one) => one.deduct());
    expect(countTypes(deducts)).toEqual({ StockChange: 1, InsufficientStockError: 49 });
    const holds = await race(hotel, 50, (one, index) =>
      one.place(`k${index}`, { checkIn: may(2), checkOut: may(3) }),
    );
    expect(countTypes(holds)).toEqual({ HoldChange: 1, InsufficientStockError: 49 });
    expect(await hotel.used()).toEqual([1, 1]);
  });

  it('runs concurrent repeats of a deduct, a place and a release once each', async () => {
    const hotel = await Hotel.stocked(on.a, 50);
    const op = hotel.op();
    const deducts = await race(hotel, 30, (one) => one.deduct(op));
    expect(deducts).toMatchObject(Array(30).fill({ changed: 1, remain: 49 }));
    const places = await race(hotel, 30, (one) => one.place('k'));
    const releases = await race(hotel, 30, (one) => one.releaseHold('k'));
    expect([deducts, places, releases].map((results) => firsts(results).length)).toEqual([1, 1, 1]);
    expect(await hotel.entries()).toHaveLength(3);
  });

  it('gives an opId that is raced for on different nights to one of them', async () => {
    const hotel = await Hotel.stocked(on.a, ...Array(20).fill(1));
    const opId = randomUUID();
    const results = await race(hotel, 20, (one, index) =>
      one.deduct({ opId, date: may(index + 1) }),
    );
    expect(countTypes(results)).toEqual({ StockChange: 1, ConflictError: 19 });
    expect((await hotel.used()).filter(Boolean)).toEqual([1]);
  });

  it('holds nothing after a place and its release have raced', async () => {
    const hotel = await Hotel.stocked(on.a, 100, 100);
    await race(hotel, 100, async (one, index) => {
      const key = `k${index >> 1}`;
      return index % 2 ? one.place(key, { checkOut: may(3) }) : one.releaseHold(key);
    });
    expect(await hotel.used()).toEqual([0, 0]);
  });

  it('takes nights in opposite orders, and checks clean meanwhile', async () => {
    const hotel = await Hotel.stocked(on.a, ...Array(6).fill(1000));
    const days = [1, 2, 3, 4, 5, 6];
    const [, , , checks] = await Promise.all([
      patiently(hotel, 60, (one, index) => {
        const [checkIn, checkOut] = index % 4 < 2 ? [may(1), may(5)] : [may(3), may(7)];
        return one.place(`k${index}`, { checkIn, checkOut });
      }),
      patiently(hotel, 60, (one, index) =>
        one.apply((index % 2 ? days : days.toReversed()).map((day) => ({ date: may(day) }))),
      ),
      patiently(hotel, 6, (one, index) =>
        one.set(
          ...(index % 2 ? days : days.toReversed()).map((day) => ({
            from: may(day),
            total: 900 + index,
          })),
        ),
      ),
      race(hotel, 10, (one) => one.check()),
    ]);
    expect(await hotel.used()).toEqual([90, 90, 120, 120, 90, 90]);
    expect(checks).toMatchObject(Array(10).fill({ mismatchCount: 0 }));
  });

  it('goes on with other nights while one is stuck, and freezes nothing for that one', async () => {
    const hotel = await Hotel.stocked(on.a, 99, 99, 99);
    const earlier = hotel.op({ date: may(2) });
    await hotel.deduct(earlier);
    await using stuck = await lockNight(on.databaseUrl, hotel.id, may(2));
    const op = hotel.op({ date: may(2) });
    const waiting = [
      watch<unknown>(hotel.deduct(op)),
      watch(hotel.place('across', { checkOut: may(4) })),
      watch(hotel.set({ to: may(3), total: 98 })),
    ];
    await expect.poll(queued).toBe(5);

    const others = await race(hotel, 20, (one, index) =>
      one.deduct({ date: may(index < 10 ? 1 : 3) }),
    );
    expect(countTypes(others)).toEqual({ StockChange: 20 });
    expect(await hotel.deduct(earlier)).toMatchObject({ duplicated: true });
    expect(waiting.map(({ settled }) => settled)).toEqual([false, false, false]);

    for (const { promise } of waiting) {
      await expect(promise).rejects.toMatchObject({
        code: 'UNAVAILABLE',
        retryable: true,
        message: expect.stringContaining('Repeat the same request'),
      });
    }
    await stuck.end();
    expect(await hotel.deduct(op)).toMatchObject({ changed: 1, duplicated: false });
    expect(await hotel.place('across', { checkOut: may(4) })).toMatchObject({ duplicated: false });
    expect(await hotel.used()).toEqual([11, 3, 11]);
  });

  it("answers others while a crowd's batch stalls in its write", async () => {
    const [crowded, other] = [await Hotel.stocked(on.a, 99), await Hotel.stocked(on.a, 99)];
    await using stall = await stuckTransaction(on.databaseUrl, 'select pg_advisory_xact_lock(1)');
    await sql(
      on.databaseUrl,
      `create function stall() returns trigger language plpgsql as $$ begin
         while not pg_try_advisory_xact_lock(1) loop perform pg_sleep(0.02); end loop;
         return new;
       end $$;
       create trigger stall before update on inventory_stock for each row
         when (new.hotel_id = '${crowded.id}') execute function stall()`,
    );
    // In one turn of the event loop, and so in one batch.
    const service = on.servers[0]!.application.serviceOf(inventory);
    const deduct = () => service.applyOne({ kind: 'DEDUCT', ...crowded.op() } as StockOp);
    const crowd = watch(Promise.all(Array.from({ length: 20 }, deduct)));
    expect(await other.deduct()).toMatchObject({ remain: 98 });
    expect(crowd.settled).toBe(false);
    await stall.end();
    await crowd.promise;
    expect(await crowded.used()).toEqual([20]);
    await on.sql('drop function stall cascade');
  });

  it('sells the last room once when a module deducts twice at once in one transaction', async () => {
    const hotel = await Hotel.stocked(on.a, 1);
    const { application } = on.servers[0]!;
    const service = application.serviceOf(inventory);
    await application.database.transaction((transaction) => {
      const deduct = () =>
        service.applyOne({ kind: 'DEDUCT', ...hotel.op() } as StockOp, transaction);
      return Promise.all([deduct(), deduct()]);
    });
    const entries = 'select changed from inventory_entry where hotel_id = $1 order by changed';
    expect(await on.sql(entries, [hotel.id])).toEqual([{ changed: 0 }, { changed: 1 }]);
    expect(await hotel.used()).toEqual([1]);
  });

  it('looks up keys and deducts while slow requests hold every connection', async () => {
    const hotel = await Hotel.stocked(on.a, 5);
    const { client } = await createKey(on.a, 'SERVICE');
    await using _stuck = await stuckTransaction(on.databaseUrl, 'lock table platform_audit_event');
    const reads = Array.from({ length: 30 }, () =>
      watch(on.a.send('{ auditEvents { nodes { id } } }')),
    );
    await expect.poll(() => on.a.metric('ballast_running_requests')).toBe(30);
    expect(await hotel.via(client).deduct()).toMatchObject({ changed: 1 });
    expect(reads.filter(({ settled }) => settled)).toEqual([]);
  });

  it('lets reads through a crowd that waits to set a stuck night', async () => {
    const hotel = await Hotel.stocked(on.a, 5);
    await using _stuck = await lockNight(on.databaseUrl, hotel.id, may(1));
    const sets = Array.from({ length: 30 }, () => watch(hotel.set({ total: 6 })));
    await expect.poll(() => on.a.metric('ballast_running_requests')).toBeGreaterThan(20);
    expect(await hotel.used()).toEqual([0]);
    await Promise.allSettled(sets.map(({ promise }) => promise));
  });

  it('applies a waiting operation as soon as its night is free', async () => {
    const hotel = await Hotel.stocked(on.a, 1);
    await using stuck = await lockNight(on.databaseUrl, hotel.id, may(1));
    const deduct = hotel.deduct();
    await expect.poll(queued).toBe(1);
    await stuck.end();
    expect(await deduct).toMatchObject({ changed: 1 });
  });

  it.for([
    ['changed', 'update inventory_stock set total = 7 where hotel_id = $1'],
    [
      'removed and made anew',
      `with old as (delete from inventory_stock where hotel_id = $1 returning *)
       insert into inventory_stock (hotel_id, room_type_id, date, total, used, held)
       select hotel_id, room_type_id, date, 7, 0, 0 from old`,
    ],
  ] as const)('keeps the counts of a night that was %s while it waited', async ([, change]) => {
    const hotel = await Hotel.stocked(on.a, 1);
    await using other = await stuckTransaction(on.databaseUrl, change, [hotel.id]);
    const deduct = hotel.deduct();
    await other.blocksSomeone();
    await other.commit();
    expect(await deduct).toMatchObject({ changed: 1, remain: 6 });
    expect(await hotel.via(on.b).deduct()).toMatchObject({ remain: 5 });
    expect((await hotel.check()).mismatchCount).toBe(0);
  });

  it('goes on with a batch when one of its holds is stuck', async () => {
    const hotel = await Hotel.stocked(on.a, 99);
    await hotel.place('stuck', { ttlSeconds: 600 });
    const lock = 'select from inventory_hold_round where hotel_id = $1 for update';
    await using stuck = await stuckTransaction(on.databaseUrl, lock, [hotel.id]);
    const confirm = watch(hotel.confirm('stuck'));
    expect(countTypes(await race(hotel, 20, (one) => one.deduct()))).toEqual({ StockChange: 20 });
    expect(confirm.settled).toBe(false);
    await stuck.end();
    expect(await confirm.promise).toMatchObject({ hold: { expiresAt: null } });
  });

  it('refuses work past the bound of the queue, and freezes nothing', async () => {
    const hotel = await Hotel.stocked(on.a, 9);
    await overrideSetting([on.a], 'inventory.queue.max_operations', 3);
    await using stuck = await lockNight(on.databaseUrl, hotel.id, may(1));
    const waiting = hotel.apply([{}, {}, {}]);
    await expect.poll(queued).toBe(3);
    const op = hotel.op();
    await expect(hotel.deduct(op)).rejects.toMatchObject({ code: 'OVERLOADED', retryable: true });
    const rest = await on.a.post(
      `/internal/resource/hotels/${hotel.id}/room-types/double/deduct`,
      op,
    );
    expect([rest.status, await rest.json()]).toMatchObject([503, { success: false, data: null }]);
    await stuck.end();
    await waiting;
    expect(await hotel.deduct(op)).toMatchObject({ remain: 5, duplicated: false });
  });

  it("turns away a caller's large requests unread while its queue is full, and no small one", async () => {
    const hotel = await Hotel.stocked(on.a, 999);
    await overrideSetting([on.a], 'inventory.queue.max_operations', 300);
    await using stuck = await lockNight(on.databaseUrl, hotel.id, may(1));
    const large = () => hotel.apply(Array(200).fill({}));
    const waiting = large();
    await expect.poll(queued).toBe(200);
    await expect(large()).rejects.toThrow('share of work queued');

    const unread = await on.a.post('/graphql', 'not even JSON'.repeat(2000));
    expect([unread.status, unread.headers.get('retry-after')]).toEqual([503, '1']);
    expect(await unread.json()).toMatchObject({
      errors: [{ extensions: { code: 'OVERLOADED', retryable: true } }],
    });
    expect(await hotel.used()).toEqual([0]);
    await stuck.end();
    await waiting;
    await large();
    expect(await hotel.used()).toEqual([400]);
  });

  it('answers each of many large requests for one night, in one order', async () => {
    const hotel = await Hotel.stocked(on.a, 6000);
    const answers = await Promise.all(
      Array.from({ length: 6 }, () => hotel.apply(Array(1000).fill({}))),
    );
    const remains = answers.flat().map((answer) => (answer as { remain: number }).remain);
    expect(remains.toSorted((a, b) => a - b)).toEqual([...Array(6000).keys()]);
  });

  it('records a release that meets a stuck night, and finishes it later', async () => {
    await compensateQuickly();
    const hotel = await Hotel.stocked(on.a, 5, 5);
    await hotel.place('k', { checkOut: may(3) });
    await using stuck = await lockNight(on.databaseUrl, hotel.id, may(2));
    const released = await hotel.releaseHold('k');
    expect(released).toMatchObject({ hold: { state: 'RELEASE_PENDING' }, duplicated: false });
    expect(await hotel.used()).toEqual([1, 1]);
    expect(await hotel.place('k', { round: 1 })).toEqual({ __typename: 'ConflictError' });
    await stuck.end();
    await expect.poll(() => hotel.stateOf('k')).toBe('DONE');
    expect(await hotel.used()).toEqual([0, 0]);
    expect(await hotel.releaseHold('k')).toMatchObject({
      hold: { state: 'DONE' },
      duplicated: true,
    });
  });

  it('lets either the confirm or the expiry win, and releases each round once', async () => {
    await compensateQuickly();
    const hotel = await Hotel.stocked(on.a, 500);
    const keys = Array.from({ length: 240 }, (_, index) => `k${index}`);
    await patiently(hotel, keys.length, (one, index) => one.place(keys[index]!, { ttlSeconds: 1 }));

    // One confirm after another, until well past the moment of expiry.
    const confirmed = new Set<string>();
    for (const [index, key] of keys.entries()) {
      if (index === 120) await expect.poll(() => hotel.stateOf(keys.at(-1)!)).not.toBe('HELD');
      const result = await hotel.via(index % 2 ? on.a : on.b).confirm(key);
      if (result.__typename === 'HoldChange') confirmed.add(key);
    }
    await expect.poll(() => hotel.used()).toEqual([confirmed.size]);
    const states = await Promise.all(keys.map((key) => hotel.stateOf(key)));
    expect(states).toEqual(keys.map((key) => (confirmed.has(key) ? 'HELD' : 'DONE')));
    const releases = `select count(*)::int from inventory_entry where hotel_id = $1 and kind = 'RELEASE'`;
    expect(await on.sql(releases, [hotel.id])).toEqual([{ count: keys.length - confirmed.size }]);
  });
});
