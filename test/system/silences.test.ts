import { expect, it } from 'vitest';
import { query } from '../../server/index.ts';
import { createStore, deploy, describeOnBoth, startInstance } from '../support/deployment.ts';
import { openChannel } from '../support/outbox.ts';
import { pauseOutsideCalls, resumeOutsideCalls } from '../support/outside-calls-api.ts';
import { createSilence, endSilence, listSilences } from '../support/silences-api.ts';

/** More than one transaction releases. */
const MANY = 5200;

describeOnBoth('a silence that ends while no instance runs', (kind) => {
  it('is released by the next to start, in a pause too, and sent when calls resume', async () => {
    await using store = await createStore(kind);
    await using first = await startInstance(store.env);
    await using channel = await openChannel(first.client, { kind: 'SLACK' });
    const { id } = await createSilence(first.client, { channels: [channel.name] });
    await channel.reportMany(3);
    await pauseOutsideCalls([first]);
    // With no event, so that this instance does not notice.
    const end = 'update notifications_silence set ends_at = now() where id = $1';
    await query(first.application.database.fork(), end, [id]);
    await first.stop();

    await using next = await startInstance(store.env);
    channel.admin = next.client;
    await channel.allReach(3, 'READY');
    expect(channel.requests).toEqual([]);
    await resumeOutsideCalls(next.client);
    await channel.allReach(3, 'ACCEPTED');
    expect(channel.requests).toHaveLength(1);
  });
});

describeOnBoth('a silence that holds thousands', (kind) => {
  const on = deploy(kind);

  it('lets go of them all', async () => {
    await using channel = await openChannel(on.a, { kind: 'SLACK' });
    const silence = await createSilence(on.a, { channels: [channel.name] });
    const id = await channel.report();
    await on.sql(
      `insert into notifications_notification
       select copy.*
       from notifications_notification as n, generate_series(2, $2::int) as number,
         jsonb_populate_record(n, jsonb_build_object(
           'id', md5(number::text), 'dedupe_key', null)) as copy
       where n.id = $1`,
      [id, MANY],
    );
    expect(await listSilences(on.b)).toMatchObject([{ heldCount: MANY }]);
    await endSilence(on.b, silence);
    await channel.allReach(MANY, 'ACCEPTED');
    const told = channel.requests.map(({ json }) =>
      Number(/Summary of (\d+)/.exec(json.text)?.[1]),
    );
    expect(told.reduce((sum, count) => sum + count)).toBe(MANY);
  });
});
