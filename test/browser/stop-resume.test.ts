import { randomUUID } from 'node:crypto';
import { beforeAll, expect, it } from 'vitest';
import { mutate, type TestCarrier } from '../support/carrier.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { historyOf, startFleet, switchCard } from '../support/fleet.ts';
import { createKey, setEverywhere } from '../support/platform-api.ts';
import { gone, see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

// A doubt lasts for the whole file.
beforeAll(() => setEverywhere([on.a, on.b], 'stop_resume.confirm.delay_seconds', 3600));

async function update({ id }: TestCarrier, changes: object) {
  for (const client of [on.a, on.b]) await mutate(client, 'carrierUpdate', { id, ...changes });
}

async function storedCard(iccid: string) {
  return (await on.b.data(`{ card(iccid: "${iccid}") { state retiredAt carrier { id } } }`)).card;
}

const statesOf = async (iccid: string) => (await historyOf(on.b, iccid)).states;

it('imports, adds, finds, edits, retires, puts back and exports cards', async () => {
  await using fleet = await startFleet(on.a, 0);
  await using spare = await startFleet(on.a, 0);
  await update(fleet.carrier, { name: 'East' });
  await update(spare.carrier, { name: 'West' });
  const tab = await open((await createKey(on.a, 'OPERATOR')).client, '');
  const { page, button, drawer, link } = tab;
  await link('Import your SIM cards').click();
  const choose = (...rows: string[]) =>
    page.getByLabel('CSV file').setInputFiles({
      name: 'cards.csv',
      mimeType: 'text/csv',
      buffer: Buffer.from(['iccid,carrier,state', ...rows].join('\n')),
    });
  const [first, second, added] = [
    '89860012345678900000',
    '89860012345678800000',
    '898600123456784711',
  ];
  await choose(`${first},Eats,ACTIVE`);
  await see(page.getByText(/Line 2: carrier "Eats" is no carrier's code or name/));
  await choose(`${first},East,ACTIVE`, `${second},,停机`);
  await see(page.getByText(/Line 3: carrier is empty/));
  await page.getByLabel('Carrier').selectOption({ label: 'East' });
  await see(page.getByText('tick "The last digits are right"'));
  await page.getByLabel('The last digits are right').check();
  await button('Import the file').click();
  expect(await storedCard(first)).toBeNull();
  await button('Import the file', tab.dialog).click();
  await tab.told('good', 'New cards: 2');
  expect(await storedCard(second)).toMatchObject({ state: 'STOPPED' });

  await link('See the cards').click();
  await button('Add a card').click();
  for (const [iccid, problem] of [
    ['8986', 'ICCID must be 18 to 22 letters and digits.'],
    ['8.986E+19', 'A spreadsheet has rounded'],
    [first, 'There is a card with this ICCID'],
  ] as const) {
    await tab.fill({ ICCID: iccid, Carrier: 'East' });
    await button('Save').click();
    expect(await tab.errorAt('ICCID')).toContain(problem);
  }
  await tab.fill({ ICCID: "'898600 123456 784711" });
  await tab.confirm('Save');
  await tab.told('good', `Added the card ${added}`);
  await button('Edit', drawer).click();
  await tab.fill({ Carrier: 'West', State: 'Stopped' });
  await tab.confirm('Save');
  await see(drawer.getByRole('link', { name: 'West' }));
  await button('Retire').click();
  await tab.confirm('Retire');
  await see(drawer.getByText('Retired'));
  expect(await storedCard(added)).toEqual({
    state: 'STOPPED',
    retiredAt: expect.any(String),
    carrier: { id: spare.carrier.id },
  });
  await button('Close', drawer).click();

  await page.getByLabel('State', { exact: true }).selectOption('STOPPED');
  await gone(tab.row(first));
  const iccids = async () => (await tab.download()).slice(1).map((line) => line.split(',')[0]);
  expect(await iccids()).toEqual([second]);
  await page.getByLabel('Show').selectOption('yes');
  await see(tab.row(added));
  expect(await iccids()).toEqual([added]);
  await tab.checkAccessibility();

  await mutate(on.a, 'carrierDelete', { id: spare.carrier.id });
  await page.getByRole('searchbox').fill('4711');
  await page.keyboard.press('Enter');
  await see(page.getByText('1 found'));
  await link(added).click();
  await button('Put back').click();
  await tab.fill({ Carrier: 'East' });
  await tab.confirm('Put back');
  await see(button('Retire'));
  expect(await storedCard(added)).toMatchObject({
    retiredAt: null,
    carrier: { id: fleet.carrier.id },
  });
  expect([...fleet.sandbox.calls, ...spare.sandbox.calls]).toEqual([]);
});

it('says what became of each stop and refresh, and cancels a switch that waits', async () => {
  await using fleet = await startFleet(on.a, 2);
  const [iccid, other] = fleet.iccids as [string, string];
  const { sandbox, carrier } = fleet;
  const tab = await open(on.a, `page=cards&card=${iccid}`);
  const { page, button, drawer, told } = tab;
  async function ask(action: 'Stop' | 'Resume', why = '') {
    await button(action, drawer).click();
    await tab.fill({ Why: why });
    await tab.confirm(action);
  }
  await ask('Stop', 'Stolen');
  await told('good', 'The card is stopped.');
  await see(drawer.getByRole('row').filter({ hasText: /Succeeded.*Stolen/ }));
  await see(drawer.getByRole('row').filter({ hasText: /Reason set: .*Stolen/ }));
  const switched = drawer
    .getByRole('row')
    .filter({ hasText: /Active → Stopped.*Switched by Ballast/ });
  await see(switched.getByRole('link', { name: 'Stop · Manual' }));
  sandbox.configure({ script: [{ kind: 'refuse', message: 'Unpaid' }] });
  await ask('Resume');
  await told('bad', /was not resumed.*Unpaid/);

  const refresh = button('Refresh from the carrier');
  for (const [times, tone, text] of [
    [3, 'bad', /Every check failed.*No plan/],
    [1, 'warn', /Refreshed in part.*No plan/],
    [0, 'good', 'up to date'],
  ] as const) {
    sandbox.configure({ script: times ? [{ kind: 'refuse', message: 'No plan', times }] : [] });
    await refresh.click();
    await told(tone, text);
  }
  sandbox.configure({ script: [{ kind: 'error-after' }] });
  await ask('Resume');
  await told('warn', 'In doubt: the card may have been resumed');
  await tab.checkAccessibility();

  await update(carrier, { enabled: false });
  await ask('Stop');
  await told('busy', /not stopped yet. Its carrier is off/);
  await button('Retire').click();
  await button('Retire', tab.dialog).click();
  await see(tab.dialog.getByText('has not ended'));
  await button('Cancel').click();
  await button('Close', drawer).click();

  await tab.link('Overview').click();
  for (const name of ['Switches in doubt', 'Failed switches', 'Switches waiting for a carrier'])
    await see(page.getByRole('region', { name }).getByText(iccid));
  await tab.link('Switches waiting for a carrier').click();
  await see(page.getByText('1 in all'));
  await button('Cancel the switch').click();
  await tab.confirm('Cancel the switch');
  await told('good', `Cancelled the stop of ${iccid}`);
  expect(await statesOf(iccid)).toEqual(['SUCCEEDED', 'FAILED', 'UNCONFIRMED', 'CANCELLED']);

  // This one is replaced while the dialog is open.
  const requestId = randomUUID();
  await switchCard(on.b, 'STOP', { iccid: other, requestId });
  await page.getByRole('searchbox').fill(requestId);
  await page.getByRole('searchbox').press('Enter');
  await tab.link(`Stop ${other}`).click();
  await button('Cancel the switch', drawer).click();
  await switchCard(on.b, 'RESUME', { iccid: other });
  await button('Cancel the switch', tab.dialog).click();
  await see(tab.dialog.getByText('has ended'));
  await button('Cancel').click();
  await button('Close', drawer).click();
  expect(await statesOf(other)).toEqual(['SUPERSEDED', 'QUEUED']);

  await tab.tab('History');
  await page.getByLabel('ICCID').fill(iccid);
  await page.getByLabel('Outcome').selectOption('FAILED');
  await see(page.getByText('1 in all'));
  expect((await tab.download()).slice(1)).toEqual([expect.stringMatching(/RESUME,FAILED.*Unpaid/)]);
  await page.getByLabel('From').fill('2020-01-01T00:00');
  await see(page.getByText('at most 93 days'));
  expect(await tab.download()).toHaveLength(2);
  expect(fleet.sent()).toEqual(['STOP_CARD', 'START_CARD', 'START_CARD']);
});

it('starts a bulk from the rows of a spreadsheet, explains its doubts, and cancels one', async () => {
  await using fleet = await startFleet(on.a, 3);
  const [plain, accepted, broken] = fleet.iccids as [string, string, string];
  fleet.sandbox.configure({
    script: [
      { kind: 'pending', iccid: accepted, landAfterMs: 600_000 },
      { kind: 'error-after', iccid: broken },
    ],
  });
  const tab = await open(on.a, 'page=cards&tab=bulks');
  const { page, button, dialog, drawer } = tab;
  await button('Switch many cards').click();
  await tab.fill({ ICCIDs: `${plain}\n8.986E+19` });
  await see(dialog.getByText('Line 2: a spreadsheet has rounded the ICCID to 8.986E+19'));
  await button('Switch them').click();
  expect(await tab.errorAt('ICCIDs')).toContain('its digits are lost');
  await tab.fill({ ICCIDs: '89860099999999900000\n89860099999999800000' });
  await see(dialog.getByText('Cards to stop: 0'));
  await button('Switch them').click();
  expect(await tab.errorAt('ICCIDs')).toContain('Too many of these look rounded');
  const rows = [
    'Customer\tICCID',
    `Harbour\t'${plain}`,
    `"Inn, The"\t"${accepted}"`,
    `Lodge\t${broken.replaceAll(/.{4}/g, '$& ')}`,
    'Motel\tunknown',
  ];
  await tab.fill({ ICCIDs: rows.join('\r\n') });
  await see(dialog.getByText('Cards to stop: 3'));
  await see(dialog.getByText('1 (Motel | unknown)'));
  await tab.confirm('Switch them');
  await tab.told('warn', 'The bulk has begun. Cards to switch: 3. Left out: 1.');
  await see(drawer.getByText('Succeeded 1'));
  await drawer.getByLabel('State').selectOption({ label: 'In doubt' });
  await see(tab.row(accepted).getByText('accepted it for later'));
  await see(tab.row(broken).getByText('Carrier fault'));
  await gone(tab.row(plain));
  expect(await Promise.all(fleet.iccids.map(statesOf))).toEqual([
    ['SUCCEEDED'],
    ['UNCONFIRMED'],
    ['UNCONFIRMED'],
  ]);
  await tab.checkAccessibility();
  const id = new URL(page.url()).searchParams.get('bulk')!;
  await button('Close', drawer).click();

  await update(fleet.carrier, { enabled: false });
  await button('Switch many cards').click();
  await tab.fill({ Action: 'Resume', ICCIDs: plain });
  await see(dialog.getByText('Cards to resume: 1'));
  await tab.confirm('Switch them');
  await tab.told('busy', 'The bulk has begun');
  await button('Cancel the rest').click();
  await tab.confirm('Cancel the rest');
  await tab.told('good', 'Switches cancelled: 1.');
  expect(await statesOf(plain)).toEqual(['SUCCEEDED', 'CANCELLED']);
  await button('Close', drawer).click();

  await page.getByRole('searchbox').fill(id);
  await page.getByRole('searchbox').press('Enter');
  await see(tab.link('Stop × 3'));
  expect(fleet.sent()).toHaveLength(3);
});

it('sets intervals in fitting units, and warns of polling that cannot keep up', async () => {
  await using fleet = await startFleet(on.a, 4);
  const { id } = fleet.carrier;
  await fleet.carrier.group({ maxQps: 1 });
  const stored = async () =>
    (
      await on.b.data(
        `{ carrier(id: "${id}") { leastSwitchIntervalSeconds polling { intervalSeconds } } }`,
      )
    ).carrier;
  const tab = await open(on.a, `page=cards&tab=polling&carrier=${id}`);
  const { page, button, row, told } = tab;
  await button('Set switch interval').click();
  await tab.fill({ Interval: '31', Unit: 'days' });
  await button('Save').click();
  expect(await tab.errorAt('Interval')).toBe('Enter a whole number from 1 to 30.');
  await tab.fill({ Interval: '90', Unit: 'minutes' });
  await tab.confirm('Save');
  await see(row('1 h 30 min'));

  const poll = async (check: string, values: Record<string, string>) => {
    await button('Set polling', row(check)).click();
    await tab.fill(values);
    await tab.confirm('Save');
  };
  await poll('State', { Interval: '1', Unit: 'seconds' });
  await told('warn', /Saved, but it cannot be kept.*need 4 calls a second/);
  await see(row('State').getByText('Raise the limit'));
  await poll('Usage', { Interval: '2', Unit: 'hours' });
  await told('good', 'polled every 2 h');
  expect(await stored()).toEqual({
    leastSwitchIntervalSeconds: 5400,
    polling: [{ intervalSeconds: 1 }, { intervalSeconds: 7200 }, { intervalSeconds: null }],
  });
  await tab.checkAccessibility();

  // As if nothing had been polled for an hour.
  await update(fleet.carrier, { baseUrl: null });
  const hourAgo = `now() - interval '1 hour'`;
  await on.sql(`update stop_resume_polling set enabled_at = ${hourAgo} where carrier_id = $1`, [
    id,
  ]);
  await on.sql(
    `update stop_resume_card set created_at = ${hourAgo}, status_polled_at = ${hourAgo}
     where carrier_id = $1`,
    [id],
  );
  await tab.link('Overview').click();
  await see(page.getByRole('region', { name: 'Polling that lags' }).getByText('a carrier · State'));
  await page.goBack();
  await see(row('State').getByText('Lags by'));
  await poll('State', { Interval: '' });
  await told('good', 'polling is off');
  expect((await stored()).polling[0]).toEqual({ intervalSeconds: null });
});
