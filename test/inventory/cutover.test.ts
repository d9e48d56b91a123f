import { expect, it } from 'vitest';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { importFile } from '../support/files.ts';
import { Hotel, may } from '../support/hotel.ts';
import { overrideSetting } from '../support/platform-api.ts';
import { stuckTransaction } from '../support/stuck.ts';

const HEADERS = {
  counts: 'hotel_id,room_type_id,date,used,total',
  operations: 'hotel_id,room_type_id,op_id,kind,date,qty,changed,remain,outcome',
  holds: 'hotel_id,room_type_id,key,round,check_in,check_out,qty,expires_at',
};

function load(hotel: Hotel, part: keyof typeof HEADERS, rows: string[], options = {}) {
  const lines = [HEADERS[part], ...rows.map((row) => `${hotel.id},double,${row}`)];
  return importFile(hotel.client, `cutover-${part}`, lines, options);
}

async function step(hotel: Hotel, name: 'Begin' | 'Complete' | 'Restart' | 'Cancel') {
  const { result } = await hotel.client.data(
    `mutation ($id: ID!) { result: cutover${name}(input: { hotelIds: [$id] }) {
      ... on CutoverChange { cutovers { state openingRooms operations holds } }
      ... on UserError { code message }
    } }`,
    { id: hotel.id },
  );
  return result.cutovers?.[0] ?? result;
}

/** One room deducted and two held on the 1st, and two held on the 2nd. */
async function loadAll(hotel: Hotel) {
  return [
    await load(hotel, 'holds', [`stay,2,${may(1)},${may(3)},2,`]),
    await load(hotel, 'operations', [
      `${hotel.id}-sold,deduct,${may(1)},1,1,4,`,
      `${hotel.id}-refused,deduct,${may(1)},9,0,4,refused`,
    ]),
    await load(hotel, 'counts', [`${may(1)},3,5`, `${may(2)},2,5`]),
  ];
}

const RETRYABLE = { code: 'UNAVAILABLE', retryable: true };

