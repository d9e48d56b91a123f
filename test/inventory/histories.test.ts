import { expect, it } from 'vitest';
import { Random } from '../../server/testing/faults/random.ts';
import type { Untyped } from '../support/client.ts';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { ask } from '../support/hold-requests.ts';
import { Hotel, may } from '../support/hotel.ts';
import { overrideSetting, setSetting } from '../support/platform-api.ts';
import { Model, type Step } from './model.ts';
import { CASES } from './model-cases.ts';
import type { Line, Placing } from './model-holds.ts';
import { ROOMS, Steps, TICK_SECONDS } from './model-steps.ts';

// About one seed in four reaches every case. After a change to the steps, another may be needed.
const SEED = 2038;
const STEPS = 130;

const HOLD_MUTATIONS = {
  place: 'holdPlace',
  move: 'holdMove',
  extend: 'holdExtend',
  confirm: 'holdConfirm',
  releaseHold: 'holdRelease',
  placeAll: 'holdPlaceAll',
  confirmAll: 'holdConfirmAll',
  releaseAll: 'holdReleaseAll',
} as const;

const stockOp = (field: string) => `mutation ($input: StockOpInput!) {
  result: ${field}(input: $input) {
    __typename
    ... on StockChange { changed remain duplicated }
    ... on InsufficientStockError { cause date remain duplicated }
  }
}`;
const STOCK_OPS = { deduct: stockOp('stockDeduct'), release: stockOp('stockRelease') };

const CALENDAR = `query ($hotelId: ID!, $roomTypeId: ID!) {
  stockCalendar(hotelId: $hotelId, roomTypeId: $roomTypeId, from: "${may(1)}", to: "${may(31)}") {
    date total used held remain oversold
    closed outOfOrder overbooking minNights closedToArrival closedToDeparture
  }
}`;

const PASS_TIME = `
  update inventory_hold_round set expires_at = expires_at - make_interval(secs => $2),
    pending_from = pending_from - make_interval(secs => $2)
  where hotel_id = $1`;

/**
 * Brings the answers of one side, the API or the model, to a form that both share: a group is a number,
 * a date a day of May, and an expiry the seconds that are left.
 */
function normalizer() {
  const groups = new Map<unknown, number>();
  const normal = (name: string, value: Untyped) => {
    if (name === 'groupId' && value) {
      if (!groups.has(value)) groups.set(value, groups.size);
      return groups.get(value);
    }
    if (typeof value !== 'string') return value;
    if (name === 'date') return Number(value.slice(-2));
    if (name !== 'expiresAt') return value;
    return Math.round((Date.parse(value) - Date.now()) / 1000 / TICK_SECONDS) * TICK_SECONDS;
  };
  return (answer: object) => JSON.parse(JSON.stringify(answer, normal));
}

function inputOf(hotelId: string, line: Line & Partial<Placing>) {
  const { key, round, stay, ttlSeconds } = line;
  const dates = stay && { checkIn: may(stay.day), checkOut: may(stay.day + stay.nights) };
  return { hotelId, key, round, ttlSeconds, roomTypeId: stay?.room, qty: stay?.qty, ...dates };
}

describeOnBoth('random histories', (kind) => {
  const on = deploy(kind);

  async function perform(hotel: Hotel, step: Step): Promise<object> {
    switch (step.type) {
      case 'switch':
        await setSetting(on.b, 'inventory.stock.enabled', step.enabled);
        return setSetting(on.a, 'inventory.stock.enabled', step.enabled);
      case 'wait':
        await on.sql(PASS_TIME, [hotel.id, step.seconds]);
        return {};
      case 'set':
        return hotel.set({ roomTypeId: step.room, from: may(step.day), total: step.total });
      case 'restrict': {
        const { room: roomTypeId, day, nights, weekdays, limits } = step;
        const range = { roomTypeId, from: may(day), to: may(day + nights - 1), weekdays };
        return hotel.restrict({ ...range, ...limits, reason: 'Works' });
      }
      case 'deduct':
      case 'release': {
        const { room: roomTypeId, day, qty } = step;
        const opId = `${hotel.id}-${step.opId}`;
        const input = hotel.op({ roomTypeId, date: may(day), qty, opId });
        return (await hotel.client.data(STOCK_OPS[step.type], { input })).result;
      }
      case 'place':
      case 'move':
      case 'extend':
      case 'confirm':
      case 'releaseHold':
        return ask(hotel, HOLD_MUTATIONS[step.type], inputOf(hotel.id, step));
      case 'placeAll':
      case 'confirmAll':
      case 'releaseAll':
        return ask(hotel, HOLD_MUTATIONS[step.type], {
          holds: step.lines.map((line) => inputOf(hotel.id, line)),
        });
    }
  }

  async function play(history: number) {
    const [hotel, model] = [new Hotel(on.a), new Model()];
    const [actual, expected] = [normalizer(), normalizer()];
    let index = 0;
    for (const step of new Steps(new Random(SEED, String(history)), model).take(STEPS)) {
      const answer = await perform(hotel.via(index++ % 2 ? on.a : on.b), step);
      const place = `history ${history}, step ${index}: ${JSON.stringify(step)}`;
      expect(actual(answer), place).toMatchObject(expected(model.apply(step)));
    }
    for (const roomTypeId of ROOMS) {
      const { stockCalendar } = await on.a.data(CALENDAR, { hotelId: hotel.id, roomTypeId });
      expect(actual(stockCalendar)).toEqual(model.calendar.rows(roomTypeId));
    }
    expect(await hotel.check()).toMatchObject({ mismatchCount: 0 });
    return model.reached;
  }

  it('get the answers and the stock of a model', async () => {
    await overrideSetting([on.a, on.b], 'inventory.compensation.grace_seconds', 86_400);
    const reached: string[] = [];
    for (let history = 0; history < (kind === 'embedded' ? 3 : 8); history++) {
      reached.push(...(await play(history)));
    }
    // The embedded database is slower, and plays only the first histories.
    if (kind === 'PostgreSQL') expect(CASES.filter((name) => !reached.includes(name))).toEqual([]);
  });
});
