import { randomUUID } from 'node:crypto';
import { expect, it } from 'vitest';
import { query } from '../../server/index.ts';
import { ADD_CARDS, readBulk, startBulk } from '../stop-resume/bulks-api.ts';
import { mutate } from '../support/carrier.ts';
import { createStore, describeOnPostgres, startInstance } from '../support/deployment.ts';
import { historyOf, startFleet, switchCard } from '../support/fleet.ts';
import { spawnBallast } from '../support/process.ts';

const [STOPPED, ACTIVE] = [12_000, 40];
const TOTAL = STOPPED + ACTIVE;

describeOnPostgres('a bulk of a large filter', () => {
  it('goes on after a kill, and reaches each card once', async () => {
    await using store = await createStore('PostgreSQL');
    await using api = await startInstance({ ...store.env, BALLAST_ROLE: 'api' });
    const { client } = api;
    const sql = <Row>(text: string, values: unknown[] = []) =>
      query<Row>(api.application.database.fork(), text, values);
    await using fleet = await startFleet(client, ACTIVE);
    const carrierId = fleet.carrier.id;
    await sql(ADD_CARDS, [carrierId, '8986K0000000', STOPPED, 'STOPPED']);
    await mutate(client, 'carrierUpdate', { id: carrierId, enabled: false });
    const input = { requestId: randomUUID(), filter: { carrierId }, skipAlreadyInState: true };
    const { id } = await startBulk(client, 'STOP', input);
    const read = () => readBulk(client, id);
    const env = { ...store.env, BALLAST_ROLE: 'workers' };

    await using doomed = await spawnBallast(store.env);
    await expect
      .poll(async () => (await read()).pendingCount, { timeout: 60_000, interval: 20 })
      .toBeLessThan(TOTAL);
    await doomed.kill('SIGKILL');
    expect(await read()).toMatchObject({ finished: false });
    const [late] = await sql<{ iccid: string }>(
      `select iccid from stop_resume_card join stop_resume_bulk_target on card_id = id
       order by state, chunk limit 1`,
    );
    await switchCard(client, 'RESUME', { iccid: late!.iccid });
    expect(await startBulk(client, 'STOP', input)).toMatchObject({ id });

    await mutate(client, 'carrierUpdate', { id: carrierId, enabled: true });
    await using _survivor = await startInstance(env);
    await expect.poll(read, { timeout: 150_000, interval: 500 }).toMatchObject({ finished: true });
    const wasActive = fleet.iccids.includes(late!.iccid);
    const stopped = fleet.iccids.filter((iccid) => iccid !== late!.iccid);
    expect(await read()).toMatchObject({
      cardCount: ACTIVE,
      skips: { ALREADY_IN_STATE: STOPPED },
      progress: wasActive ? { SUCCEEDED: ACTIVE - 1, SUPERSEDED: 1 } : { SUCCEEDED: ACTIVE },
    });
    const stops = fleet.switches().filter(({ operation }) => operation === 'STOP_CARD');
    expect(stops).toHaveLength(stopped.length);
    expect(new Set(stops.map(({ parameters }) => parameters?.iccid))).toEqual(new Set(stopped));
    await expect.poll(async () => (await historyOf(client, late!.iccid)).state).toBe('ACTIVE');
    expect(await sql(`select iccid from stop_resume_card where stop_reasons = '[]'`)).toEqual([
      late,
    ]);
  }, 240_000);
});
