import { expect, it } from 'vitest';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { Hotel, may } from '../support/hotel.ts';
import { gone, see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

it('finds room types for a stay, and charts their occupancy', async () => {
  const hotel = new Hotel(on.b, 'bay');
  await hotel.set({ to: may(7), total: 4 }, { to: may(7), roomTypeId: 'suite', total: 1 });
  await hotel.place('stay', { checkOut: may(3), qty: 2 });
  const tab = await open(on.a, `page=inventory&tab=availability&from=${may(1)}&to=${may(7)}`);
  const { page, row, link } = tab;
  await see(row('suite'));
  await page.getByLabel('Rooms', { exact: true }).fill('2');
  await gone(row('suite'));
  await see(row(/double\s*2$/));
  await tab.checkAccessibility();
  await page.getByLabel('Check-out').fill(may(1));
  await see(page.getByText('Choose 1 to 365 days after the check-in.'));

  await tab.tab('Occupancy');
  await see(page.getByRole('img', { name: 'Occupancy (%)' }).locator('canvas'));
  expect(await row(may(1)).getByRole('cell').allTextContents()).toEqual([
    may(1),
    '40%',
    '5',
    '0',
    '2',
    '2',
  ]);
  await page.getByLabel('Period', { exact: true }).selectOption('WEEK');
  await see(row(`${may(1)} – ${may(4)}`).getByText('20%'));
  await link('bay').click();
  await see(row('double').getByText('14.3%'));
  await tab.checkAccessibility();
});
