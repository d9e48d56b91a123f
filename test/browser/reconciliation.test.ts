import { expect, it } from 'vitest';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { Hotel, may } from '../support/hotel.ts';
import { createKey } from '../support/platform-api.ts';
import { gone, see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

function fileOf(...rows: string[]) {
  const text = ['酒店,订单号,房型,入住日期,晚数,状态', ...rows].join('\n');
  return { name: 'bookings.csv', mimeType: 'text/csv', buffer: Buffer.from(text) };
}

it('reconciles a list for a viewer, links to the holds, and downloads the result', async () => {
  const hotel = await Hotel.stocked(on.a, 5);
  await Promise.all(['same', 'orphan', 'longer'].map((key) => hotel.place(key)));
  await on.sql(`update inventory_hold_round set created_at = '2020-01-01'`);
  const { client } = await createKey(on.a, 'VIEWER');
  const tab = await open(client, 'page=inventory&tab=reconciliation');
  const { page, button, row } = tab;
  const rows = Object.entries({ same: 1, longer: 2, unheld: 1 }).map(
    ([key, nights]) => `${hotel.id},${key},double,${may(1)},${nights},已确认`,
  );
  await page.locator('input[type=file]').setInputFiles(fileOf(...rows));
  await button('Compare').click();
  await see(page.getByText('This is needed.'));
  await page.getByLabel('The list was made at').fill('2021-01-01T01:00');
  await button('Compare').click();
  await see(page.getByText('Differences: 3.'));
  await see(page.getByText('From 2021-01-01'));
  await see(row(/unheld.*Never held/));
  expect(await row('longer').locator('mark').allInnerTexts()).toEqual([may(3), may(2)]);
  await tab.checkAccessibility();
  expect(await tab.download()).toHaveLength(4);
  await tab.link('orphan').click();
  await see(tab.drawer.getByText('Hold orphan'));
  await page.keyboard.press('Escape');
  await see(page.getByText('Differences: 3.'));
  await page.getByLabel('Last night').fill(may(9));
  await gone(page.getByText('Differences: 3.'));

  await tab.tab('Holds');
  await see(row('orphan'));
  expect(await tab.download()).toHaveLength(4);
});

it('says in Chinese what is wrong with a list', async () => {
  const options = { locale: 'zh-CN', expects: /status of 400/ };
  const { page, button } = await open(on.a, 'page=inventory&tab=reconciliation', options);
  await page.locator('input[type=file]').setInputFiles(fileOf(`h1,a,double,${may(1)},1,待定`));
  await page.getByLabel('清单生成时间').fill('2021-01-01T01:00');
  await button('开始核对').click();
  await see(page.getByText('第 2 行：状态 "待定" 无法判断是有效还是取消'));
  await page.getByLabel('清单生成时间').fill('2999-01-01T01:00');
  await button('开始核对').click();
  await see(page.getByText(/清单生成时间.*不能晚于当前时间/));
});
