import { expect, it } from 'vitest';
import { mutate } from '../support/carrier.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { startFleet } from '../support/fleet.ts';
import { createKey } from '../support/platform-api.ts';
import { see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

it('makes a pool, fills it, and previews what its allowance and a card’s would stop', async () => {
  await using fleet = await startFleet(on.a, 2);
  const { iccid, iccids, carrier } = fleet;
  await mutate(on.a, 'cardUsageReport', { iccid, usedBytes: 2 ** 30, measuredAt: new Date() });
  const tab = await open((await createKey(on.a, 'OPERATOR')).client, 'page=cards&tab=pools');
  const { page, button, dialog, drawer } = tab;

  await button('Add a pool').click();
  await tab.fill({ Name: 'Meters', Carrier: 'a carrier', Allowance: '2' });
  await tab.confirm('Save');
  await see(drawer.getByText('0 B of 2 GiB (0%)'));

  await tab.visit(`page=cards&carrier=${carrier.id}`);
  await button('Set allowances…').click();
  await dialog.getByRole('checkbox', { name: 'Allowance' }).uncheck();
  await dialog.getByRole('checkbox', { name: 'Pool' }).check();
  await dialog.getByRole('combobox', { name: 'Pool' }).selectOption({ label: 'Meters' });
  await see(dialog.getByText('Cards to change: 2.'));
  await see(dialog.getByText('No card would be stopped now.'));
  await tab.confirm('Save');
  await tab.told('good', 'Cards changed: 2.');

  await tab.link(iccid).click();
  await button('Allowance and pool').click();
  await tab.fill({ Allowance: '0.5' });
  await see(dialog.getByText('Cards that would be stopped at once: 1'));
  await tab.fill({ Allowance: '4' });
  await tab.confirm('Save');
  await see(drawer.getByText('1 GiB of 4 GiB (25%)'));

  await drawer.getByRole('link', { name: 'Meters' }).click();
  await button('Delete', drawer).click();
  await button('Delete', dialog).click();
  await see(dialog.getByText('This pool has cards'));
  await button('Cancel', dialog).click();
  await button('Edit', drawer).click();
  await tab.fill({ Allowance: '1' });
  await see(dialog.getByText(iccids.join(', ')));
  await tab.checkAccessibility();
  await tab.confirm('Save');
  await expect.poll(fleet.sent).toEqual(['STOP_CARD', 'STOP_CARD']);

  await tab.visit('');
  await page.getByRole('link', { name: 'Pools that are used up' }).click();
  await see(tab.row('Meters').getByText('Used up'));
  await tab.row('Meters').getByRole('link', { name: '2', exact: true }).click();
  await see(tab.row(iccid));
});
