import { afterAll, describe, expect, it } from 'vitest';
import { readConfig } from '../../server/index.ts';
import { Outbound } from '../../server/services/outbound/outbound.ts';
import { mutate, TestCarrier } from '../support/carrier.ts';
import { ALLOW_LOOPBACK } from '../support/client.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { toGbk } from '../support/gbk.ts';
import { startReceiver } from '../support/receiver.ts';

// In GBK, the second byte of 誠 is that of a backslash.
const TEXT = '{"message":"系统繁忙誠"}';

const xml = (encoding: string) => `<?xml version="1.0" encoding='${encoding}'?><a>${TEXT}</a>`;

describe('an outside reply', () => {
  const outbound = new Outbound(readConfig(ALLOW_LOOPBACK).outboundAllow);
  afterAll(() => outbound.close());

  async function receive(type: string | string[], bytes: Buffer) {
    await using receiver = await startReceiver((response) =>
      response.writeHead(200, { 'content-type': type }).end(bytes),
    );
    return await outbound.send({ url: receiver.url, timeoutMs: 20_000, maxReplyBytes: 1000 });
  }

  it.each([
    ['text/html;charset=GBK', toGbk(TEXT), TEXT],
    ['application/json; Charset="gb2312"', toGbk(TEXT), TEXT],
    [['text/html;charset=GBK', 'text/html;charset=GBK'], toGbk(TEXT), TEXT],
    ['text/plain; charset=gb18030', Buffer.from('95328236', 'hex'), '𠀀'],
    ['text/plain; charset=ISO-8859-1', Buffer.from('café', 'latin1'), 'café'],
    ['application/json; charset=utf8', Buffer.from(`\ufeff${TEXT}`), TEXT],
    ["application/json; charset='gbk'", toGbk(TEXT), TEXT],
    ['application/json; charset=utf8mb4', Buffer.from(TEXT), TEXT],
    ['text/xml; charset=none', toGbk(xml('GBK')), xml('GBK')],
    ['text/xml', Buffer.from(xml('utf8mb4')), xml('utf8mb4')],
    ['application/json', Buffer.from(TEXT), TEXT],
    ['text/plain', Buffer.from(`\ufeff${TEXT}`, 'utf16le'), TEXT],
    ['text/xml', toGbk(xml('GBK')), xml('GBK')],
    ['text/xml', Buffer.from(xml('utf-16')), xml('utf-16')],
    ['text/xml; charset=utf-8', Buffer.from(xml('GBK')), xml('GBK')],
  ])('is decoded as it declares, and keeps its bytes: %s', async (type, bytes, body) => {
    expect(await receive(type, bytes)).toMatchObject({ body, bytes });
  });
});

describe("a carrier's refusal", () => {
  const on = deploy(anyDatabase());

  it("is read in its definition's replyCharset, whatever it declares", async () => {
    await using receiver = await startReceiver((response) =>
      response
        .writeHead(200, { 'content-type': 'application/json;charset=ISO-8859-1' })
        .end('{"code":"9","message":"系统繁忙"}'),
    );
    const protocolWith = (replyCharset: string) => ({
      definition: {
        replyCharset,
        reply: { success: "code == '0'", code: 'code', message: 'message' },
        operations: { STOP_CARD: { path: '/STOP_CARD' } },
      },
    });
    const protocol = protocolWith('UTF-8');
    const carrier = await TestCarrier.create(on.a, { baseUrl: receiver.url, protocol });
    expect(await carrier.call({ operation: 'STOP_CARD' })).toMatchObject({
      message: expect.stringContaining('系统繁忙'),
    });
    expect(
      await mutate(on.a, 'carrierUpdate', { id: carrier.id, protocol: protocolWith('utf8mb4') }),
    ).toMatchObject({ message: expect.stringContaining('must be a charset') });
  });

  it('in GBK is shown and classified by its words', async () => {
    await using receiver = await startReceiver((response) =>
      response
        .writeHead(200, { 'content-type': 'application/json;charset=GBK' })
        .end(toGbk('{"code":"9","message":"密码错误"}')),
    );
    const carrier = await TestCarrier.create(on.a, { baseUrl: receiver.url });
    expect(await carrier.call()).toMatchObject({
      category: 'ACCOUNT_CONFIGURATION',
      message: expect.stringContaining('密码错误'),
    });
  });
});
