import { expect, it } from 'vitest';
import { Client } from '../support/client.ts';
import { createStore, describeOnBoth, describeOnPostgres } from '../support/deployment.ts';
import { DEDUCT, Hotel, may } from '../support/hotel.ts';
import { setSetting } from '../support/platform-api.ts';
import { spawnBallast } from '../support/process.ts';
import { lockNight } from '../support/stuck.ts';
import { TRANSPORTS } from '../support/transports.ts';
import { until } from '../support/until.ts';

describeOnBoth('kill -9 under load', (kind) => {
  it('loses no acknowledged deduct, and repeats settle the rest', async () => {
    await using store = await createStore(kind);
    await using first = await spawnBallast(store.env);
    const hotel = await Hotel.stocked(new Client(first.url), 100_000);
    await setSetting(hotel.client, 'inventory.compensation.grace_seconds', 1);
    await setSetting(hotel.client, 'inventory.compensation.interval_seconds', 1);

    const answers = new Map<ReturnType<Hotel['op']>, object | undefined>();
    const buy = async () => {
      for (;;) {
        const op = hotel.op();
        answers.set(op, undefined);
        answers.set(op, await hotel.deduct(op));
      }
    };
    const buyers = Promise.allSettled(Array.from({ length: 16 }, buy));
    await until('many have bought', () => answers.size > 200);
    await hotel.place('expiring', { ttlSeconds: 1 });
    await first.kill('SIGKILL');
    await buyers;

    await using second = await spawnBallast(store.env);
    const again = hotel.via(new Client(second.url));
    await Promise.all(
      [...answers].map(async ([op, answer]) => {
        expect(await again.deduct(op)).toMatchObject(
          answer ? { ...answer, duplicated: true } : { changed: 1 },
        );
      }),
    );
    await expect.poll(() => again.stateOf('expiring')).toBe('DONE');
    expect(await again.used()).toEqual([answers.size]);
    expect(await again.check()).toMatchObject({ mismatchCount: 0 });
  });
});

describeOnPostgres('stopping', () => {
  it('finishes on SIGTERM what it accepted, over every transport, and then exits', async () => {
    await using store = await createStore('PostgreSQL');
    await using server = await spawnBallast(store.env);
    const hotel = await Hotel.stocked(new Client(server.url), 3);
    await using stuck = await lockNight(store.url, hotel.id, may(1));
    const accepted = Object.values(TRANSPORTS).map((send) =>
      send(hotel.client, DEDUCT.toString(), { input: hotel.op() }),
    );
    await expect.poll(() => hotel.client.metric('ballast_inventory_queued_operations')).toBe(3);
    const exited = server.kill('SIGTERM');
    await server.printed(/"stopping"/);
    await stuck.end();
    expect(await Promise.all(accepted)).toMatchObject(
      Array(3).fill({ data: { stockDeduct: { changed: 1 } } }),
    );
    expect(await exited).toMatchObject({ code: 0, output: expect.stringContaining('"stopped"') });
  });
});
