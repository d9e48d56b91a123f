import { describe, expect, it } from 'vitest';
import { configured } from './strategy.ts';

const reply = { success: 'ok', code: 'code' };
const open = (operations: object, more = {}) =>
  configured.open({ reply, operations, ...more }, ['key']);
const answer = (body: string, status = 200) =>
  ({ outcome: 'answered', status, headers: {}, body, bytes: Buffer.from(body) }) as const;
const tokenAuth = (own = {}) => ({
  kind: 'TOKEN',
  in: 'QUERY',
  name: 't',
  fetch: { path: '', form: { k: '{{secret.key}}' }, reply: { token: 'token', ...own } },
});

describe('the billing period', () => {
  it.each([
    ['Asia/Shanghai', 1, '2031-04-30T16:00Z', '2031-05-01T00:00:00+08:00', '2031-05-31T16:00:00Z'],
    ['Asia/Shanghai', 27, '2031-01-26T15:59Z', '2030-12-27T00:00:00+08:00', '2031-01-26T16:00:00Z'],
    ['Europe/Lisbon', 1, '2031-03-31T12:00Z', '2031-03-01T00:00:00Z', '2031-03-31T23:00:00Z'],
    [
      'America/St_Johns',
      1,
      '2032-01-01T01:00Z',
      '2031-12-01T00:00:00-03:30',
      '2032-01-01T03:30:00Z',
    ],
  ])('in %s from day %i, at %s', (timeZone, billingDay, now, start, next) => {
    const json = [
      '{{periodStart|ISO}}',
      '{{ nextPeriodStart|ISO_UTC }}',
      '{{periodEnd|MILLISECONDS:text}}',
      '{{periodStart}}',
      'from {{periodStart|yyyy-MM-dd HH:mm}}',
    ];
    const { body } = open({ X: { path: '', json } }).request({
      baseUrl: '',
      operation: 'X',
      parameters: {},
      secrets: new Map(),
      token: '',
      timeZone,
      billingDay,
      now: new Date(now),
      requestNumber: '1',
      isPreview: false,
    });
    expect(JSON.parse(body!)).toEqual([
      start,
      next,
      String(Date.parse(next) - 1),
      Date.parse(start) / 1000,
      `from ${start.slice(0, 10)} 00:00`,
    ]);
  });
});

describe('an XML reply', () => {
  const rules = { format: 'XML', success: '$status == `200`', data: '@' };
  const read = (body: string) => open({ X: { path: '', reply: rules } }).read(answer(body), 'X');

  it('keeps ids as texts, and decodes each reference once', () => {
    const body = `\n<?xml version="1.0"?><s:r xmlns:s="urn:a"><id>089860000000000000001</id>
      <sim n="07">&amp;lt;&#x505C;&#26426;&nbsp;</sim><sim><![CDATA[&amp;]]></sim></s:r>`;
    expect(read(body).data).toEqual({
      r: { id: '089860000000000000001', sim: [{ '@n': '07', '#text': '&lt;停机&nbsp;' }, '&amp;'] },
    });
  });

  it.each([
    '<!DOCTYPE r [<!ENTITY a "b">]><r>&a;</r>',
    '<html><body>Sign in</body></html>',
    '<r><code>0</code>',
    'OK',
  ])('is outside the protocol as %s', (body) => {
    expect(() => read(body)).toThrow('The reply is not plain XML.');
  });

  it("may be a gateway's JSON", () => {
    expect(read('{"a":1}').data).toEqual({ a: 1 });
  });
});

it.each([
  ['on', { state: 'ACTIVE' }, 0],
  ['new', { state: null, atRest: true }, 0],
  ['busy', { state: null }, 0],
  ['unheard of', { state: null }, 1],
])('reads the state %s, and keeps the word', (word, facts, notes) => {
  const rules = { state: 's', states: { on: 'ACTIVE', new: null, busy: 'CHANGING' } };
  const read = open({ X: { path: '', reply: rules } }).read(
    answer(`{"ok":true,"s":"${word}"}`),
    'X',
  );
  expect(read.data).toEqual({ ...facts, carrierState: word });
  expect(read.notes).toHaveLength(notes);
});

it.each([
  ['STOP_CARD', {}, true],
  ['STOP_CARD', { reference: '1' }, false],
  ['START_CARD', {}, true],
  ['START_CARD', { carrierState: 'on' }, false],
  ['START_CARD', { carrierState: 'new' }, true],
  ['BY_PHONE', {}, false],
  ['LOOK_UP_CARD', {}, false],
  ['UNKNOWN', {}, false],
])('says whether %s with %j needs a look-up', (operation, parameters, expected) => {
  const protocol = open({
    LOOK_UP_CARD: { path: '/{{param.iccid}}', reply: { reference: 'id', state: 's' } },
    STOP_CARD: { path: '/{{param.reference}}' },
    START_CARD: { path: '', byState: { new: { path: '/{{param.reference}}' } } },
    BY_PHONE: { path: '/{{param.phoneNumber}}', query: { id: '{{param.reference?}}' } },
  });
  expect(protocol.needsLookUp!(operation, parameters)).toBe(expected);
});

describe('a sign-in', () => {
  const read = (body: string, own = {}) =>
    open({ X: { path: '' } }, { auth: tokenAuth(own) }).token!.read(answer(body));

  it("succeeds by its token, whatever the calls' test says", () => {
    expect(read('{"token":"a"}')).toMatchObject({ succeeded: true, data: { token: 'a' } });
    expect(read('{"ok":true,"code":7}')).toMatchObject({ succeeded: false, code: '7' });
    expect(() => read('{}')).toThrow('token gave no text.');
  });

  it('fails by a test of its own, or for want of a value', () => {
    expect(read('{"token":"a","ok":false,"code":7}', { success: 'ok' }).succeeded).toBe(false);
    expect(() => read('{"token":"a"}', { values: { k: 'k' } })).toThrow('values.k gave no text.');
  });
});

const digest = { kind: 'DIGEST', algorithm: 'MD5', in: 'BODY', name: 's' };
it.each([
  ['has the format YYYY', { path: '/{{periodStart|YYYY}}' }, {}],
  ['which is not a time', { path: '/{{uuid|ISO}}' }, {}],
  ['has {{token.other}}', { path: '/{{token.other}}' }, { auth: tokenAuth() }],
  ['has {{token}}', { path: '/{{token}}' }, {}],
  ['byState.1: must have no body', { method: 'GET', path: '', byState: { 1: { json: {} } } }, {}],
  [
    'signed as it is sent',
    { path: '', json: {} },
    { auth: { ...digest, text: '{{body}}{{secret.key}}' } },
  ],
  [
    'signature.text: must name a secret',
    { path: '', json: {} },
    { auth: { ...tokenAuth(), signature: digest } },
  ],
])('refuses a definition, saying "%s"', (message, X, more) => {
  expect(() => open({ X }, more)).toThrow(message);
});
