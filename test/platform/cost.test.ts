import { describe, expect, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { labour } from '../access/labour-module.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { Hotel, may } from '../support/hotel.ts';

const on = deploy(anyDatabase(), [...bundledModules, labour]);
const times = (count: number, field: string) =>
  Array.from({ length: count }, (_, index) => `a${index}: ${field}`).join(' ');
const refusal = (text: string) => ({
  errors: [{ message: expect.stringContaining(text), extensions: { code: 'LIMIT_EXCEEDED' } }],
});
const NIGHT = '{ __typename roomTypeId date total used held remain }';

describe('the cost of a field', () => {
  it("lets four hotels' calendars for three nights through", async () => {
    const hotels = await Promise.all([1, 2, 3, 4].map((total) => Hotel.stocked(on.a, total, 5, 6)));
    const fields = hotels.map(
      ({ id }, index) =>
        `h${index}: hotelCalendar(hotelId: "${id}", from: "${may(1)}", to: $to) { roomTypeId nights ${NIGHT} }`,
    );
    const query = `query ($to: Date!) { ${fields.join(' ')} }`;
    const calendars = Object.values(await on.a.data(query, { to: may(3) }));
    expect(calendars).toMatchObject(
      [1, 2, 3, 4].map((total) => [{ nights: [{ total }, { total: 5 }, { total: 6 }] }]),
    );
    expect(await on.a.send(query, { to: '2033-04-01' })).toMatchObject(refusal("operation's cost"));
  });

  it('lets one whole calendar through, with every field', async () => {
    const { id } = await Hotel.stocked(on.a, 5);
    const { hotelCalendar } = await on.a.data(
      `{ hotelCalendar(hotelId: "${id}", from: "${may(1)}", to: "2033-04-30") { __typename roomTypeId nights ${NIGHT} } }`,
    );
    expect(hotelCalendar).toMatchObject([{ nights: [{ date: may(1), remain: 5 }] }]);
  });

  it.for([
    [
      'hotelCalendar, whose rows count even if none is shown',
      '$n: Date!',
      times(8, `hotelCalendar(hotelId: "h", from: "${may(1)}", to: $n) { roomTypeId }`),
      may(3),
      '2033-04-01',
    ],
    [
      'hotelCalendar, through a fragment',
      '$n: Date!',
      `a: hotelCalendar(hotelId: "h", from: "${may(1)}", to: "${may(1)}") { ...F }
       ${times(2, `hotelCalendar(hotelId: "h", from: "${may(1)}", to: $n) { ...F }`).replaceAll('a0', 'b')}
       } fragment F on RoomTypeCalendar { nights ${NIGHT}`,
      may(3),
      '2033-04-01',
    ],
    [
      'stockCalendar',
      '$n: Date!',
      times(60, `stockCalendar(hotelId: "h", roomTypeId: "r", from: "${may(1)}", to: $n) ${NIGHT}`),
      may(3),
      '2033-04-01',
    ],
    [
      'carrierTrend',
      '$n: Int!',
      times(
        8,
        `carrierTrend(from: "2031-05-01T00:00:00Z", to: "2031-05-02T00:00:00Z", stepMinutes: $n) {
          failures { category count } }`,
      ),
      60,
      1,
    ],
    [
      'bulkSwitchPreview',
      '$n: [String!]!',
      `bulkSwitchPreview(action: STOP, iccids: $n) { skipped { ${times(30, 'iccid')} } }`,
      ['8986'],
      Array(10_000).fill('8986'),
    ],
    [
      'a page',
      '$n: Int!',
      times(4, `bulkSwitches(first: $n) { nodes { requests { nodes { id } } } }`),
      5,
      100,
    ],
    ["an outside module's field", '$n: Int!', 'labourItems(count: $n) { zero }', 3, 300_000],
  ] as const)('follows the arguments of %s', async ([, variable, fields, few, lots]) => {
    const query = `query (${variable}) { ${fields} }`;
    expect((await on.a.send(query, { n: few })).errors).toBeUndefined();
    expect(await on.a.send(query, { n: lots })).toMatchObject(refusal("operation's cost"));
  });

  it('follows the operations of a batch', async () => {
    const hotel = await Hotel.stocked(on.a, 5);
    const query = `mutation ($ops: [StockBatchOpInput!]!) {
      stockApply(input: { ops: $ops }) { ${times(400, '__typename')} } }`;
    const ops = (length: number) =>
      Array.from({ length }, () => ({ kind: 'DEDUCT', ...hotel.op() }));
    expect((await on.a.data(query, { ops: ops(2) })).stockApply).toHaveLength(2);
    expect(await on.a.send(query, { ops: ops(1000) })).toMatchObject(refusal("operation's cost"));
    expect(await hotel.used()).toEqual([2]);
  });

  it.for([
    ['backwards', may(3), may(1)],
    ['too long', may(1), '2131-05-01'],
    ['impossible', '2031-02-30', '2031-13-01'],
  ])('leaves a range that is %s to its own error', async ([, from, to]) => {
    const query = `{ hotelCalendar(hotelId: "h", from: "${from}", to: "${to}") { nights { used } } }`;
    expect(await on.a.send(query)).toMatchObject({
      errors: [{ extensions: { code: 'VALIDATION_FAILED' } }],
    });
  });

  it('is not lowered by arguments that ask for less than nothing', async () => {
    const query =
      '{ a: labourItems(count: -900000) { zero } b: labourItems(count: 400000) { zero } }';
    expect(await on.a.send(query)).toMatchObject(refusal("operation's cost"));
  });
});

describe('a reply that outgrows its estimate', () => {
  it.for([
    [
      'values',
      `{ labourUndeclaredItems(count: 200000) { ...F } } fragment F on LabourItem { ${times(6, 'zero')} }`,
    ],
    ['characters', '{ labourItems(count: 200) { text } }'],
    ['characters', '{ labourItems(count: 200) { json } }'],
    ['characters', `{ labourItems(count: 200000) { ${'a'.repeat(100)}: zero } }`],
  ])('is refused for its %s', async ([what, query]) => {
    expect(await on.a.send(query!)).toMatchObject(refusal(what!));
  });
});
