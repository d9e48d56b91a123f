import { expect, it } from 'vitest';
import { mutate } from '../support/carrier.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { startFleet, switchCard } from '../support/fleet.ts';
import { Hotel } from '../support/hotel.ts';
import { gone, see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

it("leads from the search box to a key's timeline, to its hold, and back", async () => {
  const [hotel, other] = [await Hotel.stocked(on.a, 5), await Hotel.stocked(on.a, 1)];
  for (const one of [hotel, other]) await one.place('tour', { qty: 2 });
  await mutate(on.a, 'holdRelease', { hotelId: hotel.id, key: 'tour', note: '<b>No show</b>' });
  const { page, link, row, drawer, checkAccessibility } = await open(on.a, 'page=search&q=tour');
  await link('Show the timeline of this id').click();
  await see(page.getByText('These entries are of 2 tenants'));
  await see(row('Round 0 was refused'));
  expect(await row('Audited: Hold released.').innerText()).toContain('<b>No show</b>');
  await checkAccessibility();

  await page.getByLabel('Tenant').selectOption(hotel.id);
  await gone(row('Round 0 was refused'));
  await row('Round 0 was placed').getByRole('link', { name: 'tour' }).click();
  await drawer.getByRole('link', { name: 'What happened' }).click();
  await see(row('The ledger freed 2 of double'));
  expect(await page.getByLabel('Id or key', { exact: true }).inputValue()).toBe(
    (await hotel.hold('tour'))!.holdId,
  );
});

it("tells a card's story in Chinese", async () => {
  await using fleet = await startFleet(on.a);
  await switchCard(on.a, 'STOP', { iccid: fleet.iccid, source: 'MANUAL' });
  const { row, drawer } = await open(on.a, `page=cards&card=${fleet.iccid}`, {
    locale: 'zh-CN',
  });
  await drawer.getByRole('link', { name: '查看经过' }).click();
  await see(row('第 1 次调用运营商停机。运营商已执行。'));
  await row('发起停机请求。').getByRole('link').first().click();
  await drawer.getByRole('link', { name: '查看经过' }).click();
  await see(row('停复机已生效。卡现已停机。'));
  expect(await row('卡已登记。').count()).toBe(0);
});
