// What ten real platforms ask of a switch. The shapes are second-hand: these tests show that a
// definition can make them, and not that a live account accepts them.
import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { configured } from './strategy.ts';

const ICCID = '89860000000000000001';
const md5 = (text: string) => createHash('md5').update(text).digest('hex');
const basic = { kind: 'BASIC', user: 'fleet', password: '{{secret.key}}' };
const BASIC = { authorization: `Basic ${btoa('fleet:abc')}` };

function signIn(auth: object, reply = {}) {
  const fetch = { path: '/auth', json: { key: '{{secret.key}}' }, reply: { token: 't', ...reply } };
  return { kind: 'TOKEN', in: 'HEADER', fetch, ...auth };
}
const bearer = signIn({ name: 'Authorization', value: 'Bearer {{token}}' });

function switchOf(definition: object, START_CARD: object, parameters = {}) {
  const reply = { success: 'ok', code: 'code' };
  return configured.open({ reply, operations: { START_CARD }, ...definition }, ['key']).request({
    baseUrl: '',
    operation: 'START_CARD',
    parameters: { iccid: ICCID, ...parameters },
    secrets: new Map([['key', 'abc']]),
    token: 'T',
    tokenValues: { apiKey: 'K' },
    now: new Date('2031-05-01T08:30:00.250Z'),
    requestNumber: '1234567890123456',
    isPreview: false,
  });
}

describe('a definition makes the switch request of', () => {
  it.each([
    ['1', '5'],
    ['4', '1'],
    [undefined, '1'],
  ])('China Mobile OneLink, for a card in state %s', (carrierState, operType) => {
    const definition = {
      timestamp: { format: 'COMPACT', utcOffset: '+08:00' },
      requestNumberDigits: 8,
      auth: signIn({ in: 'QUERY', name: 'token' }),
      common: { query: { transid: 'app{{timestamp}}{{requestNumber}}' } },
    };
    const start = {
      method: 'GET',
      path: '/ec/change/sim-status',
      query: { iccid: '{{param.iccid}}', operType: '1' },
      byState: { 1: { query: { operType: '5' } } },
    };
    expect(switchOf(definition, start, { carrierState })).toMatchObject({
      method: 'GET',
      url: `/ec/change/sim-status?transid=app2031050116300090123456&iccid=${ICCID}&operType=${operType}&token=T`,
    });
  });

  it('Cisco Jasper', () => {
    const start = {
      method: 'PUT',
      path: '/devices/{{param.iccid}}',
      json: { status: 'ACTIVATED' },
    };
    expect(switchOf({ auth: basic }, start)).toMatchObject({
      method: 'PUT',
      url: `/devices/${ICCID}`,
      headers: BASIC,
      body: '{"status":"ACTIVATED"}',
    });
  });

  it("China Unicom's gateway, with milliseconds in its times", () => {
    const id = '{{timestamp|yyyyMMddHHmmssSSS}}{{requestNumber}}';
    const text = `app_idfleettimestamp{{timestamp}}trans_id${id}{{secret.key}}`;
    const definition = {
      timestamp: { format: 'yyyy-MM-dd HH:mm:ss SSS', utcOffset: '+08:00' },
      requestNumberDigits: 6,
      auth: { kind: 'DIGEST', algorithm: 'MD5', in: 'BODY', name: 'token', text },
      common: { json: { app_id: 'fleet', timestamp: '{{timestamp}}', trans_id: id } },
    };
    const start = { path: '/wsEditTerminal', json: { data: { iccid: '{{param.iccid}}' } } };
    expect(JSON.parse(switchOf(definition, start).body!)).toEqual({
      app_id: 'fleet',
      timestamp: '2031-05-01 16:30:00 250',
      trans_id: '20310501163000250123456',
      data: { iccid: ICCID },
      token: md5('app_idfleettimestamp2031-05-01 16:30:00 250trans_id20310501163000250123456abc'),
    });
  });

  it.each([
    ['China Telecom', { form: { access_number: '{{param.phoneNumber}}' } }, 'access_number=1064'],
    ['CTWing', { json: { accessNumber: '{{param.phoneNumber}}' } }, '{"accessNumber":"1064"}'],
  ])('%s, signed over the raw body', (_, fields, body) => {
    const text = '{{sortedQuery}}{{body}}{{secret.key}}{{timestamp}}';
    const definition = {
      timestamp: { format: 'COMPACT', utcOffset: '+08:00' },
      auth: { kind: 'DIGEST', algorithm: 'MD5', in: 'HEADER', name: 'Sign', text },
      common: { headers: { Timestamp: '{{timestamp}}' } },
    };
    const start = { path: '/disabledNumber', query: { b: '2', a: '1' }, ...fields };
    expect(switchOf(definition, start, { phoneNumber: '1064' })).toMatchObject({
      headers: { timestamp: '20310501163000', sign: md5(`a=1&b=2${body}abc20310501163000`) },
      body,
    });
  });

  it('Twilio Super SIM, by its SID', () => {
    const start = { path: '/Sims/{{param.reference}}', form: { Status: 'active' } };
    expect(switchOf({ auth: basic }, start, { reference: 'HS01' })).toMatchObject({
      url: '/Sims/HS01',
      headers: BASIC,
      body: 'Status=active',
    });
  });

  it('Hologram, by a numeric id that loses no digit', () => {
    const json = { state: 'live', deviceids: ['{{param.reference:number}}'] };
    const of = (reference: string) =>
      switchOf({ auth: basic }, { path: '/devices/state', json }, { reference });
    expect(of('4711').body).toBe('{"state":"live","deviceids":[4711]}');
    for (const bad of ['007', 'HS01', ICCID]) expect(() => of(bad)).toThrow('a whole number');
  });

  it('emnify', () => {
    const start = {
      method: 'PATCH',
      path: '/sim/{{param.reference}}',
      json: { status: { id: 1 } },
    };
    expect(switchOf({ auth: bearer }, start, { reference: '788' })).toMatchObject({
      method: 'PATCH',
      url: '/sim/788',
      headers: { authorization: 'Bearer T' },
      body: '{"status":{"id":1}}',
    });
  });

  it('1NCE', () => {
    const json = { iccid: '{{param.iccid}}', status: 'Enabled' };
    const start = { method: 'PUT', path: '/sims/{{param.iccid}}', json };
    expect(switchOf({ auth: bearer }, start)).toMatchObject({
      url: `/sims/${ICCID}`,
      headers: { authorization: 'Bearer T' },
      body: `{"iccid":"${ICCID}","status":"Enabled"}`,
    });
  });

  it('Soracom, with two values of its sign-in', () => {
    const definition = {
      auth: signIn({ name: 'X-Soracom-Token' }, { values: { apiKey: 'apiKey' } }),
      common: { headers: { 'X-Soracom-API-Key': '{{token.apiKey}}' } },
    };
    expect(switchOf(definition, { path: '/sims/{{param.iccid}}/activate' })).toEqual({
      method: 'POST',
      url: `/sims/${ICCID}/activate`,
      headers: { 'x-soracom-api-key': 'K', 'x-soracom-token': 'T' },
      secrets: [],
    });
  });
});
