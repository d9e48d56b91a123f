import { randomUUID as unique } from 'node:crypto';
import type { Client } from './client.ts';
import { Hotel, may } from './hotel.ts';

/** The inventory's part of `seedRecipes`. */
export async function stockRecipes(admin: Client) {
  const hotel = await Hotel.stocked(admin, 1e6, 1e6, 1e6);
  const room = { hotelId: hotel.id, roomTypeId: 'double' };
  const nights = { from: may(1), to: may(3) };

  async function held() {
    const key = unique();
    await hotel.place(key);
    return { hotelId: hotel.id, key, round: 0 };
  }

  async function begun() {
    const hotelIds = [unique()];
    const query = 'mutation ($input: CutoverInput!) { cutoverBegin(input: $input) { __typename } }';
    await admin.patient.data(query, { input: { hotelIds } });
    return { hotelIds };
  }

  return {
    stockSet: () => ({ ranges: [{ ...room, ...nights, hotelId: unique(), total: 5 }] }),
    stockRestrict: () => ({ ranges: [{ ...room, ...nights, outOfOrder: 1, reason: unique() }] }),
    stockRemove: async () => ({ ...room, ...nights, hotelId: (await Hotel.stocked(admin, 1)).id }),
    stockDeduct: () => hotel.op(),
    stockRelease: () => hotel.op(),
    stockApply: () => ({ ops: [{ kind: 'DEDUCT', ...hotel.op() }] }),
    stockImport: () => ({
      importId: unique(),
      mode: 'SET',
      csv: `hotel,room_type,date,total\n${unique()},double,${may(1)},5`,
    }),
    holdPlace: () => ({ ...room, key: unique(), checkIn: may(1), checkOut: may(3), qty: 1 }),
    holdMove: async () => ({ ...(await held()), qty: 2 }),
    holdPlaceAll: () => ({
      holds: [{ ...room, key: unique(), checkIn: may(1), checkOut: may(3), qty: 1 }],
    }),
    holdExtend: async () => ({ ...(await held()), ttlSeconds: 600 }),
    holdConfirmAll: async () => ({ holds: [await held()] }),
    holdReleaseAll: async () => ({ holds: [await held()] }),
    holdConfirm: held,
    holdRelease: held,
    cutoverBegin: () => ({ hotelIds: [unique()] }),
    cutoverCancel: begun,
    cutoverComplete: begun,
    cutoverRestart: begun,
    hold: held,
    timeline: async () => ({ id: (await held()).key }),
    hotelCalendar: () => ({ hotelId: hotel.id, ...nights }),
    stockCalendar: () => ({ ...room, ...nights }),
    stockSearch: () => ({ checkIn: may(1), checkOut: may(2), qty: 1 }),
    occupancy: () => nights,
    stockRoomTypes: () => ({ hotelId: hotel.id }),
  };
}