describeOnBoth('a cut-over', (kind) => {
  const on = deploy(kind);
  const begun = async () => {
    const hotel = new Hotel(on.a);
    await step(hotel, 'Begin');
    return hotel;
  };

  it('shows in a dry run what each file would replace, and is listed by its state', async () => {
    const hotel = await begun();
    await loadAll(hotel);
    const changes = async (part: keyof typeof HEADERS, row: string) =>
      (await load(hotel, part, [row], { dryRun: true })).preview.changes;
    expect(await changes('counts', `${may(1)},4,6`)).toMatchObject([
      { from: may(1), oldUsed: 3, used: 4, oldTotal: 5, total: 6 },
    ]);
    expect(await changes('operations', `${hotel.id}-late,release,${may(2)},1,1,4,`)).toMatchObject([
      { opId: `${hotel.id}-late`, kind: 'RELEASE', date: may(2), qty: 1 },
    ]);
    expect(await changes('holds', `stay,3,${may(1)},${may(2)},1,`)).toMatchObject([
      { key: 'stay', round: 3, checkOut: may(2), old: { round: 2, checkOut: may(3), qty: 2 } },
    ]);
    expect(
      await on.a.data(
        `query ($id: ID) { loading: cutovers(hotelId: $id, state: LOADING) { totalCount }
           complete: cutovers(hotelId: $id, state: COMPLETE) { totalCount } }`,
        { id: hotel.id },
      ),
    ).toEqual({ loading: { totalCount: 1 }, complete: { totalCount: 0 } });
  });

  it('replays old operations, frees migrated holds, and leaves the ledger clean', async () => {
    const hotel = await begun();
    await loadAll(hotel);
    expect(await hotel.check()).toMatchObject({ mismatchCount: 0 });
    expect(await step(hotel, 'Complete')).toEqual({
      state: 'COMPLETE',
      openingRooms: 5,
      operations: 2,
      holds: 1,
    });
    const live = hotel.via(on.b);
    expect(await live.deduct({ opId: `${hotel.id}-sold` })).toMatchObject({
      changed: 1,
      remain: 4,
      duplicated: true,
    });
    expect(await live.deduct({ opId: `${hotel.id}-refused`, qty: 9 })).toMatchObject({
      __typename: 'InsufficientStockError',
      duplicated: true,
    });
    expect(await live.place('stay', { round: 2, checkOut: may(3), qty: 2 })).toMatchObject({
      duplicated: true,
    });
    expect(await hotel.calendar()).toMatchObject([
      { used: 3, held: 2 },
      { used: 2, held: 2 },
    ]);
    expect(await hotel.check()).toMatchObject({ mismatchCount: 0 });
    expect(await live.releaseHold('stay', 2)).toMatchObject({ hold: { state: 'DONE' } });
    expect(await hotel.used()).toEqual([1, 0]);
    expect(await live.place('stay', { round: 3 })).toMatchObject({ duplicated: false });
    expect(await hotel.check()).toMatchObject({ mismatchCount: 0 });
  });

  it('gives operations a retryable error until it is complete, and freezes none', async () => {
    const [hotel, neighbour] = [(await begun()).via(on.b), await Hotel.stocked(on.b, 1)];
    const op = hotel.op();
    const calls = [
      () => hotel.deduct(op),
      () => hotel.apply([{ hotelId: neighbour.id }, {}]),
      () => hotel.place('new'),
      () => hotel.releaseHold('early'),
      () => hotel.confirm('new'),
      () => hotel.move('new', { qty: 2 }),
    ];
    const [sold] = await Promise.all([
      neighbour.deduct(),
      ...calls.map((call) => expect(call()).rejects.toMatchObject(RETRYABLE)),
    ]);
    expect(sold).toMatchObject({ changed: 1 });
    await loadAll(hotel);
    await step(hotel, 'Complete');
    expect(await hotel.deduct(op)).toMatchObject({ remain: 1, duplicated: false });
    expect(await hotel.place('early')).toMatchObject({ duplicated: false });
  });

  it('can be resumed with newer files, and repeated when it is over', async () => {
    const hotel = await begun();
    await load(hotel, 'counts', [`${may(1)},4,5`, `${may(2)},1,5`]);
    await load(hotel, 'holds', [`stay,1,${may(1)},${may(2)},1,`]);
    expect(await hotel.used()).toEqual([4, 1]);
    await step(hotel, 'Begin');
    await loadAll(hotel);
    await step(hotel, 'Complete');
    await hotel.releaseHold('stay', 2);
    await hotel.set({ total: 9 });

    expect(await step(hotel, 'Begin')).toMatchObject({ state: 'COMPLETE' });
    expect(await loadAll(hotel)).toMatchObject(Array(3).fill({ status: 200 }));
    expect(await step(hotel, 'Complete')).toMatchObject({ openingRooms: 5, holds: 1 });
    expect(await hotel.calendar()).toMatchObject([{ total: 9, used: 1, held: 0 }, { used: 0 }]);
    for (const late of [
      await load(hotel, 'counts', [`${may(1)},4,`]),
      await load(hotel, 'operations', [`${hotel.id}-late,release,${may(1)},1,0,4,`]),
      await load(hotel, 'holds', [`late,0,${may(1)},${may(2)},1,`]),
    ]) {
      expect(late).toMatchObject({ status: 409, message: expect.stringContaining('is complete') });
    }
    expect(await step(hotel, 'Restart')).toMatchObject({ code: 'CONFLICT' });
    expect(await step(hotel, 'Cancel')).toMatchObject({ code: 'CONFLICT' });
    expect(await hotel.check()).toMatchObject({ mismatchCount: 0 });
  });

  it('frees a room of the old system by a REST release, with the old token header', async () => {
    const hotel = await begun();
    await load(hotel, 'counts', [`${may(1)},1,1`]);
    await load(hotel, 'operations', [`${hotel.id},DEDUCT,${may(1)},1,1,0,`]);
    const release = async () => {
      const path = `/internal/resource/hotels/${hotel.id}/room-types/double/release`;
      const body = { date: may(1), qty: 1, opId: `${hotel.id}-back` };
      return (await on.a.as(null).post(path, body, { 'x-internal-token': on.a.token! })).json();
    };
    expect(await release()).toMatchObject({ code: 403 });
    await overrideSetting([on.a], 'inventory.routes.token_header', 'X-Internal-Token');
    expect(await release()).toMatchObject({ code: 503 });
    await step(hotel, 'Complete');
    expect(await release()).toMatchObject({ data: { changed: 1, remain: 1, duplicated: false } });
  });

  it('rehearses before it begins, and warns REST callers off holds', async () => {
    const hotel = new Hotel(on.a);
    const hold = [`stay,0,${may(1)},${may(2)},1,`];
    expect((await load(hotel, 'holds', hold, { dryRun: true })).warnings).toEqual([
      expect.stringContaining('REST routes, load no holds'),
      expect.stringContaining('cutover begin'),
    ]);
    expect(await load(hotel, 'holds', hold)).toMatchObject({ status: 409 });
    expect(await hotel.hold('stay')).toBeNull();
  });

  it('refuses a similar room type in operations and holds, until it is meant', async () => {
    const hotel = await begun();
    await importFile(on.a, 'cutover-counts', [HEADERS.counts, `${hotel.id},007,${may(1)},1,5`]);
    for (const [part, row] of [
      ['operations', `${hotel.id}-sold,deduct,${may(1)},1,1,4,`],
      ['holds', `stay,1,${may(1)},${may(2)},1,`],
    ] as const) {
      const send = (options = {}) =>
        importFile(on.a, `cutover-${part}`, [HEADERS[part], `${hotel.id},7,${row}`], options);
      expect((await send()).message).toContain('"7" is new, and looks like "007"');
      expect(await send({ allowSimilarIds: true })).toMatchObject({ rows: 1 });
    }
  });

  it('refuses files that contradict themselves or the ledger', async () => {
    const [hotel, other] = [await begun(), await Hotel.stocked(on.a, 1)];
    await other.deduct({ opId: other.id });
    const causes = async (...args: [keyof typeof HEADERS, string[]]) =>
      (await load(hotel, ...args)).message.split('\n').slice(0, -1);
    const like = (...parts: string[]) => parts.map((part) => expect.stringContaining(part));
    expect(
      await causes('counts', [`${may(1)},6,5`, `${may(2)},1,`, `${may(3)},1,5`, `${may(3)},2,5`]),
    ).toEqual(like('has a total of 5', 'has no total', 'from line 4'));
    const day = may(1);
    expect(
      await causes('operations', [
        `${other.id},deduct,${day},1,1,0,`,
        `a,deduct,${day},2,0,0,`,
        `b,deduct,${day},2,1,0,`,
        `c,release,${day},1,1,0,`,
        `c,release,${day},1,0,0,`,
      ]),
    ).toEqual(like('in the ledger already', 'REFUSED or SKIPPED', 'must be 2', 'also on line 5'));
    const stay = `${may(1)},${may(2)},1`;
    expect(
      await causes('holds', [
        `a,0,${day},${day},1,`,
        `b,0,${stay},2031-05-01 12:00`,
        `c,0,${stay},`,
        `c,1,${stay},`,
      ]),
    ).toEqual(like('days after check_in', 'with its zone', 'also on line 4'));
  });

  it('is not complete while holds exceed the counts, and can be restarted or cancelled', async () => {
    const hotel = await Hotel.stocked(on.a, 5);
    await hotel.place('own');
    await hotel.set({ from: may(2), total: 5 });
    await hotel.deduct({ date: may(2) });
    await step(hotel, 'Begin');
    await loadAll(hotel);
    expect(await hotel.used()).toEqual([4, 3]);
    await load(hotel, 'counts', [`${may(2)},1,`]);
    expect((await step(hotel, 'Complete')).message).toContain(
      `on ${may(2)}, and its opening count is 1`,
    );
    expect(await step(hotel, 'Restart')).toMatchObject({ state: 'LOADING', operations: 0 });
    await expect(hotel.deduct()).rejects.toMatchObject(RETRYABLE);
    expect(await load(hotel, 'counts', [`${may(2)},1,`], { importId: 'a' })).toMatchObject({
      status: 400,
    });
    await loadAll(hotel);
    expect(await step(hotel, 'Cancel')).toMatchObject({ state: 'CANCELLED', operations: 0 });
    expect(await hotel.hold('stay')).toBeNull();
    expect(await hotel.deduct({ opId: `${hotel.id}-sold` })).toMatchObject({ duplicated: false });
    expect(await hotel.used()).toEqual([2, 1]);
    expect(await hotel.check()).toMatchObject({ mismatchCount: 0 });
    expect(await step(hotel, 'Begin')).toMatchObject({ state: 'LOADING' });
  });

  it('lets a migrated hold expire', async () => {
    const [hotel, neighbour] = [await begun(), await Hotel.stocked(on.a, 1)];
    await load(hotel, 'counts', [`${may(1)},1,1`]);
    const stay = `double,${may(1)},${may(2)},1`;
    const { warnings } = await importFile(on.a, 'cutover-holds', [
      'hotel_id,key,round,room_type_id,check_in,check_out,qty,expires_at,state,status',
      `${hotel.id},old,0,${stay},2020-01-01 08:00:00+08,Texas,paid`,
      `${hotel.id},refused,0,${stay},,REFUSED,`,
      `${hotel.id},early,0,,,,,,,done`,
    ]);
    expect(warnings).toContainEqual(expect.stringMatching(/^Rows passed over.*: 2\.$/));
    await overrideSetting([on.a, on.b], 'inventory.compensation.interval_seconds', 1);
    await neighbour.place('cart', { ttlSeconds: 1 });
    await expect.poll(() => neighbour.used()).toEqual([0]);
    expect(await hotel.used()).toEqual([1]);
    expect(await step(hotel, 'Complete')).toMatchObject({ holds: 1 });
    await expect.poll(() => hotel.used()).toEqual([0]);
  });

  it.runIf(kind === 'PostgreSQL')('begins only after operations under way', async () => {
    const hotel = new Hotel(on.a);
    await using batch = await stuckTransaction(on.databaseUrl, 'select from inventory_cutover');
    const beginning = step(hotel, 'Begin');
    await batch.blocksSomeone();
    await batch.commit();
    expect(await beginning).toMatchObject({ state: 'LOADING' });
  });
});
