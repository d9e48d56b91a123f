import { expect, it } from 'vitest';
import { mutate } from '../support/carrier.ts';
import { deploy, describeOnPostgres } from '../support/deployment.ts';
import { startFleet } from '../support/fleet.ts';
import { stuckTransaction } from '../support/stuck.ts';

describeOnPostgres('a change of configuration', () => {
  const on = deploy('PostgreSQL');

  it('reaches the other instance however far behind the event feed is', async () => {
    await using fleet = await startFleet(on.a);
    const call = async () => (await fleet.carrier.via(on.b).call()).__typename;
    await expect.poll(call).toBe('CarrierReply');
    // As behind a flood of events: nothing that is published from now on gets its turn.
    await using _feed = await stuckTransaction(
      on.databaseUrl,
      'select from platform_event_feed for update',
    );

    await mutate(on.a, 'carrierUpdate', { id: fleet.carrier.id, enabled: false });
    // Well before the reload that is only for safety.
    await expect.poll(call, { timeout: 30_000 }).not.toBe('CarrierReply');
  });
});
