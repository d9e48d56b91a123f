// What all pages share.
import type { WebSocketRoute } from 'playwright-core';
import { expect, it } from 'vitest';
import { inventory } from '../../modules/inventory/index.ts';
import { mutate, TestCarrier } from '../support/carrier.ts';
import { anyDatabase, createStore, deploy, startInstance } from '../support/deployment.ts';
import { Hotel, may } from '../support/hotel.ts';
import { outsideCalls, pauseOutsideCalls } from '../support/outside-calls-api.ts';
import { createKey } from '../support/platform-api.ts';
import { reportFailure } from './data.ts';
import { gone, see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

it('loads under 300 KB of compressed script, under a strict policy', async () => {
  const { page, visit } = await open(on.a, null);
  const policy = (await visit(''))!.headers()['content-security-policy'];
  expect(policy).toContain("default-src 'none'; script-src 'self' 'sha256-");
  expect(policy).not.toContain('unsafe');
  await see(page.getByRole('region', { name: 'Failed jobs' }));
  expect(page.url()).not.toContain('token');
  const bytes = await page.evaluate<number>(`performance.getEntriesByType('resource')
    .filter(({ name }) => name.endsWith('.js')).reduce((sum, one) => sum + one.encodedBodySize, 0)`);
  expect(bytes).toBeGreaterThan(50_000);
  expect(bytes).toBeLessThan(300_000);
  for (const path of [
    '..%2F..%2Fpackage.js',
    'missing.js',
    'inventory/..%2F..%2Flib%2Fmodules%2Fmain.js',
    'none/a.js',
  ]) {
    expect((await fetch(`${on.a.url}/assets/${path}`)).status).toBe(404);
  }
});

it('keeps markup as text', async () => {
  const subject = '<img src=x onerror=alert(1)><b>bold</b>';
  const { page, link, drawer } = await open(on.a, 'page=notifications&tenant=markup');
  await reportFailure(on.b, subject, 'markup');
  await link(subject).click();
  await see(drawer.getByText(subject, { exact: true }));
  expect(await page.locator('img, b').count()).toBe(0);
});

it('shows a lost connection, and then all that it missed', async () => {
  const { page, visit, link } = await open(on.a, null);
  let socket: WebSocketRoute | undefined;
  let isAway = false;
  await page.routeWebSocket(/graphql/, (opened) => {
    socket = opened;
    if (isAway) void opened.close({ code: 4000 });
    else opened.connectToServer();
  });
  await visit('page=notifications&tenant=gap');
  await reportFailure(on.b, 'Before', 'gap');
  await see(page.getByRole('row').filter({ hasText: /Before.*Paused/ }));
  isAway = true;
  await socket!.close({ code: 4000 });
  await see(page.getByText('The connection is lost'));
  await reportFailure(on.b, 'During', 'gap');
  isAway = false;
  await gone(page.getByText('The connection is lost'));
  await see(link('During'));
  await reportFailure(on.b, 'After', 'gap');
  await see(link('After'));
  expect(await page.getByRole('row').count()).toBe(4);
});

it('shows a failed load, and recovers', async () => {
  const { page, link } = await open(on.a, 'page=cards', { expects: /ERR_FAILED/ });
  await see(page.getByText('No card matches'));
  await page.route('**/graphql', (route) => route.abort());
  await link('Classification').click();
  await see(page.getByText('Ballast did not answer.'));
  await page.unrouteAll();
  await see(page.getByText('系统繁忙'));
});

it('takes a flood of events in a few loads, and ends on the last', async () => {
  const EVENTS = 3000;
  const hotel = await Hotel.stocked(on.a, 1);
  const { page, visit, link } = await open(on.a, null);
  let frames = 0;
  page.on('websocket', (socket) => socket.on('framereceived', () => frames++));
  await visit(`page=inventory&hotel=${hotel.id}&from=${may(1)}`);
  await see(link('1 of 1 left'));
  const { database } = on.servers[0]!.application;
  const { changes } = on.servers[0]!.application.serviceOf(inventory);
  const night = { hotelId: hotel.id, roomTypeId: 'other', total: 1, used: 0, held: 0 };
  for (let batch = 0; batch < EVENTS / 100; batch++) {
    const events = Array.from({ length: 100 }, (_, index) => {
      return {
        tenantId: hotel.id,
        data: [{ ...night, date: `${3000 + batch * 100 + index}-01-01` }],
      };
    });
    await database.transaction((transaction) => changes.publish(transaction, events));
  }
  await hotel.set({ total: 7 });
  await see(link('7 of 7 left'));
  expect(frames).toBeLessThan(EVENTS);
});

it("gives a VIEWER every page and no action, and a tenant's key only its own", async () => {
  await Promise.all([
    TestCarrier.create(on.a),
    reportFailure(on.a, 'Theirs', 'other'),
    reportFailure(on.a, 'Ours', 'own'),
  ]);
  const viewer = await open((await createKey(on.a, 'VIEWER')).client, 'page=notifications');
  await viewer.link('Ours').click();
  await see(viewer.drawer.getByText('Paused'));
  expect(await viewer.drawer.getByRole('button').allInnerTexts()).toEqual(['']);
  await viewer.page.keyboard.press('Escape');
  const pages = await viewer.page.getByRole('navigation').getByRole('link').all();
  expect(pages).toHaveLength(11);
  for (const link of pages.slice(1)) {
    await link.click();
    await see(viewer.page.getByRole('heading', { name: await link.innerText(), level: 1 }));
    await gone(viewer.page.locator('[data-loading]'));
    for (const tab of await viewer.page.getByRole('tab').all()) {
      await tab.click();
      await gone(viewer.page.locator('[data-loading]'));
      const buttons = await viewer.page
        .locator('main button:not([role=tab], [aria-pressed])')
        .allInnerTexts();
      expect(
        buttons.filter(
          (text) =>
            !/^(Earlier|Later|Go to|Run the check|Try a report|Download CSV|Choose a file|Compare)/.test(
              text,
            ),
        ),
      ).toEqual([]);
      expect(await viewer.page.getByRole('alert').allInnerTexts()).toEqual([]);
    }
  }

  const tenant = await open((await createKey(on.a, 'ADMIN', ['own'])).client, 'page=notifications');
  await see(tenant.link('Ours'));
  expect(await tenant.row('Theirs').count()).toBe(0);
  expect(await tenant.page.getByRole('navigation').getByRole('link').allInnerTexts()).toEqual([
    'Overview',
    'Notifications',
    'Inventory',
    'Webhooks',
    'Administration',
  ]);
});

it('opens every view without an alert for a key that is limited to one module', async () => {
  const { id: carrierId } = await TestCarrier.create(on.a, { name: 'Only choice' });
  const { modules } = await on.a.data('{ modules }');
  expect(modules).toContain('stop-resume');
  for (const module of modules as string[]) {
    const input = { name: module, role: 'OPERATOR', modules: [module] };
    const { token } = await mutate(on.a, 'apiKeyCreate', input, '... on ApiKeyCreated { token }');
    const { page, visit, button, fill, confirm, told } = await open(on.a.as(token), null);
    // A tile or a list of choices may be refused without an alert.
    const refused: string[] = [];
    await page.route('**/graphql', async (route) => {
      const response = await route.fetch();
      if ((await response.text()).includes('FORBIDDEN'))
        refused.push(`${route.request().postData()}`);
      await route.fulfill({ response });
    });
    const check = async () => {
      await gone(page.locator('[data-loading]'));
      const alerts = await page.getByRole('alert').allInnerTexts();
      expect.soft([...alerts, ...refused.splice(0)], `${module} at ${page.url()}`).toEqual([]);
    };
    await visit('');
    await see(page.getByRole('heading', { level: 1 }));
    for (const link of await page.getByRole('navigation').getByRole('link').all()) {
      await link.click();
      await see(page.getByRole('heading', { name: await link.innerText(), level: 1 }));
      await check();
      for (const tab of await page.getByRole('tab').all()) {
        await tab.click();
        await check();
      }
    }
    if (module === 'stop-resume') {
      await visit(`page=cards&tab=polling&carrier=${carrierId}`);
      await see(page.getByRole('cell', { name: 'Only choice' }));
      await visit('page=cards');
      await button('Add a card').click();
      await fill({ ICCID: '89860000000000000018', Carrier: 'Only choice' });
      await confirm('Save');
      await told('good', 'Added the card');
      await gone(page.locator('[data-loading]'));
      expect(refused).toEqual([]);
    }
    await page.unrouteAll({ behavior: 'ignoreErrors' });
    await page.close();
  }
}, 180_000);

it('shows only the modules that are on', async () => {
  await using store = await createStore(anyDatabase());
  await using server = await startInstance({ ...store.env, BALLAST_MODULES: 'inventory,console' });
  const { page } = await open(server.client, 'page=cards');
  await see(page.getByText('Nothing needs a person now.'));
  expect(await page.getByRole('navigation').innerText()).toBe(
    'Overview\nInventory\nAdministration',
  );
  expect(await page.locator('main').innerText()).not.toMatch(/notification|carrier|refund/i);
  await page.close();
});

it('says that outside calls are paused, until an operator resumes them', async () => {
  await pauseOutsideCalls(on.servers);
  const tab = await open((await createKey(on.a, 'OPERATOR')).client, 'page=cards');
  const banner = tab.page.getByText('This database was restored');
  await see(banner);
  await tab.checkAccessibility();
  await tab.button('Resume outside calls').click();
  await tab.confirm('Resume outside calls');
  await gone(banner);
  expect(await outsideCalls(on.a)).toMatchObject({ paused: false });
});
