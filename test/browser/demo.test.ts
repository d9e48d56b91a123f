import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { temporaryFolder } from '../support/deployment.ts';
import { cleanEnv, MAIN, runBallast, startProgram } from '../support/process.ts';
import { gone, see, useBrowser } from './tab.ts';

const open = useBrowser();

// Nothing listens there, so using either would fail.
const CONFIGURED = {
  DATABASE_URL: 'postgres://127.0.0.1:1/real',
  REDIS_URL: 'redis://127.0.0.1:1',
};

// Neither the page nor a list may have to be scrolled sideways.
const WIDEST = `Math.max(document.documentElement.scrollWidth,
  ...[...document.querySelectorAll('.scroller:has([data-label])')].map((list) => list.scrollWidth))`;

const SIGHTS = {
  '': /可能已送达/,
  'page=notifications': /已接收$/,
  'page=gateway': /已拒绝 [1-9]/,
  'page=classification&tab=unmatched': /套餐已到期|being migrated/,
  'page=cards': /[MG]iB/,
  'page=cards&tab=pools': /（9\d%）/,
  'page=inventory': /double/,
  'page=ticketing&tab=orders': /^已支付$/,
  'page=webhooks': /HTTP 503/,
  'page=administration&tab=jobs': /demo.nightly-report/,
};

it('fills every page, in Chinese and the dark on a phone, and leaves nothing', {
  timeout: 300_000,
}, async () => {
  using folder = temporaryFolder();
  await using demo = startProgram(process.execPath, [MAIN, 'demo'], {
    env: cleanEnv({ ...CONFIGURED, TMPDIR: folder.path }),
    cwd: folder.path,
  });
  const [, url, token] = await demo.printed(/(http:\S+)\/#token=(\S+)/);
  const phone = {
    locale: 'zh-CN',
    colorScheme: 'dark',
    viewport: { width: 375, height: 750 },
  } as const;
  const { page, visit, checkAccessibility } = await open({ url: url!, token: token! }, null, phone);
  for (const [query, sight] of Object.entries(SIGHTS)) {
    await visit(query);
    await see(page.locator('main :not(option)').filter({ hasText: sight }));
  }
  for (const link of await page.getByRole('navigation').getByRole('link').all()) {
    await link.click();
    await see(page.getByRole('heading', { name: await link.innerText(), level: 1 }));
    await gone(page.locator('[data-loading]'));
    for (const tab of [undefined, ...(await page.getByRole('tab').all()).slice(1)]) {
      await tab?.click();
      await checkAccessibility();
      expect(await page.evaluate(WIDEST), page.url()).toBe(375);
    }
  }
  await page.close();
  const [, customerToken] = await demo.printed(/page=cards#token=(\S+)/);
  const customer = await open({ url: url!, token: customerToken! }, 'page=cards');
  await expect.poll(() => customer.row(/8998/).count()).toBe(6);
  await customer.page.close();
  const { code, output } = await demo.kill('SIGINT');
  expect(output).not.toContain('failed');
  expect(code).toBe(0);
  expect(readdirSync(folder.path)).toEqual([]);
});

it('refuses to run in a server, before it reaches the database', async () => {
  const modules = 'inventory,notifications,error-classification,gateway,stop-resume,idempotency';
  const BALLAST_MODULES = `${modules},passengers,payments,ticketing,webhooks,console,demo`;
  expect(await runBallast(['serve'], { ...CONFIGURED, BALLAST_MODULES })).toMatchObject({
    code: 1,
    output: expect.stringContaining('only on one of its own'),
  });
});
