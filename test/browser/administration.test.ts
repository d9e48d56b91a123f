import { expect, it } from 'vitest';
import { webConsole } from '../../modules/console/index.ts';
import { idempotency } from '../../modules/idempotency/index.ts';
import { notifications } from '../../modules/notifications/index.ts';
import { defineModule } from '../../server/index.ts';
import { bookingsModule, CONSUMER, consumerOf, newsOf } from '../support/bookings-module.ts';
import { mutate } from '../support/carrier.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { Hotel } from '../support/hotel.ts';
import { inSeconds, keyWith, refusalOf } from '../support/keys-api.ts';
import { outsideCalls, pauseOutsideCalls } from '../support/outside-calls-api.ts';
import { auditEvents, readSetting, revokeKey, setSetting } from '../support/platform-api.ts';
import { gone, see, useBrowser } from './tab.ts';

let sweeps = 0;
const chores = defineModule({
  name: 'chores',
  create: (context) => context,
  jobs: () => [
    {
      name: 'chores.sweep',
      retryLimit: 0,
      async run() {
        if (++sweeps === 1) throw new Error('The broom broke.');
      },
    },
  ],
});

const { modules, behaviours } = bookingsModule();
const on = deploy(anyDatabase(), [...modules, notifications, idempotency, webConsole, chores]);
const open = useBrowser();

const stored = (key: string) => expect.poll(async () => (await readSetting(on.b, key))?.value);

it('creates, rotates, renews and revokes keys, and marks what has expired or still works', async () => {
  const tab = await open(on.a, '');
  const { page, button, row, dialog } = tab;
  const token = () => dialog.getByLabel('Token', { exact: true }).inputValue();
  await tab.link('Create a key').click();
  await button('Create a key').click();
  await tab.fill({ Name: 'billing', Role: 'Service', Expires: '2020-01-01T00:00' });
  await dialog.getByLabel('Tenants').first().fill('harbour');
  await page.keyboard.press('Enter');
  await dialog.getByLabel('Inventory').check();
  await button('Create', dialog).click();
  expect(await tab.errorAt('Expires')).toMatch(/must be in the future/);
  await tab.checkAccessibility();
  await tab.fill({ Expires: '' });
  await button('Create', dialog).dblclick();
  await tab.told('good', 'The key billing is created.');
  const first = on.b.as(await token());
  expect(await first.data('{ caller { role tenantIds modules } }')).toEqual({
    caller: { role: 'SERVICE', tenantIds: ['harbour'], modules: ['inventory'] },
  });
  expect(await auditEvents(on.b, { action: 'apiKeyCreate' })).toHaveLength(1);
  await button('Close', dialog).click();

  await button('Rotate', row('billing')).click();
  await tab.fill({ Hours: '721' });
  await button('Rotate', dialog).click();
  expect(await tab.errorAt('Hours')).toBe('Enter a whole number from 0 to 720.');
  await tab.fill({ Hours: '2' });
  await button('Rotate', dialog).click();
  await tab.told('good', 'The old one works until');
  const second = on.b.as(await token());
  await button('Close', dialog).click();
  await see(row('billing').getByText('Old token still works'));
  expect([await refusalOf(first), await refusalOf(second)]).toEqual([undefined, undefined]);

  await button('Edit', row('billing')).click();
  await tab.fill({ Most: '50' });
  await tab.confirm('Save');
  await see(row('billing').getByText('50 a second'));
  await button('Revoke', row('billing')).click();
  await tab.confirm('Revoke');
  await tab.told('good', 'The key billing is revoked.');
  await expect.poll(() => refusalOf(second)).toContain('revoked');

  const old = await keyWith(on.a, { name: 'old till', expiresAt: inSeconds(600) });
  await on.sql(`update platform_api_key set expires_at = '2020-01-01' where id = $1`, [old.id]);
  await page.getByLabel('State').selectOption({ label: 'Expired' });
  await see(row('old till').getByText('Expired'));
  await button('Rotate', row('old till')).click();
  await button('Rotate', dialog).click();
  await tab.told('good', 'The old one no longer works.');
  expect(await refusalOf(on.b.as(await token()))).toBeUndefined();
  await button('Close', dialog).click();

  await page.getByLabel('State').selectOption({ label: 'Valid' });
  await button('Rotate', row('old till')).click();
  await revokeKey(on.b, old.id);
  await button('Rotate', dialog).click();
  await see(dialog.getByText('This key has been revoked'));
  await button('Cancel', dialog).click();

  await tab.tab('Audit trail');
  await page.getByLabel('Action').selectOption({ label: 'Key changed' });
  await gone(row('Key revoked'));
  await see(row(/Admin token.*Key changed.*billing.*Most requests a second: — → 50/));
  await tab.checkAccessibility();
  await tab.link('billing').click();
  await see(row(/billing.*Revoked/));
  expect(await row('old till').count()).toBe(0);
});

