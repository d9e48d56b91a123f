import { expect, it } from 'vitest';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { Hotel, may } from '../support/hotel.ts';
import { see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

it('refuses a similar room type until it is meant, and removes it again', async () => {
  const hotel = await Hotel.stocked(on.a, 5);
  const tab = await open(on.a, `page=inventory&hotel=${hotel.id}&from=${may(1)}`);
  const { page, button } = tab;
  await button('Set totals').click();
  await tab.fill({ 'Room type': 'double\u200b', Rooms: '3' });
  await button('Save').click();
  expect(await tab.errorAt('Room type')).toContain('differs from "double" only in case');
  await page.getByLabel('Treat similar ids as different').check();
  await tab.confirm('Save');
  await tab.told('good', 'is 3 on');

  await hotel.deduct();
  await button('Remove stock').click();
  await button('Remove').click();
  await see(page.getByText(`has ledger entries on ${may(1)}`));
  await tab.fill({ 'Room type': 'double‹U+200B›' });
  await tab.confirm('Remove');
  await tab.told('good', `Nights removed from ${hotel.id} · double‹U+200B›: 1.`);
  expect(await hotel.used()).toEqual([1]);
});
