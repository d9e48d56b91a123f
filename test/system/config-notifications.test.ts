import { expect, it } from 'vitest';
import { emptyDeployment, expectSameAfterCopy } from '../support/config-sections.ts';

const LOCAL = 'http://127.0.0.1:9';
const CHANNELS = {
  relay: { kind: 'RELAY', url: `${LOCAL}/relay`, secret: 'r'.repeat(32), configId: 'team' },
  hook: {
    kind: 'WEBHOOK',
    url: `${LOCAL}/hook`,
    secret: `whsec_${Buffer.alloc(32, 1).toString('base64')}`,
    enabled: false,
    dropsDuplicates: true,
    sendsSummaries: true,
    tenantIds: ['acme'],
  },
  wecom: { kind: 'WECOM', url: `${LOCAL}/wecom?key=abc`, sendsSummaries: false },
  ding: {
    kind: 'DINGTALK',
    url: `${LOCAL}/ding`,
    secret: 'SECthe-secret-of-ding',
    mentions: { userIds: ['u1'], phoneNumbers: ['13800001111'], everyone: true },
  },
  feishu: { kind: 'FEISHU', url: `${LOCAL}/feishu` },
  slack: { kind: 'SLACK', url: `${LOCAL}/slack` },
  // The server's port and the space are not stored as they are written.
  mail: {
    kind: 'EMAIL',
    url: 'smtp://127.0.0.1',
    username: 'the-mail-user ',
    secret: 'the-mail-password',
    from: 'Ballast <ballast@example.com>',
    recipients: ['ops@example.com', 'duty@example.com'],
  },
};
const ENV: Record<string, string> = Object.fromEntries(
  Object.entries(CHANNELS).flatMap(([name, channel]) =>
    Object.entries(channel)
      .filter(([part]) => ['url', 'secret', 'username'].includes(part))
      .map(([part, text]) => [`channels_${name}_${part}`.toUpperCase(), String(text)]),
  ),
);
const VIEW = `{
  channels { nodes { name kind enabled fromFile hasSecret configId dropsDuplicates sendsSummaries
    tenantIds email { from recipients } mentions { userIds phoneNumbers everyone } } }
  notificationRoutes { nodes { name enabled tenantIds severities reasons origins channels
    gatherSeconds escalation { afterSeconds channels } } } }`;

it('copies, changes and prunes channels of every kind, and routes', async () => {
  await using source = await emptyDeployment(ENV);
  await using copy = await emptyDeployment(ENV);
  expect((await source.export()).channels).toEqual([]);
  for (const [name, channel] of Object.entries(CHANNELS))
    await source.mutate('channelCreate', { name, ...channel });
  const [builtIn] = (
    await source.client.data('{ channels(filter: { name: "default" }) { nodes { id } } }')
  ).channels.nodes;
  await source.mutate('channelUpdate', { id: builtIn.id, enabled: false });
  await source.mutate('notificationRouteCreate', {
    name: 'Night',
    enabled: false,
    tenantIds: ['acme'],
    severities: ['CRITICAL'],
    reasons: ['TIMEOUT'],
    origins: ['FAILURE'],
    channels: ['ding', 'hook'],
    gatherSeconds: 30,
    escalation: [
      { afterSeconds: 900, channels: ['mail'] },
      { afterSeconds: 300, channels: ['slack'] },
    ],
  });

  const actions = ['channelCreate', 'channelUpdate', 'notificationRouteCreate'];
  const file = await expectSameAfterCopy(source, copy, VIEW, actions);
  for (const secret of Object.values(ENV))
    expect(JSON.stringify(file)).not.toContain(secret.trim());
  const named = (name: string) => file.channels.find((one: { name: string }) => one.name === name);
  expect(named('default')).toEqual({ name: 'default', kind: 'RELAY', enabled: false });

  // The secret follows to another origin only because the file gives it.
  const moved = { CHANNELS_DING_URL: 'http://127.0.0.1:7/ding' };
  expect(await copy.apply(file, { env: moved })).toEqual(['update channels ding']);
  expect((await copy.audited('channelUpdate'))[0].after.replaced).toEqual(['url', 'secret']);

  expect(await copy.refusals({ channels: [{ ...named('slack'), kind: 'FEISHU' }] })).toEqual([
    'channels[0].kind: cannot be changed from SLACK: add a channel with another name',
  ]);
  expect(
    await copy.refusals(
      { channels: file.channels.filter((one: object) => one !== named('mail')) },
      { prune: true },
    ),
  ).toEqual([
    expect.stringMatching(
      /^channels: cannot remove mail: This channel is in use. Routes that name it: Night/,
    ),
  ]);

  const bare = ['ding', 'hook', 'wecom'].map((name) => ({
    name,
    kind: named(name).kind,
    url: named(name).url,
  }));
  const { username: _, secret: __, ...mail } = named('mail');
  const route = { name: 'Night', channels: ['hook', 'hook'] };
  await copy.apply({ channels: [...bare, mail], notificationRoutes: [route] }, { prune: true });
  const usual = {
    enabled: true,
    hasSecret: false,
    dropsDuplicates: false,
    tenantIds: [],
    mentions: null,
  };
  expect(await copy.client.data(VIEW)).toMatchObject({
    channels: {
      nodes: ['default', 'ding', 'hook', 'mail', 'wecom'].map((name) => ({
        ...usual,
        name,
        sendsSummaries: !['default', 'hook'].includes(name),
      })),
    },
    notificationRoutes: {
      nodes: [
        {
          enabled: true,
          tenantIds: null,
          severities: null,
          reasons: null,
          origins: null,
          channels: ['hook'],
          gatherSeconds: null,
          escalation: [],
        },
      ],
    },
  });
  expect(await copy.refusals({ channels: [named('slack')] })).toEqual([
    'channels[0]: A retired channel keeps this name: choose another.',
  ]);
  expect(await copy.apply({ notificationRoutes: [] }, { prune: true })).toEqual([
    'remove notificationRoutes Night',
  ]);

  // The first channel stays retired in a new deployment, once the setting names another.
  const settings = { 'notifications.routing.default_channel': 'hook' };
  await source.apply({ settings });
  await source.mutate('channelRetire', builtIn);
  await using third = await emptyDeployment(ENV);
  const { channels } = await expectSameAfterCopy(source, third, VIEW, []);
  expect(channels[0]).toEqual({ name: 'default', kind: 'RELAY', retired: true });
  const retiring = { channels: channels.slice(0, 1) };
  await copy.apply({ channels: [{ name: 'default', kind: 'RELAY', tenantIds: ['acme'] }] });
  expect(await copy.refusals(retiring)).toEqual([
    expect.stringMatching(/^channels\[0\].retired: .* --prune$/),
  ]);
  expect((await copy.diff(retiring)).changes).toContain('remove channels default');
  expect(await third.apply({ channels: channels.slice(1) }, { prune: true })).toEqual([]);
});
