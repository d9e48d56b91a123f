// The import form, with inventory's files and its cut-over.
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Page, Route } from 'playwright-core';
import { afterAll, expect, it } from 'vitest';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { Hotel, may } from '../support/hotel.ts';
import { createKey } from '../support/platform-api.ts';
import { dateCell, workbook } from '../support/workbooks.ts';
import { gone, see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

const HEADER = 'hotel_id,room_type_id,from,to,total';
const IMPORT = 'Import the file';

const folder = mkdtempSync(join(tmpdir(), 'ballast-imports-'));
const path = join(folder, 'rooms.csv');
afterAll(() => rmSync(folder, { recursive: true }));

const totalsOf = async (hotel: Hotel) =>
  (await hotel.via(on.b).calendar()).map(({ total }) => total);

/** Always the same file on disk, as when a person corrects it. */
function choose(page: Page, content?: string[] | Uint8Array) {
  if (content) writeFileSync(path, Array.isArray(content) ? content.join('\n') : content);
  return page.locator('input[type=file]').setInputFiles(path);
}

async function cutoverOf({ id }: Hotel) {
  const { cutovers } = await on.b.data(
    `query ($id: ID) { cutovers(hotelId: $id) { nodes { state openingRooms operations holds } } }`,
    { id },
  );
  return cutovers.nodes[0];
}

it('reads a corrected file again, and imports what it previewed', async () => {
  const hotel = await Hotel.stocked(on.a, 5, 5);
  const fileOf = (total: number) => [HEADER, `${hotel.id},double,${may(1)},${may(3)},${total}`];
  const tab = await open(on.a, 'page=inventory&tab=import');
  const { page, button, row } = tab;
  await choose(page, fileOf(150));
  await see(page.getByText('Choose a mode'));
  await page.getByLabel('Mode').selectOption('SET');
  await see(row(`${hotel.id}double${may(1)} – ${may(2)}25 → 150`));
  await see(row(`${may(3)}1none → 150`));
  await tab.checkAccessibility();
  await choose(page, fileOf(15));
  await see(row(/5 → 15$/));
  writeFileSync(path, fileOf(99).join('\n'));
  await button(IMPORT).click();
  await tab.confirm(IMPORT);
  await tab.told('good', /Imported rooms.csv.*New nights: 1. Changed nights: 2/);
  expect(await totalsOf(hotel)).toEqual([15, 15, 15]);
  await tab.link(hotel.id).click();
  await see(tab.link(`${may(1)}: 15 of 15 left`));

  await tab.tab('Import');
  await page.getByLabel('Mode').selectOption('SET');
  await choose(page, fileOf(15));
  await button(IMPORT).click();
  await tab.confirm(IMPORT);
  await tab.told('idle', 'changed nothing');

  await choose(page, fileOf(1));
  await button(IMPORT).click();
  await hotel.deduct({ qty: 2 });
  await button(IMPORT, tab.dialog).click();
  await tab.told('bad', 'Nothing was imported');
  await see(tab.dialog.getByText(/Line 2: .* has 2 used, so its total cannot be 1/));
  expect(await totalsOf(hotel)).toEqual([15, 15, 15]);
});

it('adds once after a lost reply, even across a reload, and again when asked to', async () => {
  const hotel = await Hotel.stocked(on.a, 5);
  const tab = await open(on.a, 'page=inventory&tab=import', { expects: /ERR_FAILED/ });
  const { page, button } = tab;
  const start = async () => {
    await page.getByLabel('Mode').selectOption('ADD');
    await choose(page, [HEADER, `${hotel.id},double,${may(1)},${may(1)},4`]);
  };
  // The dry runs fail too, so that only the person's repeat can find out.
  const loseTheReply = async (route: Route) => {
    await route.fetch();
    await route.abort();
  };
  const importUnanswered = async () => {
    await button(IMPORT).click();
    await page.route('**/imports/*', loseTheReply);
    await button(IMPORT, tab.dialog).click();
    await see(tab.dialog.getByText('may have been done'));
  };
  await start();
  await importUnanswered();
  await page.unrouteAll({ behavior: 'wait' });
  await tab.confirm(IMPORT);
  await tab.told('idle', 'not imported twice');
  expect(await totalsOf(hotel)).toEqual([9]);

  await start();
  await importUnanswered();
  await page.goto('about:blank');
  await page.unrouteAll({ behavior: 'ignoreErrors' });
  await tab.visit('page=inventory&tab=import');
  await start();
  await see(page.locator('[data-imported=idle]').getByText('not imported twice'));
  expect(await totalsOf(hotel)).toEqual([13]);
});

it("says what is wrong with a file in Chinese, with the form's labels", async () => {
  const hotel = await Hotel.stocked(on.a, 5);
  const tab = await open(on.a, 'page=inventory&tab=import', {
    locale: 'zh-CN',
    expects: /status of 400/,
  });
  const { page } = tab;
  const problems = page.getByRole('alert');
  await page.getByLabel('导入方式').selectOption('SET');
  writeFileSync(path, '');
  truncateSync(path, 129 * 2 ** 20);
  await choose(page);
  await see(problems.getByText('超过 128 MiB 的上限'));
  await choose(page, Uint8Array.of(0x50, 0x4b, 3, 4));
  await see(problems.getByText('工作簿已损坏或不完整'));

  const header = 'hotel_id,room_type_id,date,total,note';
  const ambiguous = `${hotel.id},double,03/05/2031,7`;
  const similar = `${hotel.id},Double,${may(1)},7`;
  await choose(page, [header, `${hotel.id},double,${may(1)},many`, ambiguous, similar, ',a,b,1']);
  await see(problems.getByText('第 2 行：总数 "many" 必须是 0 到 1000000 之间的整数。'));
  await see(problems.getByText(/第 3 行：日期 .*请在上方选择“日期顺序”/));
  await see(problems.getByText(/第 4 行：房型“Double”.*请勾选“将相似 ID 视为不同”/));
  await see(problems.getByText('第 5 行：酒店ID 为空'));

  // 大床 in GBK, and so many lines after it that the refusal comes during the upload.
  const start = Buffer.from(`${[header, ambiguous, similar].join('\n')}\n${hotel.id},`);
  const gbk = Buffer.concat([start, Buffer.from('b4f3b4b2', 'hex'), Buffer.from(`,${may(1)},2\n`)]);
  await choose(page, Buffer.concat([gbk, Buffer.alloc(30 * 2 ** 20, '\n')]));
  await see(problems.getByText('请在上方“编码”中选择'));
  await choose(page, gbk);
  await page.getByLabel('编码').selectOption('gb18030');
  await page.getByLabel('日期顺序').selectOption('DMY');
  await page.getByLabel('将相似 ID 视为不同').check();
  await see(page.getByText('以下列不会被读取："note"。'));
  await see(tab.row('大床'));
  await see(page.getByText(`${hotel.id} · Double、${hotel.id} · 大床`));
  await tab.button('导入文件').click();
  await tab.confirm('导入文件');
  await tab.told('warn', '但有警告');
  expect(await hotel.via(on.b).calendar()).toMatchObject([
    { total: 5 },
    { date: may(3), total: 7 },
  ]);
});

it("imports a workbook's chosen sheet, and a UTF-16 text", async () => {
  const hotel = await Hotel.stocked(on.a, 5);
  const header = HEADER.split(',');
  const night = dateCell(may(1));
  const sheetOf = (name: string, total: number) => ({
    name,
    rows: [header, [hotel.id, 'double', night, night, total]],
  });
  const tab = await open(on.a, 'page=inventory&tab=import', { expects: /400/ });
  const { page, button, row } = tab;
  await page.getByLabel('Mode').selectOption('SET');
  const text = `\uFEFF${header.join('\t')}\r\n${hotel.id}\tdouble\t${may(1)}\t${may(1)}\t6`;
  await choose(page, Buffer.from(text, 'utf16le'));
  await see(row(/5 → 6$/));
  await choose(page, workbook([sheetOf('Plan', 7), sheetOf('Final', 8)]));
  await see(page.getByText('name one under "Sheet" above'));
  await page.getByLabel('Sheet', { exact: true }).fill('Final');
  await see(row(/5 → 8$/));
  await button(IMPORT).click();
  await tab.confirm(IMPORT);
  await tab.told('good', 'Changed nights: 1');
  expect(await totalsOf(hotel)).toEqual([8]);
});

it('takes hotels through a cut-over', async () => {
  const [hotel, other] = [new Hotel(on.a, 'moving'), new Hotel(on.a, 'staying')];
  const tab = await open(on.a, 'page=inventory&tab=cutover');
  const { page, button, row, dialog } = tab;
  const begin = async (...hotels: Hotel[]) => {
    await button('Begin a cut-over').click();
    for (const { id } of hotels) {
      await dialog.getByRole('combobox').fill(id);
      await page.keyboard.press('Enter');
    }
    await dialog.getByText('can sell nothing').click();
    await tab.confirm('Begin');
  };
  const load = async (kind: string, header: string, cells: string, shown: string | RegExp) => {
    await page.getByLabel('Kind of file').selectOption(kind);
    await choose(page, [`hotel_id,room_type_id,${header}`, `moving,double,${cells}`]);
    await see(row(shown));
    await button(IMPORT).click();
    await tab.confirm(IMPORT);
  };
  const loadCounts = () => load('counts', 'date,used,total', `${may(1)},3,5`, '→ 3');
  const step = (name: string, { id }: Hotel) => button(name, row(`${id}Loading`)).click();

  await choose(page, ['hotel_id,room_type_id,date,used,total', `moving,double,${may(1)},3,5`]);
  await see(page.getByText('Begin one for each'));
  await begin(hotel, other);
  await tab.told('busy', 'moving, staying are held back');
  await gone(page.getByText('Begin one for each'));
  await tab.checkAccessibility();
  await loadCounts();
  expect(await cutoverOf(hotel)).toMatchObject({ state: 'LOADING', openingRooms: 3 });
  await step('Restart', hotel);
  await tab.confirm('Remove what is loaded');
  expect(await cutoverOf(hotel)).toMatchObject({ state: 'LOADING', openingRooms: 0 });

  await load(
    'holds',
    'key,round,check_in,check_out,qty',
    `stay,0,${may(1)},${may(2)},2`,
    'round 0',
  );
  await step('Complete', hotel);
  await see(dialog.getByText('No opening count is loaded for moving'));
  await button('Complete', dialog).click();
  await see(dialog.getByText('Opening counts include the holds'));
  await button('Cancel', dialog).click();
  await load(
    'operations',
    'op_id,kind,date,qty,changed,remain',
    `sold,deduct,${may(1)},1,1,4`,
    'Deduct 1',
  );
  await loadCounts();

  await tab.link('Overview').click();
  await page.getByRole('link', { name: /Cut-overs still loading/ }).click();
  await step('Cancel the cut-over', other);
  await tab.confirm('Cancel the cut-over');
  expect(await cutoverOf(other)).toMatchObject({ state: 'CANCELLED' });
  await gone(row('staying'));
  await begin(other);
  await button('Complete all shown').click();
  await see(dialog.getByRole('row').filter({ hasText: 'moving311' }));
  await tab.confirm('Complete');
  await tab.told('good', 'moving, staying is complete');
  expect(await cutoverOf(hotel)).toEqual({
    state: 'COMPLETE',
    openingRooms: 3,
    operations: 1,
    holds: 1,
  });
  expect(await hotel.via(on.b).calendar()).toMatchObject([{ total: 5, used: 3, held: 2 }]);
  await begin(hotel);
  await tab.told('idle', 'does not begin again');

  const viewer = await open(
    on.a.as((await createKey(on.a, 'VIEWER')).token),
    'page=inventory&tab=cutover',
  );
  await see(viewer.row('movingComplete'));
  expect(await viewer.page.locator('main').getByRole('button').count()).toBe(0);
});
