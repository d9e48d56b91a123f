import { describe, expect, it } from 'vitest';
import { configured } from './strategy.ts';

function requestOf(definition: object, operation: object) {
  const reply = { success: 'ok', code: 'code' };
  const operations = { X: { path: '', ...operation } };
  return configured.open({ reply, operations, ...definition }, ['key']).request({
    baseUrl: 'https://carrier.test',
    operation: 'X',
    parameters: {},
    secrets: new Map([['key', 'abc']]),
    token: '',
    now: new Date('2031-05-01T08:30:00.250Z'),
    requestNumber: '1234567890123456',
    isPreview: false,
  });
}

describe('a configured request', () => {
  // The well-known digests of "abc".
  it.each([
    ['MD5', '900150983cd24fb0'],
    ['SHA1', 'a9993e364706816a'],
    ['SHA256', 'ba7816bf8f01cfea'],
    ['SHA512', 'ddaf35a193617aba'],
    ['SM3', '66c7f0f462eeedd9'],
  ])('is signed with %s', (algorithm, start) => {
    const auth = { kind: 'DIGEST', algorithm, text: '{{secret.key}}', in: 'QUERY', name: 's' };
    expect(requestOf({ auth }, {}).url).toContain(`?s=${start}`);
  });

  it('signs the query and the body together, unencoded, with capitals first', () => {
    const auth = { kind: 'HMAC', algorithm: 'SHA1', key: '{{secret.key}}', in: 'BODY', name: 's' };
    const operation = { query: { b: '1 &', Z: '' }, json: { c: { d: [1] }, a: true } };
    const { signedText, body } = requestOf({ auth }, operation);
    expect(signedText).toBe('Z=&a=true&b=1 &&c={"d":[1]}');
    expect(body).toMatch(/^\{"c":\{"d":\[1\]\},"a":true,"s":"[\da-f]{40}"\}$/);
  });

  it.each([
    ['SECONDS', '+08:00', 1935390600],
    ['MILLISECONDS', undefined, 1935390600250],
    ['ISO', undefined, '2031-05-01T08:30:00Z'],
    ['ISO', '-09:30', '2031-04-30T23:00:00-09:30'],
    ['COMPACT', '+08:00', '20310501163000'],
    ['DATE_TIME', '+08:00', '2031-05-01 16:30:00'],
  ])('writes the time as %s at %s', (format, utcOffset, expected) => {
    const json = ['{{timestamp}}', '{{timestamp:text}}'];
    const { body } = requestOf({ timestamp: { format, utcOffset } }, { json });
    expect(JSON.parse(body!)).toEqual([expected, String(expected)]);
  });
});
