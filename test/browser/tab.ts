import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { type Browser, type BrowserContextOptions, chromium, type Locator } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import type { Client } from '../support/client.ts';

// The shell draws no window, which saves a third of the work.
const PROGRAMS = ['chromium-headless-shell', 'chromium', 'chromium-browser'];
const FLAGS = ['--disable-gpu', '--disable-quic', '--disable-background-networking'];
const PATIENCE_MS = 30_000;

function chromiumProgram() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const found = PROGRAMS.flatMap((name) => folders.map((folder) => join(folder, name))).find(
    (path) => existsSync(path),
  );
  if (!found) throw new Error('The browser tests need chromium on PATH: install it.');
  return found;
}

/** Waits until it shows. */
export function see(locator: Locator) {
  return locator.first().waitFor();
}

export function gone(locator: Locator) {
  return expect.poll(() => locator.count()).toBe(0);
}

/** One browser for a file. Each tab fails its test on a console error, or a request to another host. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: chromiumProgram(), args: FLAGS });
  });
  afterAll(() => browser?.close());

  return async function open(
    { url, token }: Pick<Client, 'url' | 'token'>,
    query: string | null,
    options: BrowserContextOptions & { expects?: RegExp } = {},
  ) {
    const context = await browser.newContext({
      viewport: { width: 1280, height: 800 },
      locale: 'en-GB',
      timezoneId: 'Asia/Shanghai',
      reducedMotion: 'reduce',
      ...options,
    });
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    const problems: string[] = [];
    page.on('pageerror', ({ message }) => problems.push(message));
    page.on('console', (line) => line.type() === 'error' && problems.push(line.text()));
    page.on('request', (request) => {
      if (!request.url().startsWith(url)) problems.push(`A request to ${request.url()}`);
    });
    onTestFinished(async () => {
      await context.close();
      expect(problems.filter((problem) => !options.expects?.test(problem))).toEqual([]);
    });

    const visit = (search: string) =>
      page.goto(`${url}/?${search}${token ? `#token=${token}` : ''}`);
    if (query !== null) await visit(query);
    const dialog = page.locator('[role=dialog]:has(form)');
    const button = (name: string, within: Pick<Locator, 'getByRole'> = page) =>
      within.getByRole('button', { name, exact: true });
    return {
      page,
      dialog,
      button,
      visit,
      drawer: page.locator('[role=dialog]:not(:has(form))'),
      row: (text: string | RegExp) => page.getByRole('row').filter({ hasText: text }),
      link: (name: string) => page.getByRole('link', { name }).first(),
      tab: (name: string) => page.getByRole('tab', { name, exact: true }).click(),
      fill: async (values: Record<string, string>) => {
        for (const [label, value] of Object.entries(values)) {
          const field = dialog.getByLabel(new RegExp(`^${label}`)).first();
          const isChoice = await field.evaluate(({ tagName }) => tagName === 'SELECT');
          await (isChoice ? field.selectOption({ label: value }) : field.fill(value));
        }
      },
      /** With a double click, which must act once. */
      confirm: async (name: string) => {
        await button(name, dialog).dblclick();
        await gone(dialog);
      },
      /** Waits for the outcome of an action, in a notice or its dialog. Only `good` is green. */
      told: (tone: 'good' | 'busy' | 'warn' | 'bad' | 'idle', text: string | RegExp) =>
        see(page.locator(`[data-tone=${tone}]`).filter({ hasText: text })),
      /** What the dialog says beside a field. */
      errorAt: (label: string) =>
        dialog
          .locator('.mantine-InputWrapper-root')
          .filter({ has: page.locator('label', { hasText: new RegExp(`^${label}`) }) })
          .locator('.mantine-InputWrapper-error')
          .first()
          .innerText(),
      /** The lines of the file that the button saves. */
      download: async (within: Pick<Locator, 'getByRole'> = page) => {
        const saved = page.waitForEvent('download');
        await button('Download CSV', within).click();
        return readFileSync(await (await saved).path(), 'utf8')
          .trim()
          .split(/\r?\n/);
      },
      checkAccessibility: async () => {
        await gone(page.locator('[data-loading]'));
        await page.evaluate(`globalThis.axe ?? (() => { ${axe.source} })()`);
        const { violations } = await page.evaluate<axe.AxeResults>(
          `axe.run({ resultTypes: ['violations'], preload: false })`,
        );
        const serious = violations.filter(
          ({ impact }) => impact === 'serious' || impact === 'critical',
        );
        expect(
          serious.map(({ id, nodes }) => `${id}: ${nodes[0]?.html} ${nodes[0]?.failureSummary}`),
        ).toEqual([]);
      },
    };
  };
}
