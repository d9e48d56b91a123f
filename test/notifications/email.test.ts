import { randomUUID } from 'node:crypto';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import type { Untyped } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import {
  ADDRESSES,
  LOGIN,
  type MailServerOptions,
  makeCertificate,
  reply,
  startMailServer,
  trust,
} from '../support/mail-server.ts';
import {
  listNotifications,
  mutate,
  readNotification,
  Tenant,
} from '../support/notifications-api.ts';
import { pauseOutsideCalls, resumeOutsideCalls } from '../support/outside-calls-api.ts';
import { auditEvents, createKey, overrideSetting } from '../support/platform-api.ts';
import { until } from '../support/until.ts';

const certificate = makeCertificate();
beforeAll(() => trust(certificate));
const on = deploy(anyDatabase());

function create(input: object) {
  const channel = { name: randomUUID(), kind: 'EMAIL', url: 'smtps://localhost', ...ADDRESSES };
  return mutate(on.a, 'channelCreate', { ...channel, ...input });
}

async function readChannel(name: string, client = on.b) {
  const document = `query ($name: String) {
    channels(filter: { name: $name }) { nodes { sendsSummaries email { from recipients } health { state problem } } }
  }`;
  return (await client.data(document, { name })).channels.nodes[0];
}

function afterFirstAttempt(notification: Untyped) {
  return until('the first attempt has its result', async () => {
    const now = await readNotification(on.b, notification);
    const [attempt] = now.attempts.nodes;
    return attempt?.outcome && now.state !== 'SENDING' && { ...now, attempt };
  });
}

/** Reports one failure to a server of its own. */
async function sendThrough(options: MailServerOptions, input: Untyped = {}, failure?: object) {
  await using server = await startMailServer(options);
  const url = (input.url ?? server.url).replace('PORT', server.port);
  const { name } = await create({ ...LOGIN, ...input, url });
  const { notification } = await new Tenant(on.a).report({ channel: name, ...failure });
  const { mails, signIns } = server;
  return { ...(await afterFirstAttempt(notification)), mails, signIns };
}

const refusing =
  (code: number, text: string) => (_: unknown, _session: unknown, done: (error: Error) => void) =>
    done(reply(code, text));

