import { expect, it } from 'vitest';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { listChannels, mutate, openChannel, Tenant } from '../support/notifications-api.ts';
import { overrideSetting } from '../support/platform-api.ts';
import { answer } from '../support/receiver.ts';
import { gone, see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

it('says that alerts reach nobody, shows a break until it is mended, and retires a channel', async () => {
  const { receiver } = await openChannel(on.a, { name: 'desk' }, answer(401));
  await openChannel(on.a, { name: 'spare' }, answer(401));
  await overrideSetting([on.a, on.b], 'notifications.routing.default_channel', 'desk');
  const tenant = new Tenant(on.b);
  await tenant.deliver();

  const tab = await open(on.a, '');
  const { page, button, row, drawer } = tab;
  const tile = page.getByRole('region', { name: 'Alert channels out of order' });
  await see(tile.getByText(/desk · .*HTTP 401.*send it a test/));
  await tile.getByRole('link').click();
  await see(page.getByText("Ballast's own alerts reach nobody"));
  await see(row(/desk.*Broken.*HTTP 401/));
  await tab.checkAccessibility();

  receiver.respond = answer(200);
  await button('Send a test', row('desk')).click();
  await tab.told('good', 'The receiver took the test message.');
  await button('Close', drawer).click();
  await see(page.getByText("Ballast's own alerts go to desk."));
  await see(row(/desk.*Working.*HTTP 401/));
  expect(await row('desk').locator('time').count()).toBe(2);

  await tenant.deliver({ channel: 'spare' });
  await button('Retire', row('spare')).click();
  await button('Retire', tab.dialog).click();
  await see(tab.dialog.getByText(/in use.*to discard: 1\./));
  await mutate(on.b, 'notificationBulkDiscard', { filter: { channel: 'spare' } });
  await tab.confirm('Retire');
  await tab.told('good', 'spare is retired.');
  await gone(row('spare'));
  expect((await listChannels(on.b)).map(({ name }) => name)).toEqual(['default', 'desk']);
  await tab.visit('page=notifications&tab=channels&switched=all');
  await see(row(/spare.*Retired/));
  expect(await row('spare').getByRole('button').count()).toBe(0);
});
