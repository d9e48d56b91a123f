import { expect, it } from 'vitest';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { LOGIN, reply, startMailServer } from '../support/mail-server.ts';
import { listChannels } from '../support/notifications-api.ts';
import { see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

it('sets up an e-mail channel, tells of a refused recipient, and edits it', async () => {
  await using server = await startMailServer({
    onRcptTo: ({ address }, _, done) => done(address.startsWith('gone') ? reply(550, 'No') : null),
  });
  const tab = await open(on.a, 'page=notifications&tab=channels');
  const { button, dialog, drawer, row } = tab;
  await button('Add a channel').click();
  await tab.fill({
    Name: 'mail',
    Kind: 'E-mail',
    'Mail server': 'https://mail.example.com',
    'User name': LOGIN.username,
    Password: LOGIN.secret,
    Sender: 'ballast',
  });
  const recipients = dialog.getByLabel(/^Recipients/).first();
  await recipients.pressSequentially('ops@example.com,gone@example,');
  await button('Save').click();
  expect(await tab.errorAt('Mail server')).toMatch(/must be smtps:\/\/host:465/);
  expect(await tab.errorAt('Sender')).toMatch(/must be one e-mail address/);
  expect(await tab.errorAt('Recipients')).toMatch(/must be one e-mail address/);
  await tab.fill({ 'Mail server': server.url, Sender: 'Ballast <ballast@example.com>' });
  await recipients.press('Backspace');
  await recipients.pressSequentially('gone@example.com,');
  await tab.checkAccessibility();
  await tab.confirm('Save');

  await button('Send a test', row('E-mail')).click();
  await tab.told('warn', /refused 1 of 2 recipients/);
  expect(server.mails).toMatchObject([{ to: ['ops@example.com'], user: LOGIN.username }]);
  await button('Close', drawer).click();

  await button('Edit', row('E-mail')).click();
  await see(dialog.getByText('gone@example.com'));
  await recipients.press('Backspace');
  await dialog.getByLabel('Remove the stored user name and password').check();
  await tab.confirm('Save');
  await tab.told('good', 'Saved mail.');
  expect(await listChannels(on.b)).toContainEqual(
    expect.objectContaining({ name: 'mail', hasSecret: false }),
  );
  const { channels } = await on.b.data(
    '{ channels(filter: { kind: EMAIL }) { nodes { email { from recipients } } } }',
  );
  expect(channels.nodes).toEqual([
    { email: { from: 'Ballast <ballast@example.com>', recipients: ['ops@example.com'] } },
  ]);
});
