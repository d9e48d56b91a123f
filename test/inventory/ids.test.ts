import { randomUUID } from 'node:crypto';
import { expect, it } from 'vitest';
import type { Client } from '../support/client.ts';
import { deploy, describeOnBoth } from '../support/deployment.ts';
import { exportFile, importFile } from '../support/files.ts';
import { countTypes, Hotel, may } from '../support/hotel.ts';
import { createKey } from '../support/platform-api.ts';

const SET = { mode: 'SET' };
const NONE = { count: 0, listed: [] };

/** Each room is `hotel,room type`. */
const fileOf = (total: number, ...rooms: string[]) => [
  'hotel_id,room_type_id,date,total',
  ...rooms.map((room) => `${room},${may(1)},${total}`),
];

async function totalsOf({ client, id }: Hotel) {
  const { hotelCalendar } = await client.data(
    `query ($id: ID!) { hotelCalendar(hotelId: $id, from: "${may(1)}", to: "${may(1)}") {
      roomTypeId nights { total } } }`,
    { id },
  );
  return Object.fromEntries(hotelCalendar.map((one) => [one.roomTypeId, one.nights[0].total]));
}

async function stocked(client: Client, roomTypes: string[], hotelId: string = randomUUID()) {
  const night = { hotelId, from: may(1), to: may(1), total: 5 };
  const ranges = roomTypes.map((roomTypeId) => ({ ...night, roomTypeId }));
  const { stockSet } = await client.data(
    'mutation ($input: StockSetInput!) { stockSet(input: $input) { __typename } }',
    { input: { ranges, allowSimilarIds: true } },
  );
  expect(stockSet.__typename).toBe('StockUpdated');
  return new Hotel(client, hotelId);
}

