import { describe, expect, it } from 'vitest';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { exportFile, importFile } from '../support/files.ts';
import { Hotel } from '../support/hotel.ts';

const HEADER = 'hotel_id,room_type_id,date,total';
const totalsOf = async (hotel: Hotel) => (await hotel.calendar()).map(({ total }) => total);

describe('files as people save them', () => {
  const on = deploy(anyDatabase());
  const send = (file: string | string[], options = {}) =>
    importFile(on.a, 'stock', file, { mode: 'SET', ...options });
  const dated = ({ id }: Hotel, ...dates: string[]) => [
    HEADER,
    ...dates.map((date) => `${id},double,${date},4`),
  ];

  it('import a column for each date, and leave the night of an empty cell alone', async () => {
    const hotel = await Hotel.stocked(on.a, 5, 5, 5);
    const header = '酒店名称*,房型名称,2031/5/1,2031/5/2,2031/5/3,合计';
    expect(
      await send([header, `${hotel.id},double,1.2E+01,,0,12`, '合计,,12,,0,12']),
    ).toMatchObject({
      rows: 2,
      warnings: [
        'These columns are not read: "合计".',
        'Line 3: passed over as a totals row ("合计").',
      ],
    });
    expect(await totalsOf(hotel)).toEqual([12, 5, 0]);

    const { message } = await send([header, `${hotel.id},double,1,x,3`, ',double,1,2,3']);
    expect(message.split('\n')).toEqual([
      'Line 2, column "2031/5/2": total "x" must be a whole number from 0 to 1000000.',
      'Line 3: hotel_id is empty: fill it in, or remove the row.',
      'Nothing was imported.',
    ]);
  });

  it("take two years of columns, and a cut-over's counts in columns", async () => {
    const hotel = new Hotel(on.a);
    const days = Array.from({ length: 731 }, (_, at) =>
      new Date(Date.UTC(2031, 4, 1 + at)).toLocaleDateString('en-GB', { timeZone: 'UTC' }),
    );
    const file = [`hotel,room type,${days.join()}`, `${hotel.id},double${',9'.repeat(731)}`];
    expect(await send(file)).toMatchObject({ counts: { created: 731 } });
    const counts = ['hotel,room type,2031-05-01,2031-05-02,Total', `${hotel.id},double,2,3,5`];
    const { preview } = await importFile(on.a, 'cutover-counts', counts, { dryRun: true });
    expect(preview.changes).toMatchObject([
      { from: '2031-05-01', total: 9, used: 2 },
      { from: '2031-05-02', total: 9, used: 3 },
    ]);
  });

  it('take the order of day and month from a date far below, under the same importId', async () => {
    const hotel = new Hotel(on.a);
    const file = dated(hotel, ...Array<string>(5000).fill('01/05/2031'), '13/05/2031', '2/5/2031');
    const importId = hotel.id;
    expect(await send(file, { importId })).toMatchObject({ rows: 5002, counts: { created: 3 } });
    const nights = await hotel.calendar('2031-01-01', '2031-12-31');
    expect(nights.map(({ date }) => date)).toEqual(['2031-05-01', '2031-05-02', '2031-05-13']);
    expect(await send(file, { importId, dateOrder: 'DMY' })).toMatchObject({ duplicated: true });
  });

  it('are refused where no date settles the order, or two contradict each other', async () => {
    const hotel = new Hotel(on.a);
    const check = (file: string[]) => send(file, { dryRun: true });
    expect((await check(dated(hotel, '05/05/2031', '01/05/2031'))).message).toMatch(
      /^Line 3: date "01\/05\/2031" is ambiguous.*no other date settles it/,
    );
    expect((await check(dated(hotel, '01/05/2031', '13/05/2031', '05/14/2031'))).message).toContain(
      'Line 4: "05/14/2031" contradicts "13/05/2031" on line 3',
    );
    expect((await check(dated(hotel, '13/05/2031', '05/14/2031'))).warnings).toEqual([
      'Line 3: "05/14/2031" has day and month in another order than "13/05/2031" on line 2.',
    ]);
    const keyed = 'hotel,key,round,room type,check in,check out,qty';
    const holds = [keyed, `${hotel.id},13-1-2031,0,double,01/05/2031,02/05/2031,1`];
    expect((await importFile(on.a, 'cutover-holds', holds, { dryRun: true })).message).toContain(
      'check_in "01/05/2031" is ambiguous',
    );
    const stated = [HEADER.replace('date', 'date (MM/DD/YYYY)'), `${hotel.id},double,05/01/2031,4`];
    expect((await check(stated)).preview.changes).toMatchObject([{ from: '2031-05-01' }]);
  });

  it('are refused for an unlikely year, unless an export wrote it', async () => {
    const hotel = new Hotel(on.a);
    expect((await send(dated(hotel, '0231-05-01'))).message).toContain('has the year 0231');
    await hotel.set({ from: '0231-05-01', total: 1 }, { from: '9999-12-31', total: 1 });
    const { text } = await exportFile(on.a, 'stock', { hotelId: hotel.id });
    expect(await send(text)).toMatchObject({ counts: { nights: 2, created: 0, changed: 0 } });
  });
});
