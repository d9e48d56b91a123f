import { expect, it } from 'vitest';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { startFleet } from '../support/fleet.ts';
import { noonZone, quotasOf } from '../support/quotas.ts';
import { gone, see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

it("sets a quota in its carrier's zone, shows what is left, and probes after a refusal", async () => {
  await using fleet = await startFleet(on.a);
  const { carrier, sandbox } = fleet;
  const { id } = await carrier.group({ name: 'status', maxQps: 100 });
  const timeZone = noonZone();

  const tab = await open(on.a, 'page=gateway&tab=carriers');
  const { page, button, row, dialog } = tab;
  await button('Edit', row('a carrier')).click();
  await tab.fill({ 'Time zone': timeZone });
  await tab.confirm('Save');

  await tab.tab('Limit groups');
  await button('Edit', row('status')).click();
  await dialog.getByLabel('Each day', { exact: true }).check();
  await tab.fill({ 'Calls each day': '6', 'Kept for high priority': '6' });
  await button('Save', dialog).click();
  expect(await tab.errorAt('Kept for high priority')).toMatch(/less than the calls of the quota/);
  await tab.fill({ 'Kept for high priority': '1' });
  await tab.confirm('Save');
  await see(row(/status.*6 left.*6 each day \(1 reserved\)/));
  expect(await quotasOf(on.b, id)).toMatchObject([{ maxCalls: 6, reservedCalls: 1, timeZone }]);

  sandbox.configure({ quota: 3 });
  for (let calls = 0; calls < 4; calls++) await carrier.call({ maxWaitMs: 10_000 });
  await tab.visit('');
  const tile = page.getByRole('region', { name: 'Quotas running out' });
  await see(tile.getByText('a carrier · status: 1 left'));
  await tile.getByRole('link').click();
  await see(row(/status.*6 each day.*2 left/));
  await tab.checkAccessibility();
  await button('Probe now', row('今日调用次数已达上限')).click();
  await gone(row('今日调用次数已达上限'));
});
