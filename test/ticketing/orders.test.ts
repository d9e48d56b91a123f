import { randomUUID } from 'node:crypto';
import { beforeAll, expect, it } from 'vitest';
import { mutate } from '../support/carrier.ts';
import type { Untyped } from '../support/client.ts';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { countTypes } from '../support/hotel.ts';
import {
  allPages,
  auditEvents,
  createKey,
  overrideSetting,
  setSetting,
} from '../support/platform-api.ts';
import { registerPassenger, runInput, Train } from '../support/railway.ts';
import { STREAMING } from '../support/transports.ts';

const THREE_SEATS = { carriages: [{ number: 1, seatClass: 'BUSINESS' as const, rows: 1 }] };
const business = (passengerId: string) => ({ passengerId, seatClass: 'BUSINESS' as const });

describeOnBoth('runs and orders', (kind) => {
  const on = deploy(kind);
  let people: [string, string, string, string, string, string];
  beforeAll(async () => {
    people = (await Promise.all(Array.from({ length: 6 }, () => registerPassenger(on.a)))) as never;
  });

  it('sells a seat leg by leg, which the database itself guards', async () => {
    const train = await Train.create(on.a, THREE_SEATS);
    const three = people.slice(0, 3).map(business);
    expect(await train.via(on.b).buy(three, { from: 'A', to: 'B' })).toMatchObject({
      state: 'PENDING_PAYMENT',
      price: 2700,
    });
    expect([await train.remain('A', 'C'), await train.remain('B', 'C')]).toEqual([
      { BUSINESS: 0 },
      { BUSINESS: 3 },
    ]);
    expect(await train.buy([business(people[3])], { to: 'C' })).toMatchObject({
      __typename: 'SoldOutError',
      seatClass: 'BUSINESS',
    });
    expect(await train.buy(three, { from: 'B', to: 'D' })).toMatchObject({ price: 5400 });
    const again = `insert into ticketing_seat_leg values ($1, 'BUSINESS', 0, 0, gen_random_uuid())`;
    await expect(on.sql(again, [train.id])).rejects.toThrow('ticketing_seat_leg_pkey');
  });

  it('sells mixed classes all or none, and frees them on a cancel', async () => {
    const carriages = [
      ...THREE_SEATS.carriages,
      { number: 2, seatClass: 'FIRST' as const },
      { number: 3, seatClass: 'SECOND' as const },
    ];
    const train = await Train.create(on.a, { carriages });
    const { eventCursor: after } = await on.a.data('{ eventCursor }');
    using seats = STREAMING.SSE(
      on.b,
      `subscription { seatAvailabilityChanged(runId: "${train.id}", from: "A", to: "E", after: "${after}") { availability { remain } } }`,
    );
    using changes = STREAMING.SSE(
      on.b,
      `subscription { ticketOrderChanged(runId: "${train.id}", after: "${after}") { state } }`,
    );
    const streamed = () =>
      seats.results
        .at(-1)
        ?.data.seatAvailabilityChanged.availability.map(({ remain }: Untyped) => remain);
    expect(await train.buy([people[4], ...people.slice(0, 4).map(business)])).toMatchObject({
      seatClass: 'BUSINESS',
    });
    expect(await train.remain()).toEqual({ BUSINESS: 3, FIRST: 28, SECOND: 90 });
    const order = await train.buy([
      { passengerId: people[4], seatClass: 'SECOND', letter: 'f' },
      ...people.slice(0, 3).map(business),
    ]);
    expect(order.tickets[0]).toMatchObject({ carriage: 3, letter: 'F', price: 1200 });
    await expect.poll(streamed).toEqual([0, 28, 89]);

    for (const client of [on.a, on.b])
      expect(await train.via(client).cancel(order.id)).toMatchObject({ state: 'CLOSED' });
    expect(await train.order(order.id)).toEqual({
      state: 'CLOSED',
      causes: ['CREATED', 'CANCELLED'],
    });
    await expect.poll(streamed).toEqual([3, 28, 90]);
    await changes.at(1);
    expect(changes.results.map(({ data }) => data.ticketOrderChanged.state)).toEqual([
      'PENDING_PAYMENT',
      'CLOSED',
    ]);
    expect(await train.buy(people.slice(0, 3).map(business))).toMatchObject({
      __typename: 'TicketOrder',
    });
  });

  it('gives a repeat its order before any rule or bucket, and stores no refusal', async () => {
    const train = await Train.create(on.a, THREE_SEATS);
    const [first, late] = [{ requestId: randomUUID() }, { requestId: randomUUID() }];
    const three = people.slice(0, 3).map(business);
    const repeats = await Promise.all(
      Array.from({ length: 20 }, (_, index) =>
        train.via(index % 2 ? on.a : on.b).buy(three, first),
      ),
    );
    const [order] = repeats;
    expect(repeats).toEqual(repeats.map(() => ({ ...order, __typename: 'TicketOrder' })));
    expect(await train.buy([business(people[3])], late)).toMatchObject({
      __typename: 'SoldOutError',
    });
    expect(await train.buy(three.slice(1), first)).toMatchObject({ __typename: 'ConflictError' });
    const { client: stranger } = await createKey(on.a, 'SERVICE');
    // Other passengers, as a bucket may let the same ones through to the rule about overlaps.
    expect(await train.via(stranger).buy([business(people[3])], first)).toMatchObject({
      __typename: 'SoldOutError',
    });
    await train.cancel(order.id);
    expect(await train.buy([business(people[3])], late)).toMatchObject({
      __typename: 'TicketOrder',
    });

    await on.b.data(`mutation { trainRunClose(input: { id: "${train.id}" }) { __typename } }`);
    expect(await train.buy([business(people[4])])).toMatchObject({
      message: 'This run is closed for sale.',
    });
    expect(await train.buy(three, first)).toMatchObject({ id: order.id, state: 'CLOSED' });
  });

  it('refuses by its rules, and lets a passenger hold one seat a leg when orders race', async () => {
    const carriages = [...THREE_SEATS.carriages, { number: 2, seatClass: 'SECOND' as const }];
    const stops = runInput().stops.map((stop, position) =>
      position ? stop : { ...stop, departsAt: '2020-01-01T00:00:00Z' },
    );
    const train = await Train.create(on.a, { carriages, stops });
    const [one] = people;
    const later = { from: 'B' };
    const refusals: [string, Parameters<Train['buy']>][] = [
      ['tickets: must be 1 to 5', [people, later]],
      ['another passenger', [[one, one], later]],
      ['tickets.0.letter', [[{ ...business(one), letter: 'B' }], later]],
      ['a class of this run', [[{ passengerId: one, seatClass: 'FIRST' }], later]],
      ['a later stop', [[one], { from: 'C', to: 'B' }]],
      ['a stop of this run', [[one], { from: 'Z' }]],
      ['no run', [[one], { runId: randomUUID() }]],
      ['has left A', [[one]]],
      ['no passenger', [[one, 'nobody'], later]],
    ];
    for (const [words, args] of refusals)
      expect((await train.buy(...args)).message).toContain(words);
    const racing = [
      train.buy([one], { from: 'B', to: 'D' }),
      train.via(on.b).buy([business(one)], { from: 'C' }),
    ];
    expect(countTypes(await Promise.all(racing))).toEqual({ TicketOrder: 1, ConflictError: 1 });
  });

  it('closes an unpaid order when its time is up, and lists orders', async () => {
    const train = await Train.create(on.a, THREE_SEATS);
    const buyerReference = randomUUID();
    const kept = await train.buy([business(people[0])], { buyerReference });
    await overrideSetting([on.a], 'ticketing.order.payment_timeout_seconds', 1);
    const { id } = await train.buy([business(people[1])]);
    await expect
      .poll(() => train.order(id))
      .toEqual({ state: 'CLOSED', causes: ['CREATED', 'TIMED_OUT'] });
    expect(await train.remain()).toEqual({ BUSINESS: 2 });
    const listed = async (filter: string) =>
      (
        await allPages(on.b, 'ticketOrders', `filter: { runId: "${train.id}", ${filter} }`, 'id')
      ).map((one) => one.id);
    expect(await listed('')).toEqual([id, kept.id]);
    expect(await listed(`buyerReference: "${buyerReference}"`)).toEqual([kept.id]);
    expect(await listed(`passengerId: "${people[1]}"`)).toEqual([id]);
    expect(await listed('states: [PENDING_PAYMENT]')).toEqual([kept.id]);
  });

  it('finds orders by the request id of any caller, and by the time of their placing', async () => {
    const train = await Train.create(on.a);
    const shop = train.via((await createKey(on.a, 'SERVICE')).client);
    const requestId = randomUUID();
    const orders = [
      await train.buy([people[0]], { requestId }),
      await shop.buy([people[1]], { requestId }),
      await train.buy([people[2]]),
      await train.buy([people[3]]),
    ];
    for (const [at, day] of ['02', '01', '03', '04'].entries()) {
      await on.sql('update ticketing_order set created_at = $2 where id = $1', [
        orders[at].id,
        `2001-01-${day}T00:00:00Z`,
      ]);
    }
    const listed = (filter: string) =>
      allPages(on.b, 'ticketOrders', `filter: { ${filter} }`, 'id');
    const those = (...places: number[]) => places.map((at) => ({ id: orders[at].id }));
    expect(await listed(`requestId: "${requestId}"`)).toEqual(those(1, 0));
    expect(await listed('from: "2001-01-01T00:00:00Z", to: "2001-01-04T00:00:00Z"')).toEqual(
      those(2, 0, 1),
    );
  });

  it('says which runs and stops have departed, and lists runs by that and by a station', async () => {
    const station = randomUUID();
    const halfAnHourAgo = new Date(Date.now() - 1_800_000).toISOString();
    await Train.create(on.a, runInput(halfAnHourAgo, ['A', station]));
    await Train.create(on.a, runInput(undefined, [station, 'B']));
    await Train.create(on.a);
    const listed = (filter = '') =>
      allPages(
        on.b,
        'trainRuns',
        `filter: { station: " ${station}", ${filter} }`,
        'departed stops { departed }',
      );
    const underWay = { departed: true, stops: [{ departed: true }, { departed: false }] };
    const due = { departed: false, stops: [{ departed: false }, { departed: false }] };
    expect(await listed()).toEqual([underWay, due]);
    expect(await listed('departed: true')).toEqual([underWay]);
    expect(await listed('departed: false')).toEqual([due]);
    expect(await listed('departed: false, to: "2091-01-01T00:00:00Z"')).toEqual([]);
  });

  it("audits an operator's cancel once, and not a shop's", async () => {
    const train = await Train.create(on.a);
    const trailAfterCancels = async (role: 'SERVICE' | 'OPERATOR') => {
      const own = train.via((await createKey(on.a, role)).client);
      const { id } = await train.buy([people[0]]);
      for (const _ of ['first', 'repeat'])
        expect(await own.cancel(id)).toMatchObject({ state: 'CLOSED' });
      return auditEvents(on.b, { target: id });
    };
    expect(await trailAfterCancels('SERVICE')).toEqual([]);
    expect(await trailAfterCancels('OPERATOR')).toMatchObject([
      {
        action: 'ticketOrderCancel',
        before: { state: 'PENDING_PAYMENT' },
        after: { state: 'CLOSED' },
      },
    ]);
  });

  it('finds runs by two stations and a day in the set time zone', async () => {
    const [from, to] = [randomUUID(), randomUUID()];
    const times = [
      '2091-04-30T15:59:00Z',
      '2091-04-30T16:00:00Z',
      '2091-05-01T03:00:00Z',
      '2091-05-01T15:59:00Z',
      '2091-05-01T16:00:00Z',
    ];
    for (const time of times) await Train.create(on.a, runInput(time, [from, 'between', to]));
    await Train.create(on.a, runInput(times[2], [to, from]));
    const search = () =>
      allPages(
        on.a,
        'trainRunSearch',
        `from: "${from}", to: "${to}", date: "2091-05-01",`,
        'from { departsAt } availability { remain fare }',
      );
    const departing = (some: string[]) =>
      some.map((time) => ({
        from: { departsAt: new Date(time).toISOString() },
        availability: [{ remain: 90, fare: 600 }],
      }));
    expect(await search()).toEqual(departing(times.slice(1, 4)));
    await overrideSetting([on.a], 'ticketing.search.time_zone', 'UTC');
    expect(await search()).toEqual(departing(times.slice(2)));
    expect(await setSetting(on.a, 'ticketing.search.time_zone', 'Mars/Olympus')).toMatchObject({
      __typename: 'ValidationError',
    });
    expect(
      await on.a.errorCode(
        '{ trainRunSearch(from: "A", to: "A", date: "2091-05-01") { __typename } }',
      ),
    ).toBe('VALIDATION_FAILED');
  });

  it('refuses a run that makes no sense, or exists', async () => {
    const good = runInput();
    for (const [words, change] of Object.entries({
      '2 to 60': { stops: good.stops.slice(0, 1) },
      'times that rise': { stops: good.stops.toReversed() },
      'each station once': { stops: good.stops.map((stop) => ({ ...stop, station: 'A' })) },
      'a number of their own': { carriages: [...good.carriages, ...good.carriages] },
      'one fare for each leg': { fares: [{ seatClass: 'SECOND', legFares: [1] }] },
      'cover every class': { fares: [] },
    })) {
      expect((await mutate(on.a, 'trainRunCreate', { ...good, ...change })).message).toContain(
        words,
      );
    }
    await Train.create(on.a, good);
    expect(await mutate(on.b, 'trainRunCreate', good)).toMatchObject({
      __typename: 'ConflictError',
    });
    expect(
      await allPages(on.b, 'trainRuns', `filter: { number: "${good.number}" }`, 'onSale'),
    ).toEqual([{ onSale: true }]);
  });
});