describe.concurrent('an e-mail', () => {
  it.for<[string, MailServerOptions, boolean]>([
    ['TLS', { ...certificate, secure: true }, true],
    ['STARTTLS', { ...certificate, authMethods: ['LOGIN'], hidePIPELINING: true }, true],
    ['plain text in an allowed network', {}, false],
  ])('arrives by %s', async ([, options, isSecure], { expect }) => {
    const sent = await sendThrough(options, {
      username: ` ${LOGIN.username} `,
      from: '值班, Ballast <ballast@example.com>',
    });
    expect(sent).toMatchObject({
      state: 'ACCEPTED',
      problem: null,
      attempt: { vendorCode: '250', httpStatus: null },
      signIns: [{ isSecure }],
      mails: [{ from: ADDRESSES.from, to: ADDRESSES.recipients, user: LOGIN.username, isSecure }],
    });
    const { parsed } = sent.mails[0];
    expect(parsed).toMatchObject({
      from: { value: [{ name: '值班, Ballast', address: ADDRESSES.from }] },
      to: { text: ADDRESSES.recipients.join(', ') },
      subject: 'Processing has finally failed - Harbour Hotel: Booking 42',
      messageId: `<${sent.id}@example.com>`,
      text: `${sent.content}\n`,
      html: false,
    });
    expect(parsed.headers.get('auto-submitted')).toBe('auto-generated');
  });

  it.for<[string, MailServerOptions, object]>([
    ['is not trusted', makeCertificate(), {}],
    ['is of another name', certificate, { url: 'smtp://127.0.0.1:PORT' }],
    [
      'is of another name, by TLS',
      { ...certificate, secure: true },
      { url: 'smtps://127.0.0.1:PORT' },
    ],
  ])(
    'gives no password to a server whose certificate %s',
    async ([, options, input], { expect }) => {
      expect(await sendThrough(options, input)).toMatchObject({
        state: 'RETRY_WAIT',
        problem: expect.stringMatching(/certificate is not trusted \(\w*CERT\w*\)/),
        signIns: [],
        mails: [],
      });
    },
  );

  it.for<[string, MailServerOptions, object, string, RegExp]>([
    ['a wrong password', {}, { secret: 'hunter3' }, 'REFUSED', /password \(SMTP 535 5.7.8\)\.$/],
    [
      'no password',
      { authOptional: false },
      { username: null, secret: null },
      'REFUSED',
      /asks for a sign-in/,
    ],
    ['no sign-in', { disabledCommands: ['AUTH', 'STARTTLS'] }, {}, 'REFUSED', /offers no sign-in/],
    ['a refused sender', { onMailFrom: refusing(553, 'no') }, {}, 'REFUSED', /the sender/],
    ['refused recipients', { onRcptTo: refusing(550, 'no') }, {}, 'REFUSED', /every recipient/],
    [
      'a refused client',
      { onConnect: (_, done) => done(reply(554, 'no')) },
      {},
      'REFUSED',
      /this client/,
    ],
    ['greylisting', { onRcptTo: refusing(450, '4.7.1 Greylisted') }, {}, 'NOT_SENT', /450 4.7.1/],
    ['a sign-in that is down', { onAuth: refusing(454, '4.7.0 Later') }, {}, 'NOT_SENT', /454/],
    ['a rate', { onMailFrom: refusing(450, '4.7.1 Too much mail') }, {}, 'THROTTLED', /a pause/],
    ['a full server', { onConnect: (_, done) => done(reply(421, 'Full')) }, {}, 'THROTTLED', /421/],
    ['the wrong scheme', {}, { url: 'smtps://localhost:PORT' }, 'NOT_SENT', /Try smtp:/],
  ])('is certainly not sent after %s', async ([, options, input, outcome, problem], { expect }) => {
    const sent = await sendThrough(options, input);
    expect(sent).toMatchObject({
      state: outcome === 'REFUSED' ? 'PAUSED_CONFIGURATION' : 'RETRY_WAIT',
      attempt: { outcome, problem: expect.stringMatching(problem) },
      mails: [],
    });
    expect(JSON.stringify(sent)).not.toMatch(/hunter|ballast-user|example\.com/);
  });

  it.for<[string, MailServerOptions['afterDot'], string, string]>([
    ['a 4xx', (answer) => answer(reply(451, 'Disk')), 'NOT_SENT', 'RETRY_WAIT'],
    ['a 5xx', (answer) => answer(reply(554, 'Spam')), 'NOT_SENT', 'FAILED_RETRYABLE'],
    ['no reply', (_, hangUp) => hangUp(), 'UNKNOWN', 'UNKNOWN'],
  ])('is decided by %s after its final dot', async ([, afterDot, outcome, state], { expect }) => {
    const sent = await sendThrough({ afterDot });
    expect(sent).toMatchObject({ state, attempt: { outcome }, mails: [{}] });
  });

  it('goes once to the recipients who take it, and tells of the others', async ({ expect }) => {
    const sent = await sendThrough({
      onRcptTo: ({ address }, _, done) =>
        done(address.startsWith('desk') ? reply(550, '5.1.1 Who is desk?') : null),
    });
    const problem =
      'The mail server refused 1 of 2 recipients, and took it for the others (SMTP 550 5.1.1).';
    expect(sent).toMatchObject({
      state: 'ACCEPTED',
      problem,
      mails: [{ to: ['ops@example.com'] }],
    });
    const filter = {
      tenantId: '_platform',
      idOrKey: `notifications.recipients-refused.${sent.channel}`,
    };
    await expect
      .poll(() => listNotifications(on.b, filter))
      .toMatchObject([{ subject: expect.stringContaining('did not reach desk@example.com,') }]);
  });

  it.for([
    '=?utf-8?B?QmNjOiBldmlsQGV4YW1wbGUuY29t?=',
    '订单 "42" =?utf-8?Q?a b?= 🏨',
    'x'.repeat(180),
  ])("keeps users' text as text, with the subject %s", async (subject, { expect }) => {
    await using server = await startMailServer();
    const { name: channel } = await create({ url: server.url });
    const lines = [
      'one',
      '.',
      'MAIL FROM:<evil@example.com>',
      '..',
      '<b>=41</b>',
      'y'.repeat(1500),
    ];
    const input = { tenantId: 'h1', messageId: channel, severity: 'CRITICAL', channel };
    await on.a.data(
      'mutation ($input: MessageSendInput!) { messageSend(input: $input) { __typename } }',
      { input: { ...input, subject, text: lines.join('\r\n') } },
    );
    const { parsed, raw } = await until('it has arrived', () => server.mails[0]);
    expect(parsed.subject).toBe(`[CRITICAL] ${subject}`);
    expect(parsed.text).toContain(lines.join('\n'));
    expect(parsed.headers.get('content-type')).toMatchObject({ value: 'text/plain' });
    expect(raw).toMatch(/^([ -~]{0,998}\r\n)+$/);
  });

  it('takes no header from a line break in a subject', async ({ expect }) => {
    const { mails } = await sendThrough(
      {},
      {},
      { subject: 'Hi\r\nBcc: evil@example.com\r\n\r\n.' },
    );
    expect(mails).toMatchObject([{ to: ADDRESSES.recipients }]);
    expect(mails[0].parsed.headers.has('bcc')).toBe(false);
    expect(mails[0].parsed.subject).toMatch(/: Hi Bcc: evil@example.com \.$/);
  });
});

