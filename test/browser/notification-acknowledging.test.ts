import { expect, it } from 'vitest';
import { acknowledge, deliveries, routedTenant } from '../support/acknowledging-api.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { openChannel, Tenant } from '../support/notifications-api.ts';
import { ACCEPTS } from '../support/outbox.ts';
import { createKey } from '../support/platform-api.ts';
import { createSilence, endSilence } from '../support/silences-api.ts';
import { until } from '../support/until.ts';
import { gone, see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

const PHONE = { viewport: { width: 390, height: 800 } };

it('opens a link on a phone through the sign-in, and acknowledges only when asked', async () => {
  for (const name of ['desk', 'central', 'manager']) await openChannel(on.a, { name });
  const tenant = await routedTenant(on.a, ['desk', 'central'], { 3600: ['manager'] });
  const [urgent, raced] = await Promise.all(
    ['Doors locked', 'Raced'].map((subject) => tenant.deliver({ subject, severity: 'CRITICAL' })),
  );
  await tenant.deliver({ subject: 'Routine' });
  const { token } = await createKey(on.a, 'OPERATOR', [tenant.id]);
  const link = `page=notifications&open=${urgent.id}&of=${tenant.id}`;
  const tab = await open(on.a.as(null), link, PHONE);
  const { page, button, drawer } = tab;
  await page.getByLabel(/^Token/).fill(token);
  await page.keyboard.press('Enter');
  const next = drawer.getByRole('region', { name: 'Told next, unless it is acknowledged' });
  await see(next.getByText('manager'));
  await see(drawer.getByRole('region', { name: 'Deliveries of this report' }).getByText('central'));
  await tab.checkAccessibility();
  expect(await deliveries(on.b, { acknowledged: true })).toEqual([]);

  await button('Acknowledge', drawer).click();
  await tab.fill({ Note: 'x'.repeat(1001) });
  await button('Acknowledge', tab.dialog).click();
  expect(await tab.errorAt('Note')).toMatch(/1,?000/);
  await tab.fill({ Note: 'On my way.' });
  await tab.confirm('Acknowledge');
  await tab.told('good', 'Acknowledged “Doors locked”.');
  await see(drawer.getByText('On my way.'));
  await gone(next);
  const done = { reportId: urgent.id, acknowledgementNote: 'On my way.' };
  expect(await deliveries(on.b, { acknowledged: true })).toMatchObject([done, done]);

  await button('Close', drawer).click();
  await tab.link('Overview').click();
  const tile = page.getByRole('region', { name: 'Critical notifications to acknowledge' });
  await see(tile.getByText('Raced'));
  await tile.getByRole('link').click();
  await see(page.getByText('2 in all'));
  await tab.link('Raced').click();
  await button('Acknowledge', drawer).click();
  await acknowledge(on.b, raced);
  await see(drawer.getByText('Admin token'));
  await tab.confirm('Acknowledge');
  await tab.told('idle', 'It was already acknowledged, by Admin token.');

  await button('Close', drawer).click();
  await page.getByLabel('Severity').selectOption({ label: 'All' });
  await button('Acknowledge all…').click();
  await see(tab.dialog.getByText('To acknowledge: 2'));
  const later = await tenant.deliver();
  await tab.confirm('Acknowledge them');
  await tab.told('good', 'Acknowledged: 2.');
  const left = { reportId: later.id };
  expect(await deliveries(on.b, { acknowledged: false })).toMatchObject([left, left]);
  expect(await tab.download()).toContainEqual(expect.stringContaining(later.id));
});

it('leads from a silence to a summary, and lets a limited key acknowledge its part', async () => {
  await openChannel(on.a, { name: 'chat', kind: 'SLACK' }, ACCEPTS.SLACK);
  const [own, other] = [new Tenant(on.a, 'own'), new Tenant(on.a, 'other')];
  const silence = await createSilence(on.a, { tenantIds: [own.id, other.id] });
  for (const tenant of [own, own, other])
    await tenant.report({ channel: 'chat', recordId: `of-${tenant.id}` });
  const { client } = await createKey(on.a, 'OPERATOR', [own.id]);
  const tab = await open(client, `page=notifications&silence=${silence.id}`);
  const { page, button, drawer } = tab;
  await tab.link('Booking 42').click();
  await see(drawer.getByText('Held until'));
  await endSilence(on.a, silence);
  const summaryId = await until('they have left as a summary', async () => {
    return (await deliveries(on.b, { tenantId: own.id }))[0].summary?.id;
  });
  await drawer.getByRole('link', { name: 'In a summary' }).click();
  expect(new URL(page.url()).search).toBe(`?page=notifications&summary=${summaryId}`);
  const summary = page.getByRole('region', { name: 'Summary' });
  await see(summary.getByText('of-own'));
  expect(await summary.innerText()).not.toContain('of-other');
  await tab.checkAccessibility();
  await button('Acknowledge the summary').click();
  await tab.confirm('Acknowledge the summary');
  await tab.told('good', 'Acknowledged: 2.');
  await see(summary.getByText('2 of 2'));
  expect(await deliveries(on.b, { summaryId, acknowledged: false })).toMatchObject([
    { tenantId: other.id },
  ]);

  await tab.visit('page=notifications&summary=mistyped');
  await see(page.getByText('There is no such summary'));
});
