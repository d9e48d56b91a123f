import { expect, it } from 'vitest';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { Hotel } from '../support/hotel.ts';
import { keyWith } from '../support/keys-api.ts';
import { openChannel } from '../support/notifications-api.ts';
import { setSetting } from '../support/platform-api.ts';
import { gone, see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

const TILES = 'main section:has(h3)';

it("opens a new installation on first steps, which lead to each module's set-up", async () => {
  const { page, link, button, checkAccessibility } = await open(on.a, '');
  const steps = page.getByRole('region', { name: 'First steps' });
  await see(steps);
  await checkAccessibility();
  const reached = new Set<string | null>();
  for (const title of await steps.getByRole('link').allInnerTexts()) {
    await link(title).click();
    await gone(steps);
    await see(page.locator('main button:not([role=tab])'));
    reached.add(new URL(page.url()).searchParams.get('page'));
    await page.goBack();
  }
  expect([...reached]).toEqual(
    expect.arrayContaining([
      'notifications',
      'gateway',
      'cards',
      'inventory',
      'ticketing',
      'payments',
      'administration',
    ]),
  );

  await Hotel.stocked(on.b, 1);
  await page.reload();
  await see(steps.getByRole('listitem').filter({ hasText: /hotel.*Done/ }));
  await button('Hide this list').click();
  await page.reload();
  await see(page.getByText(/default · The relay is off/));
  const { name } = await openChannel(on.a);
  for (const admin of [on.a, on.b])
    await setSetting(admin, 'notifications.routing.default_channel', name);
  await page.reload();
  await see(page.getByText('Nothing needs a person now.'));
  expect(await steps.count()).toBe(0);
});

it('gives a key of two requests a second every tile, and then the next page', async () => {
  const titlesFor = async (requestsPerSecond?: number) => {
    const { client } = await keyWith(on.a, { role: 'OPERATOR', requestsPerSecond });
    const tab = await open(client, '', { expects: /status of 429/ });
    await expect.poll(() => tab.page.getByText('Nothing needs a person now.').count()).toBe(1);
    return { ...tab, titles: await tab.page.locator(`${TILES} h3`).allInnerTexts() };
  };
  const free = await titlesFor();
  await free.page.close();
  const slow = await titlesFor(2);
  expect(free.titles.length).toBeGreaterThan(10);
  expect(slow.titles).toEqual(free.titles);
  await slow.link('Cards').click();
  await see(slow.page.getByRole('tabpanel'));
  await gone(slow.page.locator('[data-loading]'));
  expect(await slow.page.getByRole('alert').allInnerTexts()).toEqual([]);
});

it("keeps the other modules' pages when one module's script fails", async () => {
  const { page, visit, link } = await open(on.a, null);
  await page.route('**/assets/ticketing/*.js', (route) =>
    route.fulfill({ contentType: 'text/javascript', body: 'throw new Error("A mistake")' }),
  );
  await visit('');
  await see(page.getByText('The pages of ticketing could not be loaded: Error: A mistake'));
  await see(link('Inventory'));
  expect(await page.getByRole('navigation').innerText()).not.toContain('Ticketing');
});