describe('an e-mail channel', () => {
  it.for<[object, string]>([
    [{ url: 'https://mail.example.com' }, 'url: must be smtps://host:465'],
    [{ url: 'mail.example.com:587' }, 'url: must be smtps://host:465'],
    [{ url: 'smtp://' }, 'url: must be smtps://host:465'],
    [{ url: 'smtps://me:hunter#2@mail.example.com' }, 'url: must have no user or password'],
    [{ url: 'smtp://mail.example.com?secure=false' }, 'url: must end after its host and port'],
    [{ url: 'smtp://mail.example.com:465' }, 'url: must begin with smtps://'],
    [{ from: null }, 'from: must be one e-mail address'],
    [{ from: 'a@example.com>\r\nRSET' }, 'from: must be one line'],
    [{ recipients: [] }, 'recipients: must list 1 to 50'],
    [{ recipients: ['a@example.com, b@example.com'] }, 'recipients.0: must be one e-mail address'],
    [{ recipients: ['a@example.com', 'b@examplecom'] }, 'recipients.1: must be one e-mail address'],
    [{ username: 'me' }, 'secret: must be given with a user name'],
    [{ secret: 'hunter2' }, 'username: must be given with a password'],
    [{ kind: 'SLACK', url: 'https://example.com' }, 'from: must be left out'],
    [{ kind: 'SLACK', from: null, recipients: null }, 'url: must be an HTTPS URL'],
  ])('is refused with %j', async ([input, message]) => {
    const result = await create(input);
    expect(result).toMatchObject({
      __typename: 'ValidationError',
      message: expect.stringContaining(message),
    });
    expect(result.message).not.toContain('hunter');
  });

  it('shows no sign-in to anyone, and no address to a limited key', async () => {
    const recipients = [' ops@example.com', 'ops@example.com'];
    const { id, name } = await create({ ...LOGIN, recipients, tenantIds: ['h1'], enabled: false });
    const email = { from: ADDRESSES.from, recipients: ['ops@example.com'] };
    expect(await readChannel(name)).toMatchObject({ email, sendsSummaries: true });
    const { client } = await createKey(on.a, 'OPERATOR', ['h1']);
    expect(await readChannel(name, client)).toMatchObject({ email: null });
    const events = await auditEvents(on.a, { target: id });
    expect(events).toMatchObject([{ after: { sender: email.from, recipients: email.recipients } }]);
    const rows = await on.sql('select * from notifications_channel where id = $1', [id]);
    expect(JSON.stringify([events, rows])).not.toMatch(/hunter|ballast-user/);
  });

  it('needs its password again for another server, and is untried for other recipients', async () => {
    await using server = await startMailServer();
    const { id, name } = await create({ ...LOGIN, url: server.url });
    const update = (change: object) => mutate(on.a, 'channelUpdate', { id, ...change });
    const { port } = server;
    for (const url of [
      `smtp://127.0.0.1:${port}`,
      `smtps://localhost:${port}`,
      'smtp://localhost',
    ]) {
      expect(await update({ url }), url).toMatchObject({ issues: [{ path: ['secret'] }] });
    }
    await afterFirstAttempt(await mutate(on.a, 'channelTest', { id }));
    const healthAfter = async (change: object) => {
      expect(await update(change)).toMatchObject({ __typename: 'Channel' });
      return (await readChannel(name)).health.state;
    };
    const recipients = ADDRESSES.recipients.toReversed();
    expect(await healthAfter({ url: `smtp://LOCALHOST:${port}/`, recipients })).toBe('HEALTHY');
    expect(await healthAfter({ recipients: ['new@example.com'] })).toBe('UNTRIED');
    expect(await update({ username: null, secret: null })).toMatchObject({ hasSecret: false });
  });

  it('writes no final dot if outside calls were paused during the session', async () => {
    await using server = await startMailServer({
      onMailFrom: (_address, _session, done) =>
        void pauseOutsideCalls(on.servers).then(() => done()),
    });
    const { id } = await create({ url: server.url });
    const sent = await afterFirstAttempt(await mutate(on.a, 'channelTest', { id }));
    await until('the connection has closed', () => server.server.connections.size === 0);
    await resumeOutsideCalls(on.a);
    expect(sent.attempt).toMatchObject({
      outcome: 'NOT_SENT',
      problem: expect.stringContaining('were paused'),
    });
    expect(server.mails).toEqual([]);
  });

  it("lets only a failover's own alert through its pause", async () => {
    await using server = await startMailServer();
    const { name } = await create({ url: server.url });
    await overrideSetting([on.a, on.b], 'notifications.routing.alert_channel', name);
    await pauseOutsideCalls(on.servers, 'FAILOVER');
    onTestFinished(() => resumeOutsideCalls(on.a));
    const { notification } = await new Tenant(on.a).report({ channel: name });
    const { alerts, outsideCalls } = on.servers[0]!.application;
    await alerts.raise({ module: 'platform', key: outsideCalls.pauseAlertKey!, message: 'Paused' });
    const { parsed } = await until('the alert has arrived', () => server.mails[0]);
    expect(parsed.subject).toMatch(/^Ballast alert: .*Paused$/);
    expect(await readNotification(on.b, notification)).toMatchObject({ attemptCount: 0 });
  });
});
