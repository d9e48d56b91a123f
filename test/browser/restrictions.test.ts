import { expect, it } from 'vitest';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { Hotel, may } from '../support/hotel.ts';
import { createKey } from '../support/platform-api.ts';
import { nightsOf, UNRESTRICTED } from '../support/restricted-nights.ts';
import { gone, see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

it('restricts the nights that were dragged over, and leads to the oversold one', async () => {
  const hotel = new Hotel(on.b);
  await hotel.set(
    ...['double', 'twin'].map((roomTypeId) => ({ roomTypeId, to: may(28), total: 5 })),
  );
  await hotel.deduct({ date: may(2), qty: 5 });
  const tab = await open(on.a, `page=inventory&hotel=${hotel.id}&from=${may(1)}`);
  const { page, link, button, errorAt } = tab;
  await link(`twin, ${may(4)}`).hover();
  await page.mouse.down();
  await link(`double, ${may(2)}`).hover();
  await page.mouse.up();
  await see(page.getByText(`Selected: double, twin · ${may(2)} – ${may(4)}`));
  await button('Edit restrictions').click();
  await button('Save').click();
  await see(page.getByText('Choose a restriction to set or lift.'));
  for (const day of ['Fri', 'Sat']) await tab.dialog.getByLabel(day).check();
  await tab.fill({ 'Rooms out of order': '6', Arrivals: 'Closed', 'Minimum nights': '2' });
  await button('Save').click();
  expect(await errorAt('Reason')).toContain('is needed to take rooms out of order');
  await tab.fill({ Reason: 'Leak' });
  await button('Save').click();
  expect(await errorAt('Rooms out of order')).toContain('has 5 rooms');
  await tab.fill({ 'Rooms out of order': '2' });
  await tab.checkAccessibility();
  await tab.confirm('Save');
  await tab.told('warn', 'Nights changed: 4. Oversold now: 1.');
  await see(
    link(
      `twin, ${may(3)}: 3 of 5 left, 0 in holds, 2 out of order, at least 2 nights, no arrival (Leak)`,
    ),
  );
  expect((await nightsOf(hotel))[3]).toMatchObject(UNRESTRICTED);

  await hotel.restrict(
    { from: may(9), to: may(10), closed: true },
    { from: may(12), overbooking: 1 },
  );
  await see(link(`double, ${may(9)}: 0 of 5 left, 0 in holds, closed`));
  expect(await link(`double, ${may(2)}`).innerText()).toBe('−2');
  expect(await link(`double, ${may(2)}`).getAttribute('data-marks')).toBe('R2 ≥2 A');
  await tab.checkAccessibility();

  await link('Overview').click();
  await see(page.getByText(`${hotel.id} · double · ${may(2)}`));
  await link('Oversold nights').click();
  await see(tab.row('(Leak)'));
  await tab.row('(Leak)').getByRole('link').click();
  await button('Edit restrictions', tab.drawer).click();
  await tab.dialog.getByLabel('Lift every restriction').check();
  await tab.confirm('Save');
  await tab.told('good', 'Nights changed: 1.');
  expect((await nightsOf(hotel))[1]).toMatchObject({ ...UNRESTRICTED, oversold: 0 });
});

it('selects nights by keyboard and with Shift, for an operator only', async () => {
  const hotel = await Hotel.stocked(on.b, 5, 5);
  const view = `page=inventory&hotel=${hotel.id}&from=${may(1)}`;
  const tab = await open(on.a, view);
  const { page, link } = tab;
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await link(may(1)).focus();
  await press('Space', 'Escape');
  await gone(page.getByText('Selected:'));
  await link(may(2)).click({ modifiers: ['Shift'] });
  await see(page.getByText(`Selected: double · ${may(1)} – ${may(2)}`));
  await press('Home', 'ArrowRight', 'Shift+ArrowRight', 'Tab', 'Enter');
  await tab.fill({ Sales: 'Closed' });
  await tab.confirm('Save');
  expect((await nightsOf(hotel)).map(({ closed }) => closed)).toEqual([false, true, true]);

  const viewer = await open((await createKey(on.a, 'VIEWER')).client, view);
  await see(viewer.link(`${may(2)}: 0 of 5 left, 0 in holds, closed`));
  expect(await viewer.button('Edit restrictions').count()).toBe(0);
});
