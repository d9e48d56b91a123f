import { expect, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { Hotel } from '../support/hotel.ts';
import { createKey } from '../support/platform-api.ts';
import { answer, startReceiver } from '../support/receiver.ts';
import { endpointsOf, useEndpoint, verified } from '../support/webhooks-api.ts';
import { gone, see, useBrowser } from './tab.ts';

const NAMES = ['console', 'idempotency', 'inventory', 'webhooks'];
const on = deploy(
  anyDatabase(),
  bundledModules.filter(({ name }) => NAMES.includes(name)),
);
const open = useBrowser();

it('adds, tests, edits and deletes an endpoint, and shows each new secret once', async () => {
  await using receiver = await startReceiver();
  const tab = await open(on.a, 'page=webhooks');
  const { page, button, dialog, drawer, row } = tab;
  const shownSecret = async () => {
    await see(dialog.getByText('it is shown only once'));
    const secret = await dialog.getByLabel('Secret').inputValue();
    await button('Close', dialog).click();
    return secret;
  };
  await see(page.getByText('No service gets events yet.'));
  await button('Add an endpoint').click();
  await see(dialog.getByLabel('inventory.hold'));
  await tab.fill({ Name: 'crm', URL: 'crm.invalid/events' });
  await button('Save', dialog).click();
  await see(dialog.getByText('This is needed.'));
  await dialog.getByLabel('inventory.hold').check();
  await button('Save', dialog).click();
  expect(await tab.errorAt('URL')).toContain('must be an HTTPS URL');
  await tab.checkAccessibility();
  await tab.fill({ URL: `${receiver.url}/private-path` });
  await button('Save', dialog).dblclick();
  const first = await shownSecret();
  await button('Send a test', row('crm')).click();
  await tab.told('good', 'crm took the test event.');
  expect(verified(receiver.requests[0]!, first)).toMatchObject([{ type: 'webhooks.test' }]);

  await button('Edit', row('crm')).click();
  await dialog.getByLabel('inventory.stock').check();
  await tab.fill({ 'Most events': '50' });
  await tab.confirm('Save');
  expect(await endpointsOf(on.b)).toMatchObject([
    { topics: ['inventory.hold', 'inventory.stock'], batchSize: 50, tenantIds: null },
  ]);

  await tab.link('crm').click();
  await button('Rotate the secret', drawer).click();
  await button('Rotate the secret', dialog).click();
  const second = await shownSecret();
  await button('Drop the old secret', drawer).click();
  await tab.confirm('Drop the old secret');
  receiver.respond = answer(401);
  await button('Send a test', drawer).click();
  await tab.told('bad', /did not take the test.*HTTP 401.*secret/);
  expect(verified(receiver.requests[1]!, second)).toHaveLength(1);
  expect(() => verified(receiver.requests[1]!, first)).toThrow('No matching signature');
  for (const hidden of [first, second, 'private-path'])
    expect(await page.content()).not.toContain(hidden);

  await button('Delete', drawer).click();
  await tab.confirm('Delete');
  await see(page.getByText('No service gets events yet.'));
  await tab.visit('page=administration&tab=audit');
  await see(row(/Endpoint deleted.*crm/));
  await see(row(/Endpoint's secret rotated.*crm/));
});

it('leads an operator from the Overview to the event that is refused, and on', async () => {
  const hook = await useEndpoint(
    on.a,
    { name: 'billing' },
    answer(503, '', { 'retry-after': 600 }),
  );
  const hotel = await Hotel.stocked(on.a, 5, 5);
  await hotel.place('refused');
  await hotel.place('next');
  await expect.poll(hook.read, { timeout: 15_000 }).toMatchObject({ failureCount: 2 });
  const tab = await open((await createKey(on.a, 'OPERATOR')).client, '');
  const { page, button, drawer, row } = tab;
  await see(page.getByText('billing · Failing'));
  await tab.link('Webhook endpoints in trouble').click();
  await see(row(/billing.*Failing.*HTTP 503/));
  await gone(button('Edit'));
  await tab.checkAccessibility();
  await button('Try now').click();
  await expect.poll(() => hook.receiver.requests.length).toBe(3);

  await tab.link('billing').click();
  await see(drawer.getByText('"key": "refused"'));
  await tab.checkAccessibility();
  await button('Pause', drawer).click();
  await tab.confirm('Pause');
  await button('Skip', drawer).click();
  await tab.confirm('Skip');
  await see(drawer.getByText('"key": "next"'));
  hook.respond = answer(200);
  await button('Resume', drawer).click();
  await tab.confirm('Resume');
  await see(drawer.getByText('Up to date'));
  expect(hook.keys()).toEqual(['next']);

  await button('Replay', drawer).click();
  await tab.fill({ From: '2020-01-01T00:00' });
  await tab.confirm('Replay');
  await tab.told('busy', 'The events are queued for billing.');
  await expect.poll(hook.keys).toEqual(['next', 'refused']);
});

it('shows a loss and an error in Chinese, until the loss is acknowledged', async () => {
  const hook = await useEndpoint(on.a, { name: 'erp' }, answer(410));
  await (await Hotel.stocked(on.a, 5, 5)).place('unwanted');
  await on.sql('update platform_event_consumer set missed_until = now()');
  const tab = await open(on.a, 'page=webhooks', { locale: 'zh-CN' });
  await see(tab.row(/erp.*已暂停.*有事件丢失.*接收方返回 HTTP 410/));
  await tab.link('erp').click();
  await tab.button('确认丢失').click();
  await tab.confirm('确认丢失');
  await gone(tab.page.getByText('有事件丢失'));
  expect(await hook.read()).toMatchObject({ missedUntil: null });
});
