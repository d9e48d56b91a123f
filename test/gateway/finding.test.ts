import { expect, it } from 'vitest';
import { createGroup, TestCarrier } from '../support/carrier.ts';
import type { Untyped } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { tokenCarrier } from '../support/protocol-carriers.ts';
import { STREAMING } from '../support/transports.ts';

const on = deploy(anyDatabase());

async function names(field: string) {
  const { page } = await on.b.data(`{ page: ${field} { nodes { name } } }`);
  return page.nodes.map(({ name }: Untyped) => name).sort();
}

it('filters carriers and groups by what their lists show', async () => {
  const carrier = await TestCarrier.create(on.a, { code: 'west-1', name: '西部 100% Mobile' });
  await carrier.group({ name: 'Own mode', operations: ['ONE'], mode: 'OBSERVE' });
  await carrier.group({ name: 'By the setting', operations: ['TWO'], mode: null });
  await carrier.group({ name: 'Enforced', code: 'hard', operations: ['ONE_MORE'] });
  for (const search of ['WEST-', '0% mobile', '西部']) {
    expect(await names(`carriers(search: "${search}")`)).toEqual(['西部 100% Mobile']);
  }
  expect(await names('carriers(search: "w_st?")')).toEqual([]);
  const groups = (filter: string) =>
    names(`limitGroups(filter: { carrierId: "${carrier.id}", ${filter} })`);
  expect(await groups('search: "HAR"')).toEqual(['Enforced']);
  expect(await groups('operation: "ONE"')).toEqual(['Own mode']);
  expect(await groups('modeInForce: OBSERVE')).toEqual(['By the setting', 'Own mode']);
  expect(await groups('modeInForce: ENFORCE')).toEqual(['Enforced']);
});

it("offers a carrier's own operations", async () => {
  const { definition } = tokenCarrier();
  definition.operations = { STOP_CARD: definition.operations.STOP_CARD };
  const secrets = [{ name: 'password', value: 'secret' }];
  const protocol = { strategy: 'CONFIGURED', definition, secrets };
  const own = await TestCarrier.create(on.a, { protocol, safeOperations: ['PING'] });
  const plain = await TestCarrier.create(on.a);
  await plain.group({ operations: ['ONLY_HERE'] });
  const of = async (id: string) =>
    (await on.a.data(`{ gatewayChoices(carrierId: "${id}") { operations } }`)).gatewayChoices
      .operations;
  expect(await of(own.id)).toEqual(['STOP_CARD', 'FETCH_TOKEN', 'PING']);
  expect(await of(plain.id)).toEqual(expect.arrayContaining(['QUERY_USAGE', 'ONLY_HERE']));
  expect(await of('nonsense')).toEqual([]);
});

it('lists the carriers that are limited, and those that fail most of their calls', async () => {
  const figures: Record<string, [result: string, upToMs: number, count: number][]> = {
    limited: [['WOULD_LIMIT', 0, 1]],
    throttled: [['UPSTREAM_THROTTLED', 10, 1]],
    down: [
      ['GRANTED', 0, 3],
      ['NETWORK', 10, 2],
      ['SUCCEEDED', 10, 1],
    ],
    'token ran out': [
      ['ACCOUNT_CONFIGURATION', 10, 1],
      ['SUCCEEDED', 10, 1],
    ],
    refusing: [['BUSINESS', 10, 9]],
  };
  let lastId = '';
  for (const [name, rows] of Object.entries(figures)) {
    lastId = (await TestCarrier.create(on.a, { name })).id;
    for (const row of rows) {
      await on.sql(`insert into gateway_minute values ($1, '2090-01-01Z', 'OP', $2, $3, $4)`, [
        lastId,
        ...row,
      ]);
    }
  }
  const range = 'from: "2090-01-01T00:00:00Z", to: "2090-01-01T00:05:00Z"';
  const listed = async (more: string) => {
    const { page } = await on.a.data(
      `{ page: carrierStatsList(${range}, ${more}) { nodes { carrier { name } } } }`,
    );
    return page.nodes.map(({ carrier }: Untyped) => carrier.name).sort();
  };
  expect(await listed('trouble: LIMITED')).toEqual(['limited', 'throttled']);
  expect(await listed('trouble: FAILING')).toEqual(['down']);
  expect(await listed('trouble: FAILING, operation: "OTHER"')).toEqual([]);
  expect(await listed(`carrierId: "${lastId}"`)).toEqual(['refusing']);
});

it('ranks limits by their load, and samples only those that are asked for', async () => {
  const carrier = await TestCarrier.create(on.a);
  const idle = await carrier.group({ code: 'a', operations: ['IDLE'] });
  const used = await carrier.group({ code: 'b', operations: ['USED'] });
  const pressed = await createGroup(on.a, { code: 'c', operations: ['PRESSED'], maxQps: 1 });
  const limitIds = `limitIds: ["${used.id}", "nonsense"]`;
  const fields = 'granted groups { limitId granted }';
  using live = STREAMING.SSE(on.a, `subscription { liveQps(${limitIds}) { ${fields} } }`);
  await live.at(0);
  await Promise.all(
    ['USED', 'PRESSED', 'PRESSED', 'PRESSED'].map((operation) => carrier.acquire({ operation })),
  );
  const ranking = `{ busiestLimits(carrierId: "${carrier.id}", count: 3) { limitIds totalCount } }`;
  // The default limit is in use, but the refusals are not its own.
  await expect
    .poll(async () => (await on.a.data(ranking)).busiestLimits)
    .toEqual({ limitIds: [pressed.id, used.id, carrier.id], totalCount: 4 });
  const inUse = [{ granted: 1, groups: [{ limitId: used.id, granted: 1 }] }];
  const busy = (samples: Untyped[]) => samples.filter(({ granted }) => granted > 0);
  expect(busy((await on.a.data(`{ qpsSamples(${limitIds}) { ${fields} } }`)).qpsSamples)).toEqual(
    inUse,
  );
  await expect.poll(() => busy(live.results.map(({ data }) => data.liveQps))).toEqual(inUse);

  const tooMany = JSON.stringify(Array.from({ length: 101 }, () => idle.id));
  for (const field of [
    `qpsSamples(limitIds: ${tooMany}) { at }`,
    'busiestLimits(count: 0) { totalCount }',
  ]) {
    expect(await on.a.errorCode(`{ ${field} }`)).toBe('VALIDATION_FAILED');
  }
});
