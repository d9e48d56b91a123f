import { expect, it } from 'vitest';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { openChannel, Tenant } from '../support/notifications-api.ts';
import { answer } from '../support/receiver.ts';
import { WEBHOOK_SECRET } from './data.ts';
import { gone, see, useBrowser } from './tab.ts';

const NEW_SECRET = `whsec_${Buffer.alloc(32, 2).toString('base64')}`;

const on = deploy(anyDatabase());
const open = useBrowser();

async function stored(name: string) {
  const { channels } = await on.b.data(`{ channels(filter: { name: "${name}" }) { nodes {
    secretOverlapEndsAt mentions { userIds phoneNumbers everyone }
  } } }`);
  return channels.nodes[0];
}

it('names people to mention, rotates a secret, and resends and closes those in doubt', async () => {
  await openChannel(on.a, { name: 'group', kind: 'WECOM' });
  const options = { name: 'desk', secret: WEBHOOK_SECRET };
  const { receiver } = await openChannel(on.a, options, answer(500));
  const tenant = new Tenant(on.b);
  await Promise.all([1, 2].map(() => tenant.deliver({ channel: 'desk' })));
  const tab = await open(on.a, 'page=notifications&tab=channels');
  const { page, button, row, dialog } = tab;

  await button('Edit', row('group')).click();
  const phones = dialog.getByLabel('Phone numbers to mention');
  await phones.pressSequentially('the desk,');
  await button('Save').click();
  expect(await tab.errorAt('Phone numbers to mention')).toMatch(/such as 13800001111/);
  await phones.press('Backspace');
  await phones.pressSequentially('13800001111,');
  await dialog.getByLabel('User ids to mention').pressSequentially('zhang.san,');
  await tab.checkAccessibility();
  await tab.confirm('Save');
  await see(row(/group.*Mentions 2 if critical/));
  expect((await stored('group')).mentions).toEqual({
    userIds: ['zhang.san'],
    phoneNumbers: ['13800001111'],
    everyone: false,
  });

  await button('Edit', row('desk')).click();
  await tab.fill({ Secret: 'whsec_c2VjcmV0', 'Keep the old one': 'For an hour' });
  await button('Save').click();
  expect(await tab.errorAt('Secret')).toMatch(/at least 24 bytes/);
  await tab.fill({ Secret: NEW_SECRET });
  await tab.confirm('Save');
  await see(row(/desk.*The old secret signs until/));
  const leftMs = Date.parse((await stored('desk')).secretOverlapEndsAt) - Date.now();
  expect(leftMs / 3_600_000).toBeCloseTo(1, 1);
  await button('Drop the old secret').click();
  await tab.confirm('Drop the old secret');
  await tab.told('good', 'desk signs only with its new secret.');
  await gone(page.getByText('The old secret signs until'));
  expect((await stored('desk')).secretOverlapEndsAt).toBeNull();

  await row('desk').getByRole('link', { name: 'desk' }).click();
  await button('Resend all…').click();
  await see(dialog.getByText('To resend: 2'));
  await tab.confirm('Resend them');
  await tab.told('busy', 'Copies queued: 2.');
  await expect.poll(async () => (await tenant.list({ states: ['UNKNOWN'] })).length).toBe(2);
  await button('Close all…').click();
  await see(dialog.getByText('To close: 2'));
  await button('Close them').click();
  expect(await tab.errorAt('What you found out')).toBeTruthy();
  await tab.fill({ 'What you found out': 'The desk had them.' });
  await tab.confirm('Close them');
  await tab.told('good', 'Closed: 2.');
  expect(await tenant.list({ states: ['CLOSED'] })).toMatchObject([
    ...Array(2).fill({ note: 'The desk had them.', copy: null }),
    ...Array(2).fill({ note: null, copy: { id: expect.any(String) } }),
  ]);
  expect(receiver.requests).toHaveLength(4);
  await button('Resend all…').click();
  await tab.told('idle', 'No notification in doubt matches.');
});
