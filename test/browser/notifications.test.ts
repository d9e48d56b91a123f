import { expect, it, onTestFinished } from 'vitest';
import type { Untyped } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import {
  listChannels,
  listNotifications,
  mutate,
  openChannel,
  readNotification,
  settled,
  Tenant,
} from '../support/notifications-api.ts';
import { createKey, readSetting, resetSetting } from '../support/platform-api.ts';
import { answer, startReceiver } from '../support/receiver.ts';
import { WEBHOOK_SECRET } from './data.ts';
import { gone, see, useBrowser } from './tab.ts';

const DEFAULT_CHANNEL = 'notifications.routing.default_channel';

const on = deploy(anyDatabase());
const open = useBrowser();

const stateOf = async (one: Untyped) => (await settled(on.b, one)).state;

it('sets up a channel, tells what came of each test, and makes it the default', async () => {
  await using receiver = await startReceiver();
  onTestFinished(async () => {
    for (const admin of [on.a, on.b]) await resetSetting(admin, DEFAULT_CHANNEL);
  });
  const tab = await open(on.a, '');
  const { page, button, row, drawer } = tab;
  await tab.link('Add a channel, and make it the default').click();
  await see(row(/default.*Cannot send/));
  await button('Add a channel').click();
  await tab.fill({ Name: ' ops ', URL: receiver.url, Secret: 'not Base64!' });
  await button('Save').click();
  expect(await tab.errorAt('Secret')).toBe('Secret must be whsec_ and then Base64.');
  await tab.fill({ Secret: WEBHOOK_SECRET });
  await tab.checkAccessibility();
  await tab.confirm('Save');
  await see(row(/ops.*Not tried yet/));

  const test = async (status: number, ...said: Parameters<typeof tab.told>) => {
    receiver.respond = answer(status, '', { 'retry-after': '600' });
    await button('Send a test', row('ops')).dblclick();
    await tab.told(...said);
    await see(drawer.getByText(`HTTP ${status}`));
    await button('Close', drawer).click();
  };
  await test(401, 'bad', /The test did not arrive.*refused.*HTTP 401/);
  await button('Make default', row('ops')).click();
  await tab.confirm('Make default');
  await tab.told('warn', /ops is now the default channel.*HTTP 401/);
  await see(row(/ops Default.*Failing/));
  await expect.poll(async () => (await readSetting(on.b, DEFAULT_CHANNEL))?.value).toBe('ops');
  await tab.checkAccessibility();
  await test(500, 'warn', /The test is in doubt.*HTTP 500/);
  await test(200, 'good', 'The receiver took the test message.');
  await see(row(/ops.*Working/));
  await test(429, 'warn', /will be tried again.*HTTP 429/);
  expect(receiver.requests).toHaveLength(4);

  await tab.link('Overview').click();
  const tile = page.getByRole('region', { name: 'Failing or throttled channels' });
  await see(tile.getByText('ops · Throttled'));
  await tile.getByRole('link').click();
  await see(page.getByText('1 in all'));
  await button('Edit', row('ops')).click();
  await tab.dialog.getByLabel('Remove the stored secret').check();
  await tab.dialog.getByLabel('On', { exact: true }).uncheck();
  await tab.confirm('Save');
  await tab.told('good', 'ops is off');
  expect(await listChannels(on.b)).toContainEqual(
    expect.objectContaining({ name: 'ops', enabled: false, hasSecret: false }),
  );
});

it('finds a notification, and retries, resends, closes or discards it', async () => {
  const { name, receiver } = await openChannel(on.a, { name: 'desk' }, answer(500));
  const tenant = new Tenant(on.b, 'single');
  const [first, stale, raced] = await Promise.all(
    ['To nobody', 'Stale', 'Raced'].map((subject) => tenant.deliver({ subject })),
  );
  const tab = await open((await createKey(on.a, 'OPERATOR')).client, 'page=notifications');
  const { page, button, drawer } = tab;
  await page.getByRole('searchbox').fill(first.executionIdentity);
  await page.keyboard.press('Enter');
  await see(page.getByText('1 found'));
  await tab.link('To nobody').click();
  await button('Retry').click();
  await tab.fill({ Channel: name });
  await tab.confirm('Retry');
  await tab.told('busy', 'Queued on desk.');
  await see(drawer.getByText('HTTP 500'));
  await tab.checkAccessibility();

  await button('Resend').click();
  await tab.confirm('Resend');
  const { copy } = await readNotification(on.b, first);
  await tab.link(copy.id).click();
  await button('Close without sending').click();
  await tab.fill({ 'What you found out': 'It arrived.' });
  await tab.confirm('Close without sending');
  await tab.told('good', 'Closed “To nobody”.');
  expect(await readNotification(on.b, { ...first, ...copy })).toMatchObject({
    state: 'CLOSED',
    note: 'It arrived.',
  });
  expect(receiver.requests).toHaveLength(2);

  await button('Close', drawer).click();
  await page.getByLabel('Id, execution or record').fill('');
  await tab.link('Stale').click();
  await button('Discard').click();
  await tab.fill({ Note: 'Too old.' });
  await tab.confirm('Discard');
  await see(drawer.getByText('Discarded', { exact: true }));
  expect(await readNotification(on.b, stale)).toMatchObject({
    state: 'DISCARDED',
    note: 'Too old.',
  });

  await button('Close', drawer).click();
  await tab.link('Raced').click();
  await button('Discard').click();
  await mutate(on.b, 'notificationRetry', { tenantId: tenant.id, id: raced.id, channel: name });
  expect(await stateOf(raced)).toBe('UNKNOWN');
  await button('Discard', tab.dialog).click();
  await see(tab.dialog.getByText('this notification is now “In doubt”'));
});

