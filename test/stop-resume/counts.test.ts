import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { mutate } from '../support/carrier.ts';
import type { Client } from '../support/client.ts';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { createKey, overrideSetting } from '../support/platform-api.ts';
import { until } from '../support/until.ts';
import { importCards, newFleet } from './files-api.ts';
import { newCard, report } from './reports-api.ts';

const COUNTS = '{ total active stopped unknown }';
const CARDS = 12;
const TENANTS = ['north', 'south'];
const STATES = ['ACTIVE', 'STOPPED', 'UNKNOWN'];
const COUNTED = `
  select count(*)::int as total, count(*) filter (where state = 'ACTIVE')::int as active,
    count(*) filter (where state = 'STOPPED')::int as stopped,
    count(*) filter (where state = 'UNKNOWN')::int as unknown
  from stop_resume_card where retired_at is null
    and ($1::uuid is null or carrier_id = $1) and ($2::text is null or tenant_id = $2)`;

const step = fc.record({
  card: fc.nat(CARDS + 2),
  kind: fc.constantFrom('create', 'update', 'update', 'report'),
  carrier: fc.nat(1),
  tenantId: fc.constantFrom(null, ...TENANTS),
  state: fc.constantFrom(...STATES),
  retired: fc.constantFrom(true, false, false, null),
});

async function countsOf(client: Client, carrierId?: string | null, tenantId?: string | null) {
  const query = `query ($carrierId: ID, $tenantId: ID) {
    cardCounts(carrierId: $carrierId, tenantId: $tenantId) ${COUNTS} }`;
  return (await client.data(query, { carrierId, tenantId })).cardCounts;
}

describeOnBoth('the counts of cards', (kind) => {
  const on = deploy(kind);
  const untilFolded = () =>
    until(
      'the deltas are folded',
      async () => (await on.sql('select from stop_resume_count_delta')).length === 0,
    );

  it('equal a count of the rows through imports, moves, retiring and folding', async () => {
    await overrideSetting([on.a, on.b], 'stop_resume.counts.fold_seconds', 1);
    const fleets = [await newFleet(on.a), await newFleet(on.a)];
    const { iccid: iccidOf, code } = fleets[0]!;
    const compare = async () => {
      for (const carrierId of [null, ...fleets.map(({ id }) => id)]) {
        for (const tenantId of [null, ...TENANTS]) {
          const [counted] = await on.sql(COUNTED, [carrierId, tenantId]);
          expect(await countsOf(on.b, carrierId, tenantId)).toEqual(counted);
        }
      }
    };
    for (const shift of [0, 1]) {
      const row = (card: number) => `${iccidOf(card)},${code},${STATES[(card + shift) % 2]}`;
      await importCards(
        on.a,
        Array.from({ length: CARDS - 1 + shift }, (_, card) => row(card)),
      );
    }
    expect(await countsOf(on.a)).toEqual({ total: CARDS, active: 6, stopped: 6, unknown: 0 });

    const rounds = await fc.sample(fc.array(step, { minLength: 15, maxLength: 15 }), {
      seed: 7,
      numRuns: 3,
    });
    for (const steps of rounds) {
      await Promise.all(
        steps.map(({ card, kind, carrier, retired, ...values }) => {
          const client = card % 2 ? on.a : on.b;
          const input = { iccid: iccidOf(card), carrierId: fleets[carrier]!.id, ...values };
          if (kind === 'report') return report(client, { iccid: input.iccid });
          if (kind === 'create') return mutate(client, 'cardCreate', input);
          return mutate(client, 'cardUpdate', { ...input, retired });
        }),
      );
      await compare();
    }
    await untilFolded();
    await compare();
    const { id } = fleets[1]!;
    const { carrier } = await on.a.data(`{ carrier(id: "${id}") { cardCounts ${COUNTS} } }`);
    expect([carrier.cardCounts]).toEqual(await on.sql(COUNTED, [id, null]));
    expect(carrier.cardCounts.total).toBeGreaterThan(0);
  });

  it("are a customer's own, and cannot be asked of another", async () => {
    for (const tenantId of ['east', 'west', 'far'])
      await mutate(on.a, 'cardUpdate', { iccid: (await newCard(on.a)).iccid, tenantId });
    const { client } = await createKey(on.a, 'VIEWER', ['east', 'west']);
    expect(await countsOf(client)).toMatchObject({ total: 2 });
    expect(await countsOf(client, null, 'east')).toMatchObject({ total: 1 });
    await expect(countsOf(client, null, 'far')).rejects.toThrow('FORBIDDEN');
    expect(await countsOf(on.a, 'no such carrier')).toMatchObject({ total: 0 });
    expect(await countsOf(on.a, null, '')).toMatchObject({ total: 0 });
  });
});
