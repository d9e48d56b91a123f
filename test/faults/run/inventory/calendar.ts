import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import type { Random } from '../../../../server/testing/faults/random.ts';
import { NO_LIMITS } from '../../../inventory/model-calendar.ts';
import { mutate } from '../../../support/carrier.ts';
import type { Client } from '../../../support/client.ts';
import type { Limits, Outside, Version } from './history.ts';
import { dateOf, HOTELS, NIGHTS, nightsFrom, ROOM_TYPE, ROOMS } from './hotels.ts';

export interface Change extends Partial<Limits> {
  hotelId: string;
  night: number;
}

/**
 * The totals and restrictions as operators were told. One operator at a time works on a hotel, and
 * only by requests that take effect once, so the answers give each night's versions in their order.
 */
export class Calendar {
  readonly versions: Outside['versions'] = {};
  readonly #free = new Set(HOTELS);

  static async stock(admin: Client) {
    const nights = { roomTypeId: ROOM_TYPE, from: dateOf(1), to: dateOf(NIGHTS) };
    const total = ROOMS.first;
    const ranges = HOTELS.map((hotelId) => ({ hotelId, ...nights, total }));
    assert.equal((await mutate(admin, 'stockSet', { ranges })).__typename, 'StockUpdated');
    const calendar = new Calendar();
    for (const hotelId of HOTELS) {
      calendar.note(
        0,
        nightsFrom(1, NIGHTS).map((night) => ({ hotelId, night, total })),
      );
    }
    return calendar;
  }

  /** Undefined for a night that has no row. */
  totalOf(hotelId: string, night: number) {
    return this.versions[`${hotelId} ${dateOf(night)}`]?.at(-1)?.total;
  }

  /** Call it when a request that began at `startedAt` has been acknowledged. */
  note(startedAt: number, changes: Change[]) {
    const span = { startedAt, answeredAt: Date.now() };
    const byNight = Map.groupBy(changes, ({ hotelId, night }) => `${hotelId} ${dateOf(night)}`);
    for (const [name, ofNight] of byNight) {
      this.versions[name] ??= [];
      const before = this.versions[name].at(-1);
      const after = ofNight.reduce<Version>(
        (version, { hotelId: _hotelId, night: _night, ...limits }) => ({ ...version, ...limits }),
        { total: 0, ...NO_LIMITS, ...before, ...span },
      );
      if (!isDeepStrictEqual(after, { ...before, ...span })) this.versions[name].push(after);
    }
  }

  /** Does nothing while every hotel has its operator. */
  async withHotel(random: Random, work: (hotelId: string) => Promise<unknown>) {
    if (this.#free.size === 0) return;
    const hotelId = random.pick([...this.#free]);
    this.#free.delete(hotelId);
    await work(hotelId).finally(() => this.#free.add(hotelId));
  }
}
