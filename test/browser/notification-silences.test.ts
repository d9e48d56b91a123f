import { expect, it } from 'vitest';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { Tenant } from '../support/notifications-api.ts';
import { openChannel } from '../support/outbox.ts';
import { createKey } from '../support/platform-api.ts';
import { listSilences } from '../support/silences-api.ts';
import { gone, see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

it('silences a tenant, shows what is held, ends that, and sets quiet hours', async () => {
  await using channel = await openChannel(on.a, { kind: 'SLACK' });
  const { client } = await createKey(on.a, 'OPERATOR');
  const tab = await open(client, 'page=notifications&tab=silences');
  const { page, button, row, dialog, drawer } = tab;
  const addTag = async (label: string, value: string) => {
    await tab.fill({ [label]: value });
    await dialog.getByLabel(label).first().blur();
  };
  await button('Create a silence').click();
  await tab.fill({ Why: 'New router', Duration: '2' });
  await addTag('Tenants', 'harbour');
  await tab.checkAccessibility();
  await tab.confirm('Save');
  await tab.told('good', 'The silence is in force until');
  const [silence, twin] = await listSilences(on.b);
  expect(twin).toBeUndefined();
  expect(silence).toMatchObject({ reason: 'New router', tenantIds: ['harbour'], severities: null });
  expect(Date.parse(silence.endsAt) - Date.parse(silence.startsAt)).toBe(7_200_000);

  for (const subject of ['First held', 'Second held'])
    await new Tenant(on.b, 'harbour').report({ channel: channel.name, subject });
  await new Tenant(on.b, 'lakeside').deliver({ channel: channel.name, subject: 'Not held' });
  await tab.link('Overview').click();
  const tile = page.getByRole('region', { name: 'Silences in force' });
  await see(tile.getByText('New router'));
  await tile.getByRole('link').click();
  await see(row(/New router.*In force.*2 now/));
  await tab.checkAccessibility();
  await tab.link('2 now').click();
  await see(page.getByText('2 in all'));
  await tab.link('First held').click();
  await see(drawer.getByText('Held until'));
  await drawer.getByRole('link', { name: 'New router' }).click();
  await button('End', row('New router')).click();
  await tab.confirm('End');
  await tab.told('good', 'Ended the silence “New router”.');
  await see(row(/New router.*Ended/));
  await gone(button('End'));
  await channel.allReach(3, 'ACCEPTED');
  expect(channel.requests).toHaveLength(2);

  await button('Create a silence').click();
  await tab.fill({ Why: 'Weekend nights', 'Hold back': 'In recurring quiet hours' });
  await tab.fill({ 'Quiet from': '23:00', 'Quiet until': '7 am' });
  await dialog.getByLabel('Sat', { exact: true }).check();
  await dialog.getByLabel('Info', { exact: true }).check();
  await button('Save').click();
  expect(await tab.errorAt('Quiet until')).toContain('must be a time of day');
  await tab.fill({ 'Quiet until': '08:00' });
  await tab.confirm('Save');
  await see(row(/Weekend nights.*23:00–08:00.*Sat · Asia\/Shanghai.*All tenants.*Info/));
  expect((await listSilences(on.b))[0]).toMatchObject({
    endsAt: null,
    severities: ['INFO'],
    quietHours: { from: '23:00', to: '08:00', days: ['SATURDAY'], timeZone: 'Asia/Shanghai' },
  });
});
