// Each page's main task.
import type { Route } from 'playwright-core';
import { expect, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { defineModule } from '../../server/index.ts';
import { AlipayStandIn } from '../support/alipay.ts';
import { mutate, TestCarrier } from '../support/carrier.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { startFleet } from '../support/fleet.ts';
import { Hotel, may } from '../support/hotel.ts';
import { auditEvents, readSetting, setEverywhere } from '../support/platform-api.ts';
import { registerPassenger, Train } from '../support/railway.ts';
import { answer, startReceiver } from '../support/receiver.ts';
import { reportFailure, WEBHOOK_SECRET } from './data.ts';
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

const on = deploy(anyDatabase(), [...bundledModules, chores]);
const open = useBrowser();

it('leads from the overview to a failed job, and retries it', async () => {
  const { page, link, row, button, confirm, checkAccessibility } = await open(on.a, '');
  const tile = page.getByRole('region', { name: 'Failed jobs' });
  await see(tile.getByText('No job has given up.'));
  const { database, jobs } = on.servers[0]!.application.serviceOf(chores);
  await database.transaction((transaction) => jobs.enqueue(transaction, 'chores.sweep', {}));
  await see(tile.getByText('chores.sweep'));
  await checkAccessibility();
  await link('Failed jobs').click();
  await button('Retry', row('The broom broke.')).click();
  await confirm('Retry');
  await see(page.getByText('No job has used up its tries'));
  await expect.poll(() => sweeps).toBe(2);
});

it('sets up and tests a channel, retries a paused notification and closes a doubtful one', async () => {
  await using receiver = await startReceiver();
  const tab = await open(on.a, 'page=notifications&tab=channels');
  const { page, button, row, drawer } = tab;
  await button('Add a channel').click();
  await tab.fill({ Name: 'ops', URL: receiver.url, Secret: WEBHOOK_SECRET });
  await tab.checkAccessibility();
  await tab.confirm('Save');
  await button('Send a test', row('ops')).dblclick();
  await see(drawer.getByText('HTTP 200'));
  expect(receiver.requests).toHaveLength(1);
  await tab.checkAccessibility();
  await page.keyboard.press('Escape');

  await tab.tab('Outbox');
  await reportFailure(on.b, 'To nobody');
  await page.getByRole('button', { name: 'Paused 1' }).click();
  expect(page.url()).toContain('state=PAUSED_CONFIGURATION');
  await page.reload();
  await tab.link('To nobody').click();
  await button('Retry').click();
  await tab.fill({ Channel: 'ops' });
  receiver.respond = answer(500);
  await tab.confirm('Retry');
  await see(drawer.getByText('HTTP 500'));
  await button('Close without sending').click();
  await see(tab.dialog.getByText('Close “To nobody”'));
  await tab.fill({ 'What you found out': 'It arrived.' });
  await tab.confirm('Close without sending');
  await see(drawer.getByText('Closed', { exact: true }));
  expect(receiver.requests).toHaveLength(2);
});

it('adds a carrier and a group, shows what enforcing would refuse, and enforces', async () => {
  const tab = await open(on.a, 'page=gateway&tab=carriers');
  const { page, button } = tab;
  await button('Add a carrier').click();
  await tab.fill({ Code: 'east', Name: 'East Mobile' });
  await tab.confirm('Save');
  await see(tab.row('East Mobile'));
  await tab.tab('Limit groups');
  await button('Add a group').click();
  await tab.fill({
    Carrier: 'East Mobile',
    Code: 'q',
    Name: 'Queries',
    Most: '1',
    Operations: 'QUERY_STATUS',
  });
  await tab.confirm('Save');
  await tab.checkAccessibility();

  await tab.tab('Live');
  const card = page.getByRole('region', { name: 'East Mobile · Queries' });
  await see(card.getByText('would have refused 0 of 0'));
  const { carriers } = await on.a.data('{ carriers(code: "east") { nodes { id } } }');
  const carrier = new TestCarrier(on.a, carriers.nodes[0].id, 'east');
  const permits = await Promise.all(Array.from({ length: 6 }, () => carrier.acquire()));
  const verdict = `would have refused ${permits.filter(({ wouldLimit }) => wouldLimit).length} of 6`;
  await see(card.getByText(verdict));
  await tab.checkAccessibility();
  await button('Enforce', card).click();
  await see(tab.dialog.getByText(verdict));
  await tab.confirm('Enforce');
  await see(card.getByText('Enforcing', { exact: true }));

  const permitId = permits[0].id;
  await mutate(on.a, 'permitReport', { permitId, result: 'TIMEOUT', durationMs: 900 });
  await expect.poll(() => carrier.stats('calls')).toEqual({ calls: 1 });
  await tab.tab('Limit groups');
  await button('Edit', tab.row('Queries')).click();
  const { limitGroups } = await on.a.data('{ limitGroups { nodes { id } } }');
  await mutate(on.a, 'limitGroupUpdate', { id: limitGroups.nodes[0].id, maxQps: 77 });
  await tab.fill({ Name: 'Renamed' });
  await tab.confirm('Save');
  await see(tab.row(/Renamed.*77/));

  await tab.tab('Trends');
  await see(tab.row('East Mobile').getByText('Timeout 1'));
  await tab.checkAccessibility();
});

it('turns an unmatched message into a rule, tries it, and orders it', async () => {
  const message = 'The plan has lapsed';
  const carrier = await TestCarrier.create(on.a);
  const { id: permitId } = await carrier.acquire();
  await mutate(on.a, 'permitReport', {
    permitId,
    result: 'REFUSED',
    code: '7',
    message,
    durationMs: 5,
  });
  const tab = await open(on.a, 'page=classification&tab=unmatched');
  const { page, row, button } = tab;
  await button('Make a rule', row(message)).click();
  await tab.fill({ Keyword: 'has lapsed', Category: 'Card not found' });
  await see(tab.dialog.getByRole('row').filter({ hasText: /lapsed.*Business.*Card not found/ }));
  await tab.checkAccessibility();
  await tab.confirm('Save');
  await gone(row(message));

  await tab.tab('Try a message');
  await page.getByLabel('Message', { exact: true }).fill(message);
  await see(page.getByText('Contains “has lapsed”'));
  await tab.tab('Rules');
  await button('Run later', row('has lapsed')).dblclick();
  await see(page.getByRole('row').nth(2).getByText('has lapsed'));
  await tab.checkAccessibility();
});

it('finds a card, stops and refreshes it, and previews and follows a bulk', async () => {
  await using fleet = await startFleet(on.a, 4);
  const tab = await open(on.a, 'page=cards');
  const { page, button, drawer } = tab;
  await see(tab.row(fleet.iccids[3]!));
  await page.getByLabel('ICCID begins with').fill(fleet.iccid);
  await gone(tab.row(fleet.iccids[3]!));
  await tab.link(fleet.iccid).click();
  await button('Stop').click();
  await see(tab.dialog.getByText(`Stop the card ${fleet.iccid}`));
  await tab.fill({ Why: 'Stolen' });
  await tab.confirm('Stop');
  await see(drawer.getByRole('row').filter({ hasText: /Succeeded.*Stolen/ }));
  expect(fleet.sent()).toEqual(['STOP_CARD']);
  fleet.sandbox.configure({
    script: [{ kind: 'refuse', operation: 'QUERY_USAGE', message: 'No plan' }],
  });
  await button('Refresh from the carrier').click();
  await see(drawer.getByText('No plan'));
  await tab.checkAccessibility();
  await button('Close', drawer).click();

  await tab.tab('Bulk switches');
  await button('Switch many cards').click();
  await tab.fill({ ICCIDs: [...fleet.iccids.slice(1), 'nonsense'].join('\n') });
  await see(tab.dialog.getByText('Cards to stop: 3'));
  await see(tab.dialog.getByText('Not an ICCID'));
  await tab.confirm('Switch them');
  await see(drawer.getByText('Succeeded 3'));
  expect(fleet.sent()).toHaveLength(4);
  await tab.checkAccessibility();
});

it('reads the heat map, sets totals, imports with a preview, traces and checks', async () => {
  const hotel = await Hotel.stocked(on.a, 5, 5);
  const tab = await open(on.a, `page=inventory&hotel=${hotel.id}`, { expects: /ERR_FAILED/ });
  const { page, button, link } = tab;
  await button(`Go to ${may(1)}`).click();
  await see(link(`${may(1)}: 5 of 5 left`));
  await hotel.via(on.b).deduct({ opId: 'order-17', qty: 2 });
  await hotel.place('booking-18', { checkIn: may(2), checkOut: may(3) });
  await see(link(`${may(1)}: 3 of 5 left`));
  await button('Set totals').click();
  await tab.fill({ 'Room type': 'double', Rooms: '1' });
  await button('Save').click();
  await see(tab.dialog.getByText('has 2 used'));
  await tab.fill({ Rooms: '8' });
  await tab.confirm('Save');
  await see(link(`${may(1)}: 6 of 8 left`));
  await tab.checkAccessibility();

  await tab.tab('Import');
  const upload = (name: string, total: string) => {
    const buffer = Buffer.from(
      `Hotel ID;Room type ID;Date;Total\n${hotel.id};double;2031/5/2;${total}`,
    );
    return page.getByLabel('CSV file').setInputFiles({ name, mimeType: 'text/csv', buffer });
  };
  await page.getByLabel('Mode').selectOption('ADD');
  await upload('bad.csv', 'many');
  await see(page.getByText('Line 2: total "many"'));
  await upload('good.csv', '4');
  await button('Import the file').click();
  await see(tab.dialog.getByText('Changed nights: 1'));
  const loseTheAnswer = async (route: Route) => {
    if (!route.request().postData()?.includes('mutation')) return route.continue();
    await route.fetch();
    await route.abort();
  };
  await page.route('**/graphql', loseTheAnswer);
  await button('Import the file', tab.dialog).click();
  await see(tab.dialog.getByText('did not answer'));
  await page.unrouteAll({ behavior: 'wait' });
  await button('Cancel').click();
  await see(page.getByText('This file has been imported.'));
  await button('Import the file').click();
  await tab.confirm('Import the file');
  expect((await hotel.calendar())[1]).toMatchObject({ total: 9 });

  await tab.tab('Ledger');
  await page.getByLabel('opId').fill('order-17');
  await gone(tab.row('booking-18'));
  await see(tab.row(/order-17.*Deduct 2/).getByText('UTC+8'));
  await tab.tab('Holds');
  await link('booking-18').click();
  await see(tab.drawer.getByText('deduct-booking-18-0'));
  await page.keyboard.press('Escape');
  await tab.tab('Check');
  await button('Run the check').click();
  await see(page.getByText('nights agree with the ledger'));
  await tab.checkAccessibility();
});

it('shows a sold seat by its legs, and its order, payment and refund', async () => {
  await setEverywhere([on.a, on.b], 'payments.sandbox.enabled', true);
  const train = await Train.create(on.a);
  const tab = await open(on.a, `page=ticketing&run=${train.id}`);
  const { page } = tab;
  await see(page.getByText('90 of 90 seats free'));
  const { id } = await train.via(on.b).buy([await registerPassenger(on.a)], { from: 'B', to: 'D' });
  await see(page.getByRole('img', { name: 'sold B → C, C → D' }));
  await tab.checkAccessibility();
  await page.getByLabel('Leg', { exact: true }).selectOption({ label: 'A → B' });
  await see(page.getByText('90 of 90 seats free'));

  await tab.tab('Orders');
  await see(tab.row('Awaiting payment'));
  const paying = { id, provider: 'sandbox', returnUrl: on.a.url };
  const { payUrl } = await mutate(on.a, 'ticketOrderPay', paying, '... on Payment { payUrl }');
  await fetch(payUrl, { method: 'POST', redirect: 'manual' });
  await tab
    .row(/Paid.*B → D/)
    .getByRole('link')
    .click();
  await mutate(on.a, 'ticketOrderRefund', { id });
  await see(tab.drawer.getByRole('row').filter({ hasText: /sandbox.*Refunded/ }));
  await tab.checkAccessibility();
  await page.keyboard.press('Escape');
  await tab.tab('Payments');
  await see(tab.row(/sandbox.*Paid.*6\.00/));
  await tab.tab('Refunds');
  await see(tab.row(/Refunded.*6\.00/));
});

it('leads from the overview to a refused refund, and settles it by hand', async () => {
  await using alipay = await new AlipayStandIn().start(on.a);
  const train = await Train.create(on.a);
  const { id } = await train.buy([await registerPassenger(on.a)]);
  const paying = { id, provider: 'alipay', returnUrl: on.a.url };
  const { payUrl } = await mutate(on.a, 'ticketOrderPay', paying, '... on Payment { payUrl }');
  (await alipay.pay(payUrl)).trade.refusal = 'ACQ.TRADE_HAS_FINISHED';
  await expect.poll(async () => (await train.order(id)).state).toBe('PAID');
  await mutate(on.a, 'ticketOrderRefund', { id });

  const tab = await open(on.a, '');
  const tile = tab.page.getByRole('region', { name: 'Refused refunds' });
  await see(tile.getByText(/12\.00/));
  await tile.getByRole('link').click();
  await tab.button('Settle by hand', tab.row(/Refused.*TRADE_HAS_FINISHED/)).click();
  await tab.fill({ 'How it is settled': 'By bank transfer' });
  await tab.checkAccessibility();
  await tab.confirm('Settle by hand');
  await gone(tab.row(/Refused/));
  await tab.page.getByLabel('State').selectOption({ label: 'Settled by hand' });
  await see(tab.row(/Settled by hand.*By bank transfer/));
});

it('edits a setting, makes and revokes a key, reads the trail and links to GraphiQL', async () => {
  const key = 'inventory.compensation.grace_seconds';
  const tab = await open(on.a, 'page=administration&find=grace_seconds');
  const { button, row, dialog } = tab;
  await button('Edit', row(key)).click();
  expect(await dialog.getByLabel('Value').getAttribute('max')).toBe('86400');
  await tab.fill({ Value: '25' });
  await tab.confirm('Save');
  await see(row(key).getByText('Changed'));
  expect(await readSetting(on.a, key)).toMatchObject({ value: 25 });
  await tab.checkAccessibility();

  await tab.tab('Keys');
  await button('Create a key').click();
  await tab.fill({ Name: 'billing', Role: 'Service' });
  await button('Create', dialog).dblclick();
  const billing = on.a.as(await dialog.getByLabel('Token').inputValue());
  expect(await billing.data('{ caller { role } }')).toEqual({ caller: { role: 'SERVICE' } });
  await button('Close', dialog).click();
  await button('Revoke', row('billing')).click();
  await tab.confirm('Revoke');
  expect(await billing.errorCode('{ caller { role } }')).toBe('UNAUTHENTICATED');
  expect(await auditEvents(on.a, { action: 'apiKeyCreate' })).toHaveLength(1);

  await tab.tab('Audit trail');
  await see(row('apiKeyRevoke'));
  await tab.checkAccessibility();
  expect(await tab.link('Open GraphiQL').getAttribute('href')).toBe(`${on.a.url}/graphql`);
});