describeOnBoth('the ids of hotels and room types', (kind) => {
  const on = deploy(kind);
  const load = (file: string[] | string, options = {}, client = on.a) =>
    importFile(client, 'stock', file, { ...SET, ...options });

  it('are the same in a file whatever copying and saving added to them', async () => {
    const hotel = await stocked(on.a, ['double', 'sea view', 'Café']);
    const { id } = hotel;
    const rooms = [`'${id},double\u200b`, `${id}\ufeff,sea \u00a0view`, `${id},Cafe\u0301`];
    const twins = [`${id},'top\u3000floor`, `${id},top floor\u2060`];
    expect((await load(fileOf(9, ...rooms, ...twins))).newIds).toEqual({
      hotels: NONE,
      roomTypes: { count: 1, listed: [{ hotelId: id, roomTypeId: 'top floor' }] },
    });
    expect(await totalsOf(hotel)).toEqual({ double: 9, 'sea view': 9, Café: 9, 'top floor': 9 });
  });

  it('are refused when damaged, with the cause and the id that was meant', async () => {
    const hotel = await stocked(on.a, ['1-2', '标间'], '1790234567890123457');
    await stocked(on.a, ['double'], '10023');
    const hotels = ['1790234567890120000', '1.79E+18', '10 023'].map((id) => `${id},1-2`);
    const rooms = ['2-Jan', '??', '3月4日', '标间'].map((room) => `${hotel.id},${room}`);
    const { message } = await load(fileOf(9, ...hotels, ...rooms));
    expect(message.split('\n')).toEqual([
      expect.stringMatching(/^Line 2: hotel_id .* rounded.* probably "1790234567890123457"/),
      expect.stringMatching(/^Line 3: .* scientific.* probably "1790234567890123457"/),
      expect.stringMatching(/^Line 4: .* grouped.* probably "10023"/),
      expect.stringMatching(/^Line 5: room_type_id "2-Jan" is a date.* probably "1-2"/),
      expect.stringMatching(/^Line 6: .* lost in saving.* probably "标间"/),
      expect.stringMatching(/^Line 7: .* made of an id: .*allow-similar-ids/),
      'Nothing was imported.',
    ]);
    await load(fileOf(9, `${hotel.id},3月4日`), { allowSimilarIds: true });
    expect(await totalsOf(hotel)).toEqual({ '1-2': 5, 标间: 5, '3月4日': 9 });
  });

  it('match a stored id exactly if they can, and never merge two', async () => {
    const odd = ['double', 'double ', 'double\u200b', '1-2', '2-Jan', '??', '1,200', '1E+5'];
    const hotel = await stocked(on.a, odd);
    const { text } = await exportFile(on.a, 'stock', { hotelId: hotel.id });
    expect(await load(text)).toMatchObject({
      counts: { nights: odd.length, created: 0, changed: 0 },
      newIds: { roomTypes: NONE },
    });
    const named = ['double ', '2-Jan', '1E+5'];
    await load(fileOf(9, ...named.map((room) => `${hotel.id},${room}`)));
    expect(await totalsOf(hotel)).toEqual(
      Object.fromEntries(odd.map((room) => [room, named.includes(room) ? 9 : 5])),
    );
    expect((await load(fileOf(1, `${hotel.id},dou\u00adble`))).message).toContain(
      'may mean any of "double" / "double " / "double\\u200b"',
    );
  });

  it("are mended among a limited key's own hotels, and tell nothing of others", async () => {
    const own = await stocked(on.a, ['double'], '2790234567890123457');
    const twin = await stocked(on.a, ['double'], `${own.id} `);
    const other = await stocked(on.a, ['double'], '3790234567890123457');
    const fresh = `x${other.id}`;
    await stocked(on.a, ['double'], fresh.toUpperCase());
    const { client } = await createKey(on.a, 'OPERATOR', [own.id, fresh]);
    const spellings = [`${twin.id},double`, `'${twin.id},double`, `${own.id}\u200b,double`];
    expect(await load(fileOf(9, ...spellings), {}, client)).toMatchObject({
      counts: { nights: 1 },
    });
    expect([await totalsOf(own), await totalsOf(twin)]).toEqual([{ double: 9 }, { double: 5 }]);

    const refusal = (id: string) => load(fileOf(1, `${id},double`), {}, client);
    expect((await refusal('2790234567890120000')).message).toContain(`probably "${own.id}":`);
    expect((await refusal('3790234567890120000')).message).not.toContain('probably');
    expect(await refusal(`${other.id}\u200b`)).toMatchObject({ status: 403 });
    expect(
      (await load(fileOf(1, `'${fresh},a`), { dryRun: true }, client)).newIds.hotels.listed,
    ).toEqual([{ hotelId: fresh }]);
    expect(await new Hotel(client, fresh).set({ total: 1 })).toMatchObject({ nights: 1 });
  });

  it('are listed when new, up to 200, in a dry run and a replay too', async () => {
    const id = randomUUID();
    const csv = fileOf(1, ...Array.from({ length: 201 }, (_, at) => `${id},r${at}`)).join('\n');
    for (const [dryRun, duplicated] of [
      [true, false],
      [false, false],
      [false, true],
    ]) {
      const { stockImport } = await on.a.data(
        `mutation ($input: StockImportInput!) { stockImport(input: $input) { ... on StockImported {
          duplicated newHotelIds newHotelCount newRoomTypeCount newRoomTypes { hotelId roomTypeId } } } }`,
        { input: { importId: id, mode: 'SET', csv, dryRun } },
      );
      expect(stockImport).toEqual({
        duplicated,
        newHotelIds: [id],
        newHotelCount: 1,
        newRoomTypeCount: 201,
        newRoomTypes: Array.from({ length: 200 }, (_, at) => ({
          hotelId: id,
          roomTypeId: `r${at}`,
        })),
      });
    }
  });

  it("are mended and checked in a cut-over's files", async () => {
    const id = `${randomUUID()}  inn`;
    const begin = 'mutation ($id: ID!) { cutoverBegin(input: { hotelIds: [$id] }) { __typename } }';
    await on.a.patient.data(begin, { id });
    const files = {
      counts: (room: string) => `date,used,total\n${room},${may(1)},1,5`,
      operations: (room: string) =>
        `op_id,kind,date,qty,changed,remain\n${room},${id},DEDUCT,${may(1)},1,1,4`,
      holds: (room: string) =>
        `key,round,check_in,check_out,qty\n${room},k,0,${may(1)},${may(2)},1`,
    };
    for (const [name, rest] of Object.entries(files)) {
      const send = (room: string) =>
        importFile(
          on.a,
          `cutover-${name}`,
          `hotel_id,room_type_id,${rest(`${id.replace('  ', ' ')},${room}`)}`,
        );
      expect((await send('2-Jan')).message).toContain('is a date');
      const { hotels } = (await send('1-2\u200b')).newIds;
      expect(hotels.listed).toEqual(name === 'counts' ? [{ hotelId: id }] : []);
    }
    const hotel = new Hotel(on.a, id);
    expect(await hotel.hold('k')).toMatchObject({ roomTypeId: '1-2' });
    expect((await hotel.entries()).map(({ roomTypeId }) => roomTypeId)).toEqual(['1-2', '1-2']);
  });

  it('are refused by stockSet if they differ only in case, spacing or invisible characters', async () => {
    const hotel = await stocked(on.a, ['double', 'twin', 'Twin', '1']);
    for (const roomTypeId of ['double ', 'Double', 'dou ble', 'double\u200b']) {
      expect(await hotel.set({ total: 1 }, { roomTypeId, total: 1 })).toMatchObject({
        __typename: 'ValidationError',
        message: expect.stringMatching(/^ranges.1.roomTypeId: .* from "double" .*allowSimilarIds/),
      });
    }
    expect(await hotel.set({ hotelId: ` ${hotel.id}`, total: 1 })).toMatchObject({
      message: expect.stringContaining(`ranges.0.hotelId: must not differ from "${hotel.id}"`),
    });
    const rooms = (...ids: string[]) => ids.map((roomTypeId) => ({ roomTypeId, total: 2 }));
    expect(await hotel.set(...rooms('suite', 'Suite'))).toMatchObject({
      __typename: 'ValidationError',
    });
    await hotel.set(...rooms('Twin', '01'));
    expect(await totalsOf(hotel)).toEqual({ double: 5, twin: 5, Twin: 2, 1: 5, '01': 2 });
  });

  it('let in only one of several similar ids that race', async () => {
    const { id } = await Hotel.stocked(on.a, 1);
    const races = [
      ['suite', 'Suite', 'SUITE', 'suitE'].map((room) => [id, room] as const),
      ['inn', 'Inn', 'INN', 'inN'].map((name) => [id + name, 'double'] as const),
    ];
    for (const rooms of races) {
      const results = await Promise.all(
        rooms.map(async ([hotelId, roomTypeId], at) => {
          const client = at % 2 ? on.a : on.b;
          if (at > 0) return new Hotel(client, hotelId).set({ roomTypeId, to: may(31), total: 1 });
          const { status } = await load(fileOf(1, `${hotelId},${roomTypeId}`), {}, client);
          return { __typename: status === 200 ? 'StockUpdated' : 'ValidationError' };
        }),
      );
      expect(countTypes(results)).toEqual({ StockUpdated: 1, ValidationError: 3 });
    }
  });
});
