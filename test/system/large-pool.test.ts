import { expect, it } from 'vitest';
import { mutate, TestCarrier } from '../support/carrier.ts';
import { Client } from '../support/client.ts';
import { createStore, describeOnPostgres } from '../support/deployment.ts';
import { alertsAbout } from '../support/fleet.ts';
import { setSetting } from '../support/platform-api.ts';
import { sql } from '../support/postgres.ts';
import { spawnBallast } from '../support/process.ts';

// More than two of the chunks in which a pool's cards are marked.
const CARDS = 2500;

describeOnPostgres('a large pool', () => {
  it('stops each card once, through a kill and a change of its cycle', async () => {
    await using store = await createStore('PostgreSQL');
    const { env, url } = store;
    await using first = await spawnBallast(env);
    let admin = new Client(first.url).patient;
    await setSetting(admin, 'stop_resume.allowance.alert_seconds', 1);
    // It is off, so its requests wait.
    const carrier = await TestCarrier.create(admin, {
      baseUrl: 'http://127.0.0.1:1',
      enabled: false,
    });
    const carrierId = carrier.id;
    await sql(
      url,
      `insert into stop_resume_card (id, iccid, carrier_id, state)
       select gen_random_uuid(), '898600000000000' || (10000 + n), $1, 'ACTIVE' from generate_series(1, $2) as n`,
      [carrierId, CARDS],
    );
    const terms = { name: 'Large', carrierId, allowanceBytes: 1000 };
    const { id } = await mutate(admin, 'cardPoolCreate', terms, '... on CardPool { id }');
    await mutate(admin, 'cardBulkUpdate', { filter: { carrierId }, poolId: id });
    const pool = async () =>
      (await admin.data(`{ cardPool(id: "${id}") { cardCount usedBytes } }`)).cardPool;
    const stopped = async () =>
      (await admin.data('{ cards(filter: { stopReason: POOL }) { totalCount } }')).cards.totalCount;
    const requests = () =>
      sql(url, 'select action, state, count(*)::int from stop_resume_request group by 1, 2');
    await expect.poll(pool).toEqual({ cardCount: CARDS, usedBytes: 0 });

    // The last card, so that the sum is too low until all have moved to the other cycle.
    const reading = {
      iccid: `898600000000000${10_000 + CARDS}`,
      usedBytes: 1000,
      measuredAt: new Date(),
    };
    await mutate(admin, 'cardUsageReport', reading);
    await expect.poll(stopped).toBeGreaterThan(1);
    await first.kill('SIGKILL');
    await sql(
      url,
      `update pgboss.job set heartbeat_on = now() - interval '1 min' where state = 'active'`,
    );
    await using second = await spawnBallast(env);
    admin = new Client(second.url).patient;
    await expect.poll(stopped).toBe(CARDS);

    const moving = await mutate(
      admin,
      'cardPoolUpdate',
      { id, cycleStartDay: 15 },
      '... on CardPool { cycleStartsAt }',
    );
    const behind = 'select from stop_resume_card where cycle_starts_at <> $1 limit 1';
    await expect.poll(() => sql(url, behind, [moving.cycleStartsAt])).toEqual([]);
    expect(await pool()).toEqual({ cardCount: CARDS, usedBytes: 1000 });
    expect(await requests()).toEqual([{ action: 'STOP', state: 'QUEUED', count: CARDS }]);
    expect(await alertsAbout(admin, '1 pool has used up')).not.toEqual([]);

    // The first to join must not be freed before the last has brought its usage.
    const next = await mutate(
      admin,
      'cardPoolCreate',
      { ...terms, name: 'Next' },
      '... on CardPool { id }',
    );
    await mutate(admin, 'cardBulkUpdate', { filter: { carrierId }, poolId: next.id });
    const due = `select from stop_resume_card where review_at < now() + interval '3 s' limit 1`;
    await expect.poll(() => sql(url, due)).toEqual([]);
    expect(await requests()).toEqual([{ action: 'STOP', state: 'QUEUED', count: CARDS }]);

    await mutate(admin, 'cardPoolUpdate', { id: next.id, allowanceBytes: 2000 });
    await expect.poll(stopped).toBe(0);
    expect(await requests()).toEqual([{ action: 'STOP', state: 'SUPERSEDED', count: CARDS }]);
  });
});
