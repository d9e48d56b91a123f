import { expect, it } from 'vitest';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { openChannel } from '../support/notifications-api.ts';
import { createRoute, listRoutes } from '../support/routes-api.ts';
import { gone, see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

it('adds, tries, edits, switches and deletes a route', async () => {
  for (const name of ['central', 'manager']) await openChannel(on.a, { name });
  await createRoute(on.a, { name: 'Bay', tenantIds: ['bay'], channels: ['central'] });
  const tab = await open(on.a, 'page=notifications&tab=routes');
  const { page, button, dialog, drawer, row } = tab;
  const tag = async (label: string, value: string) => {
    await tab.fill({ [label]: value });
    await page.keyboard.press('Enter');
    await page.keyboard.press('Tab');
  };
  const stored = async () => (await listRoutes(on.b, { name: 'Harbour' }))[0];

  await button('Add a route').click();
  await tab.fill({ Name: 'Bay' });
  await tag('Channels', 'central');
  await tag('Tenants', 'harbour');
  await dialog.getByLabel('Critical', { exact: true }).check();
  await button('Add a step').click();
  await tag('Step 1: channels', 'manger');
  await button('Save').click();
  expect(await tab.errorAt('Step 1: channels')).toContain('check “manger”');
  await tab.checkAccessibility();
  await button('Add a step').click();
  await tag('Step 2: channels', 'manager');
  await button('Remove step 1').click();
  await button('Save').click();
  expect(await tab.errorAt('Name')).toContain('There is a route with this name');
  await tab.fill({ Name: 'Harbour' });
  await tab.confirm('Save');
  await tab.told('good', 'Added Harbour.');
  await see(row(/Harbour.*Critical.*central.*After 20 min: manager/));
  expect(await stored()).toMatchObject({
    tenantIds: ['harbour'],
    severities: ['CRITICAL'],
    reasons: null,
    channels: ['central'],
    escalation: [{ afterSeconds: 1200, channels: ['manager'] }],
  });
  await tab.checkAccessibility();

  await button('Try a report').click();
  await drawer.getByLabel('Tenant').fill('harbour');
  await see(row(/default.*It is the default channel.*Cannot send/));
  await see(row(/Harbour.*Another severity/));
  await drawer.getByLabel('Severity').selectOption('CRITICAL');
  await see(row(/central.*Harbour.*At once/));
  await see(row(/manager.*Harbour.*20 min/));
  await button('Close', drawer).click();
  await gone(drawer);

  await button('Edit', row('Harbour')).click();
  await dialog.getByLabel('Critical', { exact: true }).uncheck();
  await dialog.getByLabel("Ballast's own alerts").check();
  await tab.fill({ Gather: '30' });
  await tab.confirm('Save');
  await see(row(/Harbour.*Ballast itself.*Everything.*Gathers for 30 s/));
  expect(await stored()).toMatchObject({
    tenantIds: ['harbour', '_platform'],
    severities: null,
    gatherSeconds: 30,
    escalation: [{ afterSeconds: 1200 }],
  });

  await button('Switch off', row('Harbour')).click();
  await tab.confirm('Switch off');
  await tab.told('good', 'Harbour is off.');
  expect(await stored()).toMatchObject({ enabled: false });
  await button('Delete', row('Harbour')).click();
  await tab.confirm('Delete');
  await gone(row('Harbour'));
  expect(await stored()).toBeUndefined();
});
