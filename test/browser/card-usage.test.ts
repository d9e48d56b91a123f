import { expect, it } from 'vitest';
import { mutate } from '../support/carrier.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { startFleet } from '../support/fleet.ts';
import { gone, see, useBrowser } from './tab.ts';

const MIB = 1024 ** 2;
const DAY_MS = 86_400_000;
const on = deploy(anyDatabase());
const open = useBrowser();

it("sets a billing day, ranks and exports usage, and draws a card's cycle", async () => {
  await using fleet = await startFleet(on.a, 2);
  const [light = '', heavy = ''] = fleet.iccids;
  const daysAgo = (days: number) => new Date(Date.now() - days * DAY_MS);
  const billingDay = daysAgo(15).getUTCDate();
  const tab = await open(on.a, `page=gateway&tab=carriers&open=${fleet.carrier.id}`);
  const { page, drawer } = tab;
  await tab.button('Edit', drawer).first().click();
  await tab.fill({ 'Billing day': String(billingDay) });
  await tab.confirm('Save');
  expect(await on.a.data(`{ carrier(id: "${fleet.carrier.id}") { billingDay } }`)).toEqual({
    carrier: { billingDay },
  });

  const report = (iccid: string, mebibytes: number, days: number) =>
    mutate(on.a, 'cardUsageReport', {
      iccid,
      usedBytes: mebibytes * MIB,
      measuredAt: daysAgo(days),
    });
  await mutate(on.a, 'cardUpdate', { iccid: heavy, allowanceBytes: 500 * MIB });
  await report(light, 2, 1);
  for (const [mebibytes, days] of [
    [400, 25],
    [40, 9],
    [90, 6],
    [210, 5],
    [300, 1],
  ] as const)
    await report(heavy, mebibytes, days);

  await tab.visit('page=cards&tab=usage');
  await see(tab.row(heavy).getByText('300 MiB of 500 MiB'));
  expect(await page.getByRole('row').nth(1).innerText()).toContain(heavy);
  expect(await tab.download()).toHaveLength(7);
  await page.getByLabel('At least').fill('100');
  await gone(tab.row(light));

  await tab.link(heavy).click();
  await see(drawer.getByRole('img', { name: 'Usage by day in this cycle' }).locator('canvas'));
  await see(drawer.getByRole('row').filter({ hasText: '400 MiB' }));
  await report(heavy, 320, 0);
  await see(drawer.getByText('320 MiB of 500 MiB'));
  await tab.checkAccessibility();
});
