import { expect, it } from 'vitest';
import { startSandboxCarrier } from '../../modules/gateway/index.ts';
import { mutate, TestCarrier } from '../support/carrier.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { createKey } from '../support/platform-api.ts';
import { ICCID, PASSWORD, restCarrier } from '../support/protocol-carriers.ts';
import { startReceiver } from '../support/receiver.ts';
import { gone, see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

async function stored(code: string, selection = 'id') {
  const { carriers } = await on.b.data(`{ carriers(code: "${code}") { nodes { ${selection} } } }`);
  return carriers.nodes[0];
}

it('adds a carrier and a group, shows what enforcing would refuse, enforces and deletes', async () => {
  const tab = await open(on.a, '');
  const { page, button, row } = tab;
  await tab.link('Add a carrier').click();
  await button('Add a carrier').click();
  await tab.fill({ Code: 'east', Name: 'East Mobile' });
  await tab.confirm('Save');
  await tab.told('good', 'it only gives permits');
  await button('Add a carrier').click();
  await tab.fill({ Code: 'east', Name: 'Twin' });
  await button('Save').click();
  expect(await tab.errorAt('Code')).toBe('There is a carrier with this code: choose another.');
  await button('Cancel').click();

  await tab.tab('Limit groups');
  await button('Add a group').click();
  await tab.fill({ Carrier: 'East Mobile', Code: 'q', Name: 'Queries', Most: '1', Reserved: '1' });
  await tab.dialog
    .getByLabel(/^Operations/)
    .first()
    .click();
  await page.getByRole('listbox').getByText('QUERY_STATUS').click();
  await tab.dialog.getByLabel(/^Name/).click();
  await button('Save').click();
  expect(await tab.errorAt('Reserved')).toMatch(/must be less than the most calls a second/);
  await tab.fill({ Reserved: '0' });
  await tab.confirm('Save');
  await tab.told('good', 'It only observes');
  await see(row(/Queries.*Observing by the setting/));

  await tab.tab('Live');
  const card = page.getByRole('region', { name: 'East Mobile · Queries' });
  await see(card.getByText('would have refused 0 of 0'));
  const carrier = new TestCarrier(on.a, (await stored('east')).id, 'east');
  const permits = await Promise.all(Array.from({ length: 6 }, () => carrier.acquire()));
  const verdict = `would have refused ${permits.filter(({ wouldLimit }) => wouldLimit).length} of 6`;
  await see(card.getByText(verdict));
  await tab.checkAccessibility();
  await button('Enforce', card).click();
  await see(tab.dialog.getByText(verdict));
  await tab.confirm('Enforce');
  await tab.told('good', 'It enforces 1 QPS');
  await see(card.getByText('Enforcing', { exact: true }));
  const groups = async () =>
    (await on.b.data('{ limitGroups { nodes { id name mode maxQps } } }')).limitGroups.nodes;
  const [group] = await groups();
  expect(group).toMatchObject({ mode: 'ENFORCE', maxQps: 1 });

  await card.getByRole('link').click();
  await button('Edit', tab.drawer).click();
  await mutate(on.a, 'limitGroupUpdate', { id: group.id, maxQps: 77 });
  await tab.fill({ Name: 'Renamed' });
  await tab.confirm('Save');
  expect(await groups()).toMatchObject([{ name: 'Renamed', maxQps: 77 }]);
  await button('Close', tab.drawer).click();
  await see(row(/Renamed.*77/));
  await page.getByLabel('Mode').selectOption({ label: 'Observing' });
  await see(page.getByText('No group matches'));

  await mutate(on.a, 'permitReport', {
    permitId: permits[0].id,
    result: 'TIMEOUT',
    durationMs: 900,
  });
  await tab.link('Overview').click();
  await see(page.getByRole('region', { name: 'Limited carriers' }).getByText('East Mobile'));
  await see(page.getByText('East Mobile: Timeout 1'));
  await tab.link('Failing carriers').click();
  await row(/East Mobile.*Timeout 1/)
    .getByRole('link')
    .click();
  await see(tab.drawer.getByRole('row').filter({ hasText: /Renamed.*Enforcing/ }));
  await tab.checkAccessibility();
  await tab.drawer.getByRole('link', { name: 'Renamed' }).click();
  await see(tab.drawer.getByText('Its live chart'));
  await button('Delete', tab.drawer).click();
  await tab.confirm('Delete');
  await tab.told('good', 'Deleted the group Renamed');
  expect(await groups()).toEqual([]);

  await tab.visit('page=search&q=east+mob');
  await tab.link('East Mobile').click();
  await button('Delete', tab.drawer).click();
  await tab.confirm('Delete');
  await see(tab.drawer.getByText('was deleted'));
  expect(await stored('east')).toBeUndefined();
});

it('says where a protocol is wrong, previews it, and then calls with its secret unseen', async () => {
  const { definition, respond } = restCarrier();
  await using receiver = await startReceiver(respond);
  const tab = await open(on.a, 'page=gateway&tab=carriers', { expects: /status of 400/ });
  const { page, button, dialog } = tab;
  await button('Add a carrier').click();
  await tab.fill({ Code: 'rest', Name: 'Rest Mobile', 'Base URL': `${receiver.url}/api` });
  await tab.fill({ 'Kind of protocol': 'Described in JSON', Protocol: '{\n "a": 1\n "b": 2 }' });
  await button('Save').click();
  expect(await tab.errorAt('Protocol')).toMatch(/^Line 3, column 2: this is not JSON/);

  const wrong = structuredClone(definition);
  wrong.operations.QUERY_USAGE.method = 'FETCH';
  wrong.reply.sucess = 'ok';
  const text = JSON.stringify(wrong, null, 2);
  const lineWith = (part: string) => text.split('\n').findIndex((line) => line.includes(part)) + 1;
  await tab.fill({ Protocol: text, 'Secret “password”': PASSWORD });
  await button('Save').click();
  expect((await tab.errorAt('Protocol')).split('\n')).toEqual([
    `Line ${lineWith('sucess')}: “reply” has an unknown key: "sucess".`,
    expect.stringContaining(
      `Line ${lineWith('FETCH')}: “method” in operations › QUERY_USAGE must be one of`,
    ),
  ]);

  await dialog.getByLabel(/^Protocol/).press('Control+End');
  await see(dialog.getByText(`The cursor is in line ${text.split('\n').length}, column 2.`));

  await tab.fill({ Protocol: JSON.stringify(definition) });
  await dialog.getByText('Preview a call before saving').click();
  await dialog.getByLabel(/^Operation\b/).selectOption('QUERY_USAGE');
  await button('Preview the request').click();
  expect(await tab.errorAt('ICCID')).toBe("ICCID is required by the carrier's protocol.");
  await tab.fill({ ICCID });
  await button('Preview the request').click();
  await see(dialog.getByText(`GET ${receiver.url}/api/sims/${ICCID}/usage`));
  expect(await stored('rest')).toBeUndefined();
  await tab.confirm('Save');
  expect(await stored('rest', 'protocol { secretNames }')).toEqual({
    protocol: { secretNames: ['password'] },
  });

  await tab.link('Rest Mobile').click();
  await tab.link('Try its protocol').click();
  await page.getByLabel('Operation').selectOption('QUERY_STATUS');
  await page.getByLabel('ICCID').fill(ICCID);
  await page.getByLabel('Preview how a reply').check();
  await page.getByLabel('Body of the reply').fill('{"sim":{"status":"asleep"}}');
  await button('Preview the request').click();
  const preview = page.getByRole('region', { name: 'Preview' });
  await see(preview.getByText('authorization: Basic ***'));
  await see(preview.getByText('Answered, but not understood'));
  await see(preview.getByText('state gave "asleep", not one of live, paused.'));
  await see(preview.getByText('Neither active nor stopped: asleep'));
  await tab.checkAccessibility();
  expect(receiver.requests).toEqual([]);

  const send = async () => {
    await button('Make a real call').click();
    await see(dialog.getByText('It reaches the carrier'));
    await button('Send it to the carrier').dblclick();
  };
  await send();
  await tab.told('good', 'answered with success');
  await see(dialog.getByText('"state": "ACTIVE"'));
  expect(receiver.requests).toHaveLength(1);
  await button('Close').click();

  // This carrier quotes the credentials that it refuses.
  const secrets = [{ name: 'password', value: 'a wrong password' }];
  const { id } = await stored('rest');
  await mutate(on.a, 'carrierUpdate', { id, protocol: { definition, secrets } });
  await send();
  await tab.told('bad', 'refused the call: Account configuration');
  await see(dialog.getByText('no: ***'));
  const shown = await page.content();
  expect(shown).not.toContain('a wrong password');
  expect(shown).not.toContain(receiver.requests[1]!.headers.authorization!.slice(6));
});

it('tells an operator what became of a real call, in Chinese', async () => {
  await using sandbox = await startSandboxCarrier();
  const carrier = await TestCarrier.create(on.a, { baseUrl: sandbox.url, name: '沙盒' });
  const { client } = await createKey(on.a, 'OPERATOR');
  const tab = await open(client, `page=gateway&tab=try&carrier=${carrier.id}`, { locale: 'zh-CN' });
  const { page, button } = tab;
  await page.getByLabel('ICCID').fill(ICCID);
  expect(await button('预览请求').count()).toBe(0);
  const send = async (operation: string) => {
    await page.keyboard.press('Escape');
    await gone(tab.dialog);
    await page.getByLabel(/^操作/).selectOption(operation);
    await button('发起真实调用').click();
    await tab.fill({ 豁免: '人工停复机' });
    await button('发送给运营商').click();
  };
  await send('START_CARD');
  await tab.told('idle', '已是目标状态');
  sandbox.configure({ script: [{ kind: 'cut-after' }] });
  await send('STOP_CARD');
  await tab.told('warn', '结果未知');
  await see(tab.dialog.getByText('请求发出后连接中断'));
  expect(sandbox.stateOf(ICCID)).toBe('STOPPED');
  sandbox.configure({ script: [{ kind: 'pending' }] });
  await send('START_CARD');
  await tab.told('busy', '尚未完成');
  expect(sandbox.calls).toHaveLength(3);
  sandbox.configure({ script: [{ kind: 'error-before', times: 3 }] });
  await send('QUERY_USAGE');
  await tab.told('bad', '查询未得到明确应答');
  await sandbox.stop();
  await send('STOP_CARD');
  await tab.told('bad', '运营商未执行');
  await mutate(on.a, 'carrierUpdate', { id: carrier.id, enabled: false });
  await send('STOP_CARD');
  await see(tab.dialog.getByText(`运营商 ${carrier.code} 已停用。`));
  await expect.poll(() => carrier.stats('exempt')).toEqual({ exempt: 7 });
});

it('charts the busiest of a thousand limits, and any other from its group', async () => {
  const carrier = await TestCarrier.create(on.a, { name: 'Crowded' });
  await on.sql(
    `insert into gateway_limit_group (carrier_id, code, name, max_qps, reserved_qps, strict,
       operations, high_priority_operations, enabled)
     select $1, 'g' || n, 'Group ' || n, 1, 0, false, jsonb_build_array('OP_' || n), '[]', true
     from generate_series(1, 1000) as n`,
    [carrier.id],
  );
  await carrier.group({ code: 'last', name: 'Last', maxQps: 1 });
  await Promise.all([carrier.acquire(), carrier.acquire(), carrier.acquire()]);
  const busiest = async () =>
    (await on.b.data(`{ busiestLimits(carrierId: "${carrier.id}", count: 1) { limitIds } }`))
      .busiestLimits.limitIds[0];
  const { limitGroups } = await on.a.data(
    '{ limitGroups(filter: { search: "last" }) { nodes { id } } }',
  );
  await expect.poll(busiest).toBe(limitGroups.nodes[0].id);

  const tab = await open(on.a, `page=gateway&carrier=${carrier.id}`);
  const charts = tab.page.getByRole('region', { name: 'Crowded' });
  await see(tab.page.getByText('The 12 busiest of 1,002 limits'));
  await see(charts.first().getByText(/It refused \d of 3 requests/));
  expect(await charts.count()).toBe(12);
  await tab.tab('Limit groups');
  await tab.page.getByLabel('Name or code').fill('g999');
  await tab.link('Group 999').click();
  await tab.link('Its live chart').click();
  await see(charts.filter({ hasText: 'Group 999' }));
  expect(await charts.count()).toBe(1);
});