it('edits settings in fitting units and by choice, and shows them in the trail', async () => {
  const key = 'platform.events.retention_seconds';
  const tab = await open(on.a, 'page=administration&find=retention_seconds');
  const { page, button, row, dialog } = tab;
  await see(row(key).getByText('1 d', { exact: true }));
  await button('Edit', row(key)).click();
  await tab.fill({ Value: '366' });
  await button('Save', dialog).click();
  expect(await tab.errorAt('Value')).toBe('Enter a whole number from 1 to 365.');
  await tab.fill({ Value: '36', Unit: 'hours' });
  await tab.confirm('Save');
  await tab.told('good', `${key} is now: 1 d 12 h.`);
  await stored(key).toBe(36 * 3600);
  await tab.checkAccessibility();
  await tab.link('Changed').click();
  await see(row(/Setting changed.*Value: 1 d → 1 d 12 h/));
  await tab.link(key).click();
  await button('Reset', row(key)).click();
  await tab.confirm('Reset');
  await stored(key).toBe(86_400);
  await button('Edit', row(key)).click();
  await tab.fill({ Value: '86461', Unit: 'seconds' });
  await tab.confirm('Save');
  await see(row(key).getByText('1 d 1 min 1 s'));

  await page.getByLabel('Search', { exact: true }).fill('token_origin');
  await button('Edit', row('token_origin')).click();
  await tab.fill({ Value: 'login.example.com' });
  await button('Save', dialog).click();
  expect(await tab.errorAt('Value')).toBe('Value must look like https://example.com.');
  await button('Cancel', dialog).click();

  const channel = {
    name: 'night-desk',
    kind: 'WEBHOOK',
    url: 'http://127.0.0.1:9',
    enabled: false,
  };
  await mutate(on.a, 'channelCreate', channel);
  await page.getByLabel('Search', { exact: true }).fill('alert_channel');
  await button('Edit', row('alert_channel')).click();
  await dialog.getByLabel('Value').selectOption('night-desk');
  await tab.confirm('Save');
  await stored('notifications.routing.alert_channel').toBe('night-desk');
  await see(row('alert_channel').getByRole('link', { name: 'night-desk' }));

  await on.sql(`insert into platform_audit_event (action, actor, target, tenant_id, after)
    values ('tillOpen', 'somebody', 'till-7', 'harbour', '{"floatSeconds": 90}')`);
  await tab.tab('Audit trail');
  await page.getByLabel('By', { exact: true }).selectOption('somebody');
  await gone(row('Setting changed'));
  await see(row(/tillOpen.*till-7.*harbour.*Float: 1 min 30 s/));
  expect(await tab.link('Open GraphiQL').getAttribute('href')).toBe(`${on.a.url}/graphql`);
});

it("finds a setting by its Chinese, for a key that has only that setting's module", async () => {
  await setSetting(on.a, 'idempotency.token.expiry_seconds', 7200);
  const { token } = (await keyWith(on.a, { modules: ['idempotency'] })).client;
  const tab = await open({ url: on.a.url, token }, '', { locale: 'zh-CN' });
  await tab.page.getByRole('searchbox').fill('一次性令牌');
  await tab.page.keyboard.press('Enter');
  await tab.link('idempotency.token.expiry_seconds').click();
  await see(tab.row(/一次性令牌的有效期.*2 小时/));
  await tab.page.getByLabel('搜索').fill('保留时长');
  await see(tab.row('idempotency.header.expiry_seconds'));
  expect(await tab.page.getByRole('tab').allInnerTexts()).toEqual(['设置']);
});

it('leads from the overview to a failed job and to held-up consumers, and frees them', async () => {
  const { database, jobs } = on.servers[0]!.application.serviceOf(chores);
  await database.transaction((transaction) => jobs.enqueue(transaction, 'chores.sweep', {}));
  behaviours.set('bad', () => Promise.reject(new Error('No such booking.')));
  const hotel = await Hotel.stocked(on.a, 2);
  for (const key of ['bad', 'good']) await hotel.place(key);
  await on.sql(`insert into platform_event_consumer (name, topics, position, absent_seconds)
    values ('gone.holds', '{inventory.holds}', 0, 600)`);

  const tab = await open(on.a, '');
  const { page, row, button, dialog } = tab;
  await see(page.getByRole('region', { name: 'Failed jobs' }).getByText('chores.sweep'));
  await see(page.getByRole('region', { name: 'Held-up' }).getByText(`${CONSUMER} · Failing`));
  await tab.link('Failed jobs').click();
  await button('Retry', row('The broom broke.')).click();
  await tab.confirm('Retry');
  await tab.told('busy', 'chores.sweep is queued.');
  await expect.poll(() => sweeps).toBe(2);
  await see(page.getByText('No job has used up its tries'));

  await tab.tab('Event consumers');
  await button('Retry', row('No such booking.')).click();
  await tab.confirm('Retry');
  await tab.told('busy', 'is trying again');
  expect(await auditEvents(on.b, { action: 'eventConsumerRetry' })).toHaveLength(1);
  await tab.checkAccessibility();
  await button('Skip', row(CONSUMER)).click();
  await see(dialog.getByText('"key": "bad"'));
  await tab.confirm('Skip');
  await tab.told('good', 'has skipped one event');
  await expect
    .poll(() => newsOf((text, values) => on.sql(text, values), hotel))
    .toEqual(['good PLACED']);
  expect(await consumerOf(on.b)).toMatchObject({ state: 'RUNNING' });

  await button('Remove', row('gone.holds')).click();
  await tab.confirm('Remove');
  await gone(row('gone.holds'));
  expect(await on.b.data('{ eventConsumers { name } }')).toEqual({
    eventConsumers: [{ name: CONSUMER }],
  });

  await pauseOutsideCalls(on.servers);
  await page.reload();
  await button('Resume outside calls').click();
  await see(dialog.getByText('Somebody marked it as restored'));
  await tab.fill({ 'What was checked': 'The outbox' });
  await tab.confirm('Resume outside calls');
  expect(await outsideCalls(on.b)).toMatchObject({ paused: false });
  expect(await auditEvents(on.b, { action: 'outsideCallsResume' })).toMatchObject([
    { after: { note: 'The outbox' } },
  ]);
});
