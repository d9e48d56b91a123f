import { expect, it } from 'vitest';
import { anyDatabase, deploy } from '../support/deployment.ts';

const on = deploy(anyDatabase());

it('sums 500,000 nights, and refuses more', async () => {
  await on.sql(
    `insert into inventory_stock (hotel_id, room_type_id, date, total, used, held)
     select 'hotel-' || i % 1000, 'double', date '2031-01-01' + i / 1000, 2, 1, 0
     from generate_series(0, 500000) as i`,
  );
  const sums = (to: string) =>
    `{ occupancy(from: "2031-01-01", to: "${to}", period: RANGE, groupBy: ALL) { sold rate } }`;
  expect(await on.a.data(sums('2032-05-14'))).toEqual({
    occupancy: [{ sold: 500_000, rate: 0.5 }],
  });
  expect(await on.a.errorCode(sums('2032-05-15'))).toBe('LIMIT_EXCEEDED');
});