it("retries, discards and downloads a filter's worth, and leads to the audit trail", async () => {
  const { name, receiver } = await openChannel(on.a, { name: 'spare' });
  const [hill, lake] = [new Tenant(on.b, 'hill'), new Tenant(on.b, 'lake')];
  const ofHill = await Promise.all([1, 2].map(() => hill.deliver({ tenantName: 'Hill' })));
  const ofLake = await lake.deliver({ tenantName: 'Lake', subject: 'Of the lake' });
  const tab = await open(on.a, 'page=notifications');
  const { page, button, drawer, dialog } = tab;
  const choose = (label: string) => page.getByLabel('Tenant').selectOption({ label });
  await choose('Hill (hill)');
  await page.getByRole('button', { name: 'Paused 2' }).click();
  await page.getByRole('button', { name: 'Failed 0' }).click();
  await tab.checkAccessibility();
  const ids = (await tab.download()).flatMap(
    (line) => /,([\da-f-]{36}),WARNING,/.exec(line)?.[1] ?? [],
  );
  expect(new Set(ids)).toEqual(new Set(ofHill.map(({ id }) => id)));

  await button('Retry all…').click();
  await see(dialog.getByText('To retry: 2'));
  await tab.fill({ Channel: name });
  await tab.confirm('Retry them');
  await tab.told('busy', 'Queued again: 2.');
  for (const one of ofHill) expect(await stateOf(one)).toBe('ACCEPTED');
  expect(receiver.requests).toHaveLength(2);
  await button('Discard all…').click();
  await tab.told('idle', 'No waiting, paused or failed notification matches.');

  const raced = await lake.deliver({ tenantName: 'Lake' });
  await choose('Lake (lake)');
  await button('Discard all…').click();
  await see(dialog.getByText('To discard: 2'));
  await mutate(on.b, 'notificationRetry', { tenantId: 'lake', id: raced.id, channel: name });
  await settled(on.b, raced);
  await lake.deliver({ tenantName: 'Lake' });
  await tab.fill({ Note: 'The hotel has left.' });
  await tab.confirm('Discard them');
  await tab.told('warn', 'Discarded: 1. Moved on meanwhile: 1.');
  expect(await listNotifications(on.b, { tenantId: 'lake' })).toMatchObject([
    { state: 'PAUSED_CONFIGURATION' },
    { state: 'ACCEPTED' },
    { state: 'DISCARDED', note: 'The hotel has left.' },
  ]);

  await page.getByRole('button', { name: 'Discarded 1' }).click();
  await tab.link(ofLake.subject).click();
  await see(drawer.getByText('Discarded in bulk'));
  await tab.link('Who and why').click();
  await gone(drawer);
  await see(tab.row(/Admin token.*discarded in bulk.*The hotel has left/));
  await tab.link('Notifications: 1').click();
  await see(page.getByText('Only those of one bulk action.'));
  await see(tab.row(/Of the lake.*Discarded/));
  await see(page.getByText('1 in all'));
});

it('lets a limited operator choose the default channel, and refuses in Chinese', async () => {
  const [own, alsoOwn] = [new Tenant(on.b, 'own'), new Tenant(on.b, 'also')];
  await openChannel(on.a, { name: 'only-own', tenantIds: [own.id] });
  const paused = await Promise.all([own.deliver(), alsoOwn.deliver()]);
  const { client } = await createKey(on.a, 'OPERATOR', [own.id, alsoOwn.id]);
  const tab = await open(client, 'page=notifications', { locale: 'zh-CN' });
  await tab.button('批量重试…').click();
  await expect
    .poll(() => tab.dialog.getByRole('option').allTextContents())
    .toEqual(['各自原有的渠道', 'default', 'only-own']);
  await tab.fill({ 渠道: 'only-own' });
  await tab.button('全部重试').click();
  await see(tab.dialog.getByText('未向所有相关租户开放'));
  for (const one of paused) expect(await readNotification(on.b, one)).toEqual(one);
});
