import { expect, it } from 'vitest';
import { deploy, describeOnPostgres } from '../support/deployment.ts';
import { ask, named } from '../support/hold-requests.ts';
import { Hotel } from '../support/hotel.ts';
import { overrideSetting } from '../support/platform-api.ts';
import { sql } from '../support/postgres.ts';
import { stuckTransaction } from '../support/stuck.ts';
import { until } from '../support/until.ts';

// Holds up the next write of rounds, after its read and before it has locked any of them.
const STALL_NEXT_WRITE = `
  create sequence if not exists writes;
  alter sequence writes restart;
  create or replace function stall() returns trigger language plpgsql as $$ begin
    if nextval('writes') > 1 then return null; end if;
    while not pg_try_advisory_xact_lock(1) loop perform pg_sleep(0.02); end loop;
    return null;
  end $$;
  create or replace trigger stall before insert on inventory_hold_round execute function stall()`;

const CHANGES = {
  confirm: (hotel: Hotel) => hotel.confirm('k'),
  move: (hotel: Hotel) => hotel.move('k', { qty: 2 }),
  extension: (hotel: Hotel) => ask(hotel, 'holdExtend', { ...named(hotel, 'k'), ttlSeconds: 600 }),
};

describeOnPostgres('a hold that expires while an instance stalls', () => {
  const on = deploy('PostgreSQL');

  it.each(Object.entries(CHANGES))(
    'does not let a stalled %s win after its repeat was refused',
    async (_, change) => {
      // It stays pending, so that only the repeat's own write can defeat the stalled one.
      await overrideSetting([on.a, on.b], 'inventory.compensation.grace_seconds', 600);
      const hotel = await Hotel.stocked(on.a, 5);
      await using stall = await stuckTransaction(on.databaseUrl, 'select pg_advisory_xact_lock(1)');
      await hotel.place('k', { ttlSeconds: 3 });
      await sql(on.databaseUrl, STALL_NEXT_WRITE);
      const stalled = change(hotel);
      await until(
        'it stalls',
        async () => (await on.sql('select from writes where is_called')).length,
      );
      const other = hotel.via(on.b);
      await expect.poll(() => other.stateOf('k')).toBe('RELEASE_PENDING');

      expect(await change(other)).toMatchObject({ __typename: 'ConflictError' });
      await stall.end();
      expect(await stalled).toMatchObject({ __typename: 'ConflictError' });
      expect(await other.hold('k')).toMatchObject({ round: 0, state: 'RELEASE_PENDING' });
    },
  );
});
