import { expect, it } from 'vitest';
import { ask, assign } from '../stop-resume/customers-api.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { startFleet } from '../support/fleet.ts';
import { createKey } from '../support/platform-api.ts';
import { gone, see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

it('gives a card a tenant, labels and a number, and finds it by them', async () => {
  await using fleet = await startFleet(on.a, 2);
  const [card, other] = fleet.iccids as [string, string];
  const tab = await open(on.a, `page=cards&card=${card}`);
  await tab.button('Edit', tab.drawer).click();
  await tab.fill({ Tenant: 'north', 'Phone number': '14400000001' });
  await tab.dialog.getByLabel('Labels').first().pressSequentially('vans,');
  await tab.confirm('Save');
  await see(tab.drawer.getByText('vans'));
  for (const filter of ['tenant=north', 'label=vans', 'phone=14400000001']) {
    await tab.visit(`page=cards&${filter}`);
    await see(tab.row(card).filter({ hasText: /14400000001.*north.*vans/ }));
    await gone(tab.row(other));
  }
  expect(await tab.download()).toHaveLength(2);
  await tab.visit('page=search&q=144 0000 0001');
  await see(tab.page.getByText(card));
});

it("gives a customer's key a console of its own cards", async () => {
  await using fleet = await startFleet(on.a, 3);
  const [first, second, foreign] = fleet.iccids as [string, string, string];
  for (const iccid of [first, second]) await assign(on.a, iccid, 'acme', { labels: ['meters'] });
  const tab = await open((await createKey(on.a, 'OPERATOR', ['acme'])).client, '');
  const { page, button, drawer, row } = tab;
  const noAlert = async () => {
    await gone(page.locator('[data-loading]'));
    const alerts = await page.getByRole('alert').allInnerTexts();
    expect(alerts.filter((text) => text !== 'The card is stopped.')).toEqual([]);
  };
  await see(page.getByText('None failed in 24 hours.'));
  await noAlert();
  await gone(tab.link('Webhooks'));
  await page.getByRole('navigation').getByRole('link', { name: 'Cards' }).click();
  await see(row(second));
  expect([await row(foreign).count(), await button('Add a card').count()]).toEqual([0, 0]);
  await ask(on.b, 'cardStop', { iccid: second, scene: 'arrears' });
  await see(row(second).filter({ hasText: 'Stopped' }));
  expect(await tab.download()).toHaveLength(3);

  await tab.link(first).click();
  await button('Stop', drawer).click();
  await tab.confirm('Stop');
  await tab.told('good', 'The card is stopped.');
  await noAlert();
  for (const name of ['Edit', 'Retire', 'Refresh from the carrier']) {
    expect(await button(name, drawer).count()).toBe(0);
  }

  await tab.visit('page=cards');
  await see(row(first));
  const tabs = await page.getByRole('tab').allInnerTexts();
  expect(tabs.join()).not.toMatch(/Polling|Import|Pools/);
  for (const name of tabs) {
    await tab.tab(name);
    await noAlert();
  }
  await tab.tab('History');
  await see(row(second).filter({ hasText: 'reseller' }));
  expect(await page.getByText('arrears').count()).toBe(0);
  await tab.visit(`page=search&q=${first.slice(-6)}`);
  await see(page.getByText(first));
  await noAlert();
});
