// What the API cannot bring about on loopback, or only by a setting that all channels share.
import { createServer } from 'node:net';
import { afterAll, beforeAll, describe, it } from 'vitest';
import { talk } from '../../modules/notifications/kinds/email/smtp.ts';
import { readConfig } from '../../server/index.ts';
import { Outbound } from '../../server/services/outbound/outbound.ts';
import { ALLOW_LOOPBACK } from '../support/client.ts';
import {
  ADDRESSES,
  LOGIN,
  makeCertificate,
  startMailServer,
  trust,
} from '../support/mail-server.ts';
import { listenOnLoopback } from '../support/ports.ts';
import { until } from '../support/until.ts';

const MAIL = Buffer.from('Subject: Hello\r\n\r\nHello\r\n');
const certificate = makeCertificate();
beforeAll(() => trust(certificate));
const outbound = new Outbound(readConfig(ALLOW_LOOPBACK).outboundAllow);
afterAll(() => outbound.close());

function send(port: number, { mayBePlain = true, timeoutMs = 20_000, mayLeave = () => true } = {}) {
  const target = { url: `smtp://localhost:${port}`, ...ADDRESSES, ...LOGIN };
  return outbound.exchange({
    scheme: 'smtp',
    host: 'localhost',
    port,
    timeoutMs,
    mayLeave,
    talk: (connection) => talk({ ...connection, mayBePlain }, target, MAIL),
  });
}

describe.concurrent('an SMTP session', () => {
  it('gives a public server no password and no message without STARTTLS', async ({ expect }) => {
    await using plain = await startMailServer();
    expect(await send(plain.port, { mayBePlain: false })).toMatchObject({
      answer: { outcome: 'REFUSED', problem: expect.stringContaining('offers no STARTTLS') },
    });
    expect(plain).toMatchObject({ signIns: [], mails: [] });

    // As if someone on the way had taken the offer out.
    await using hidden = await startMailServer({ ...certificate, hideSTARTTLS: true });
    await send(hidden.port, { mayBePlain: false });
    expect(hidden).toMatchObject({ signIns: [{ isSecure: true }], mails: [{ isSecure: true }] });
  });

  it('writes no final dot once its lease has run out', async ({ expect }) => {
    let hasRecipients = false;
    await using server = await startMailServer({
      onRcptTo(_address, _session, done) {
        hasRecipients = true;
        done();
      },
    });
    expect(await send(server.port, { mayLeave: () => !hasRecipients })).toMatchObject({
      outcome: 'not-sent',
      reason: 'WITHHELD',
    });
    await until('the connection has closed', () => server.server.connections.size === 0);
    expect(server.mails).toEqual([]);
  });

  it('is not sent if it times out before the dot', async ({ expect }) => {
    await using server = await startMailServer({ onRcptTo() {} });
    expect(await send(server.port, { timeoutMs: 400 })).toMatchObject({ outcome: 'not-sent' });
  });

  it.for([
    ['', { outcome: 'possibly-sent', reason: 'BROKEN' }],
    ['451 4.3.0 cut of', { outcome: 'possibly-sent', reason: 'BROKEN' }],
    ['250-more to come\r\n', { outcome: 'possibly-sent', reason: 'BROKEN' }],
    ['2 whom it may concern\r\n', { answer: { outcome: 'UNKNOWN' } }],
    ['354 go on\r\n', { answer: { outcome: 'UNKNOWN' } }],
    ['5000 no\r\n', { answer: { outcome: 'UNKNOWN' } }],
    ['421 4.3.2 closing\r\n', { answer: { outcome: 'THROTTLED', vendorCode: '421 4.3.2' } }],
    ['250\r\n', { answer: { outcome: 'ACCEPTED', vendorCode: '250' } }],
    ['250-2.0.0 taken\r\n250 2.0.0 bye\r\n', { answer: { outcome: 'ACCEPTED' } }],
  ] as const)('judges %j and a close after the dot', async ([last, result], { expect }) => {
    const replies = [
      '250-hello\r\n250 AUTH PLAIN',
      '235 ok',
      '250 ok',
      '250 ok',
      '250 ok',
      '354 go',
    ];
    await using server = createServer((socket) => {
      socket.on('error', () => {}).write('220 hello\r\n');
      socket.on('data', (data) => {
        if (replies.length > 0) socket.write(`${replies.shift()}\r\n`);
        else if (String(data).endsWith('.\r\n')) socket.end(last);
      });
    });
    expect(await send(await listenOnLoopback(server))).toMatchObject(result);
  });
});
