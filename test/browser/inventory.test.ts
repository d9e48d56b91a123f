import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator, Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { Hotel, may } from '../support/hotel.ts';
import { auditEvents, createKey } from '../support/platform-api.ts';
import { lockNight } from '../support/stuck.ts';
import { gone, see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

// Longer than a filter waits before it applies what it has.
const SLOW_KEY_MS = 400;

function paramsOf(page: Page) {
  return Object.fromEntries(new URL(page.url()).searchParams);
}

async function press(field: Locator, keys: Iterable<string>, pauseMs = 0) {
  await field.blur();
  await field.click({ position: { x: 14, y: 12 } });
  for (const key of keys) {
    await field.page().keyboard.press(key);
    await sleep(pauseMs);
  }
}

it('leads from the first steps to a new hotel, and shows what was saved', async () => {
  const tab = await open(on.a, '');
  const { page, button, link, errorAt, drawer } = tab;
  await link('Give a hotel its rooms').click();
  await see(page.getByText('No hotel has stock yet'));
  await Hotel.stocked(on.b, 1);
  await button('Set totals').click();
  const stay = { 'First night': may(2), 'Last night': may(1) };
  await tab.fill({ Hotel: 'zenith ', 'Room type': 'double', ...stay, Rooms: '1000001' });
  await button('Save').click();
  expect(await errorAt('Hotel')).toBe('Remove the spaces around it.');
  expect(await errorAt('Last night')).toBe(`Choose ${may(2)} or later.`);
  expect(await errorAt('Rooms')).toBe('Enter a whole number from 0 to 1,000,000.');
  await tab.fill({ Hotel: 'zenith', 'Last night': '2231-05-01', Rooms: '5' });
  await button('Save').click();
  expect(await errorAt('Last night')).toContain('set at most 50000 nights at a time');
  await tab.fill({ 'Last night': may(3) });
  await tab.confirm('Save');
  await tab.told('good', 'The total of zenith · double is 5 on 2 nights.');
  await see(link(`${may(3)}: 5 of 5 left`));
  expect(await page.getByLabel('Hotel').inputValue()).toBe('zenith');
  const hotel = new Hotel(on.b, 'zenith');
  expect(await hotel.calendar()).toMatchObject([{ date: may(2), total: 5 }, { total: 5 }]);

  await hotel.deduct({ opId: 'order-17', qty: 2, date: may(2) });
  await link(`${may(2)}: 3 of 5 left`).click();
  await see(drawer.getByText('order-17'));
  await button('Set totals', drawer).click();
  await tab.fill({ Rooms: '1' });
  await button('Save').click();
  expect(await errorAt('Rooms')).toContain(`has 2 used on ${may(2)}`);
  await tab.fill({ Rooms: '8' });
  await tab.confirm('Save');
  await button('Close', drawer).click();
  await see(link(`${may(2)}: 6 of 8 left`));
  expect(await hotel.calendar()).toMatchObject([{ total: 8 }, { total: 5 }]);
  await tab.checkAccessibility();

  await tab.tab('Check');
  await button('Run the check').click();
  await see(page.getByText('All 2 nights agree with the ledger'));

  await hotel.place('damaged', { checkIn: may(2), checkOut: may(3), ttlSeconds: 600 });
  await on.sql(
    `update inventory_hold_round set qty = 2, pending_from = null where key = 'damaged'`,
  );
  await button('Run the check').click();
  await see(page.getByText('1 of 2 nights differ'));
  await see(page.getByText('It would not be released at its expiry'));
  await link('damaged').click();
  await see(drawer);
  await on.sql(`update inventory_hold_round set qty = 1 where key = 'damaged'`);
  await hotel.releaseHold('damaged');
});

it('keeps the hotel and the nights across tabs, and downloads what it shows', async () => {
  const [hotel, other] = await Promise.all([
    Hotel.stocked(on.b, 5, 5, 5),
    Hotel.stocked(on.b, 5, 5),
  ]);
  await hotel.set({ roomTypeId: 'suite', from: may(2), total: 1 });
  await hotel.deduct({ opId: 'too-early' });
  await hotel.deduct({ opId: 'short', date: may(2), qty: 6 });
  await hotel.place('inside', { checkIn: may(2), checkOut: may(3) });
  await hotel.place('outside');
  await other.place('elsewhere', { checkOut: may(3) });
  const tab = await open((await createKey(on.a, 'VIEWER')).client, 'page=inventory');
  const { page, row, link } = tab;
  await page.getByLabel('Hotel').selectOption(hotel.id);
  await page.getByLabel('Room type').selectOption('double');
  await tab.button(`Go to ${may(1)}`).click();
  await page.getByLabel('First night').fill(may(2));
  await page.getByLabel('Last night').fill(may(1));
  await see(page.getByText(`Choose ${may(2)} or later.`));
  await page.getByLabel('Last night').fill(may(2));
  await see(link(`${may(2)}: 4 of 5 left`));
  await gone(link(may(3)));
  expect((await tab.download()).slice(1)).toEqual([
    `${hotel.id},double,${may(2)},5,1,1,false,0,0,1,false,false,`,
  ]);

  await tab.tab('Holds');
  await see(row('inside'));
  await see(page.getByText('1 in all'));
  expect(await tab.button('Release').count()).toBe(0);
  await tab.tab('Ledger');
  await see(page.getByText('2 in all'));
  await page.getByLabel('Outcome').selectOption({ label: 'Refused' });
  await see(page.getByText('1 in all'));
  await see(row(/short.*Deduct\s6/).getByText('UTC+8'));
  expect((await tab.download()).slice(1)).toEqual([
    expect.stringContaining(',short,DEDUCT,REFUSED,'),
  ]);
  await tab.checkAccessibility();
  await tab.tab('Calendar');
  await see(link(`${may(2)}: 4 of 5 left`));
  expect(paramsOf(page)).toMatchObject({
    hotel: hotel.id,
    room: 'double',
    from: may(2),
    to: may(2),
  });
});

it('lets dates and times be typed slowly, and deleted', async () => {
  const hotel = await Hotel.stocked(on.b, 1);
  const tab = await open(on.a, `page=inventory&hotel=${hotel.id}`, { locale: 'en-US' });
  const { page } = tab;
  const first = page.getByLabel('First night');
  const applied = (name: string) => expect.poll(() => paramsOf(page)[name]);
  // Over a date that is there, while the calendar loads again after each key.
  await press(first, '07052027', SLOW_KEY_MS);
  await applied('from').toBe('2027-07-05');
  expect(await first.inputValue()).toBe('2027-07-05');

  await tab.tab('Ledger');
  await press(first, ['Backspace', 'Tab', 'Backspace', 'Tab', 'Backspace']);
  await applied('from').toBeUndefined();
  await press(first, '07052027', SLOW_KEY_MS);
  await applied('from').toBe('2027-07-05');

  await expect.poll(() => page.getByLabel('Last night').inputValue()).toBe('2028-07-04');
  await see(page.getByText('No entry matches'));

  const since = page.getByLabel('Written from');
  await press(since, '1231');
  await since.blur();
  await see(page.getByText('Enter a whole date and time.'));
  await press(since, '070520270930P', SLOW_KEY_MS);
  await applied('since').toBe('2027-07-05T21:30');
  await gone(page.getByText('Enter a whole date and time.'));
  await press(since, '01022028', SLOW_KEY_MS);
  await applied('since').toBe('2028-01-02T21:30');
});

it("finds holds and opIds in the caller's hotels, and releases a hold", async () => {
  const [hotel, other] = await Promise.all([Hotel.stocked(on.b, 5), Hotel.stocked(on.b, 5)]);
  for (const one of [hotel, other]) await one.place('booking-18');
  await hotel.deduct({ opId: 'order-19' });
  const { client } = await createKey(on.a, 'OPERATOR', [hotel.id]);
  const tab = await open(client, 'page=inventory');
  const { page, row, link, button, drawer } = tab;
  const search = async (text: string) => {
    await page.getByRole('searchbox').fill(text);
    await page.keyboard.press('Enter');
  };
  await button('Set totals').click();
  await tab.fill({ Hotel: other.id });
  await button('Save').click();
  expect(await tab.errorAt('Hotel')).toBe('You may not use this hotel.');
  await button('Cancel').click();

  await search((await other.hold('booking-18'))!.id);
  await see(page.getByText('Nothing that you may see matches'));
  await search('order-19');
  await link('order-19').click();
  await see(row(/order-19.*Applied/));
  await search('booking-18');
  await see(page.getByText('1 found'));
  await search((await hotel.hold('booking-18'))!.id);
  await link('booking-18').click();
  await link('Show in the ledger').click();
  await gone(drawer);
  await row('deduct-booking-18-0').getByRole('link', { name: 'booking-18' }).click();

  await button('Release', drawer).click();
  await tab.fill({ Why: 'No show' });
  await hotel.move('booking-18', { qty: 2 });
  await button('Release', tab.dialog).click();
  await see(tab.dialog.getByText('The stay of this hold has changed'));
  await button('Cancel').click();
  await see(drawer.getByText('2 × double'));
  await button('Release', drawer).click();
  await tab.fill({ Why: 'No show' });
  await tab.confirm('Release');
  await tab.told('good', '“booking-18” is released');
  await see(drawer.getByText('Released', { exact: true }));
  await tab.checkAccessibility();
  expect([await hotel.stateOf('booking-18'), await hotel.used()]).toEqual(['DONE', [1]]);
  expect(await auditEvents(on.b, { tenantId: hotel.id, action: 'holdRelease' })).toMatchObject([
    { after: { round: 1, note: 'No show' } },
  ]);
});

it.runIf(anyDatabase() === 'PostgreSQL')('does not call a pending release done', async () => {
  const hotel = await Hotel.stocked(on.b, 5);
  await hotel.place('stuck');
  const tab = await open(on.a, `page=inventory&tab=holds&hotel=${hotel.id}`);
  await using lock = await lockNight(on.databaseUrl, hotel.id, may(1));
  await tab.button('Release', tab.row('stuck')).click();
  await tab.fill({ Why: 'Cancelled' });
  await tab.confirm('Release');
  await tab.told('busy', 'its rooms are not free yet');
  expect([await hotel.stateOf('stuck'), await hotel.used()]).toEqual(['RELEASE_PENDING', [1]]);

  await on.sql(
    `update inventory_hold_round set pending_from = now() - interval '1 hour' where key = 'stuck'`,
  );
  await tab.link('Overview').click();
  await see(tab.page.getByText(`${hotel.id} · stuck`));
  await tab.link('Release pending too long').click();
  await tab.button('Release', tab.row('stuck')).click();
  await tab.fill({ Why: 'Cancelled' });
  await lock.end();
  await expect.poll(() => hotel.stateOf('stuck')).toBe('DONE');
  await tab.confirm('Release');
  await tab.told('idle', '“stuck” was already released.');
  expect(await hotel.used()).toEqual([0]);
});

it('shows the holds of one booking together, extends one, and releases them all', async () => {
  const hotel = await Hotel.stocked(on.b, 5);
  const stay = { hotelId: hotel.id, roomTypeId: 'double', checkIn: may(1), checkOut: may(2) };
  const holds = ['parents', 'children'].map((key) => ({ ...stay, key, qty: 1, ttlSeconds: 600 }));
  await on.b.data(
    'mutation ($holds: [HoldPlaceInput!]!) { holdPlaceAll(input: { holds: $holds }) { __typename } }',
    { holds },
  );
  const { holdId, expiresAt } = (await hotel.hold('parents'))!;
  const tab = await open(on.a, `page=inventory&tab=holds&openHold=${holdId}`);
  const { button, drawer } = tab;
  await see(drawer.getByRole('link', { name: 'children' }));
  await button('Give more time', drawer).click();
  await tab.confirm('Give more time');
  await tab.told('good', '“parents” has more time.');
  expect((await hotel.hold('parents'))!.expiresAt! > expiresAt!).toBe(true);
  await button('Release them all', drawer).click();
  await tab.fill({ Why: 'Cancelled' });
  await tab.confirm('Release them all');
  await tab.told('good', 'is released');
  expect(await hotel.used()).toEqual([0]);
});
