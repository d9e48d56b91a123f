// Three carriers that share no part of a protocol. Each checks its requests by itself.
import { createHash, createHmac, randomUUID } from 'node:crypto';
import { TestCarrier } from './carrier.ts';
import type { Client, Untyped } from './client.ts';
import { answer, type Received, type Respond, startReceiver } from './receiver.ts';

export const PASSWORD = 'open "sesame" & 芝麻';
export const ICCID = '89860000000000000001';

export interface LocalCarrier {
  definition: Untyped;
  respond: Respond;
}

const isAbout = (ms: number) => Math.abs(Date.now() - ms) < 60_000;
const byName = (pairs: [string, unknown][]) => pairs.toSorted(([a], [b]) => (a < b ? -1 : 1));

/** Resources in the path, JSON, Basic, an ISO time in a header, and success by the HTTP status. */
export function restCarrier(): LocalCarrier {
  let status = 'live';
  const sim = '/sims/{{param.iccid}}';
  const change = (to: string) => ({
    method: 'PATCH',
    path: sim,
    json: { sim: { status: to, reason: '{{param.reason?}}' } },
    reply: { pending: '$status == `202`' },
  });
  return {
    definition: {
      timestamp: { format: 'ISO' },
      auth: { kind: 'BASIC', user: 'fleet', password: '{{secret.password}}' },
      common: { headers: { 'X-Sent-At': '{{timestamp}}', 'X-Request-Id': '{{uuid}}' } },
      reply: { success: '$status < `300`', code: 'error.id', message: 'error.detail' },
      operations: {
        STOP_CARD: change('paused'),
        START_CARD: change('live'),
        QUERY_STATUS: {
          method: 'GET',
          path: sim,
          reply: { state: 'sim.status', states: { live: 'ACTIVE', paused: 'STOPPED' } },
        },
        QUERY_USAGE: {
          method: 'GET',
          path: `${sim}/usage`,
          reply: { usedBytes: 'sum(days[].bytes)' },
        },
        QUERY_REAL_NAME: { method: 'GET', path: sim, reply: { verified: 'sim.owner != `null`' } },
      },
    },
    respond(response, received, count) {
      const { url, headers } = received;
      const reply = (code: number, body: object) => answer(code, body)(response, received, count);
      const basic = `Basic ${Buffer.from(`fleet:${PASSWORD}`).toString('base64')}`;
      if (headers.authorization !== basic || !isAbout(Date.parse(String(headers['x-sent-at'])))) {
        return reply(401, {
          error: { id: 'denied', detail: `no: ${headers.authorization?.slice(6)}` },
        });
      }
      if (!url.pathname.startsWith(`/api/sims/${ICCID}`)) {
        return reply(404, { error: { id: 'gone', detail: '该SIM卡信息不存在' } });
      }
      if (response.req.method === 'PATCH') {
        status = received.json.sim.status;
        return reply(202, {});
      }
      if (url.pathname.endsWith('/usage'))
        return reply(200, { days: [{ bytes: 2000 }, { bytes: 48 }] });
      return reply(200, { sim: { status, owner: { id: 1 } } });
    },
  };
}

/** One address, forms, an MD5 digest in the body, Beijing time, and numbers as codes. */
export function formCarrier(): LocalCarrier {
  let state = 2;
  const seen = new Set<string>();
  const action = (method: string, reply = {}) => ({
    path: '',
    form: { method, card: '{{param.iccid}}', remark: '{{param.reason?}}', blank: '' },
    reply,
  });
  return {
    definition: {
      timestamp: { format: 'DATE_TIME', utcOffset: '+08:00' },
      requestNumberDigits: 8,
      auth: {
        kind: 'DIGEST',
        algorithm: 'MD5',
        encoding: 'UPPER_HEX',
        text: '{{secret.password}}{{sorted}}{{secret.password}}',
        pairWith: '',
        joinWith: '',
        skipEmpty: true,
        in: 'BODY',
        name: 'sign',
      },
      common: { form: { time: '{{timestamp}}', Serial: 'T{{requestNumber}}' } },
      reply: { success: 'ret == `200`', code: 'ret', message: 'msg' },
      operations: {
        STOP_CARD: action('stop', { pending: "order.stage == 'queued'" }),
        START_CARD: action('start'),
        QUERY_STATUS: action('state', { state: 'state', states: { 2: 'ACTIVE', 4: 'STOPPED' } }),
        QUERY_USAGE: action('flow', { usedBytes: 'to_number(kb) * `1024`' }),
        QUERY_REAL_NAME: action('name', { verified: "realName == 'Y'" }),
      },
    },
    respond(response, received, count) {
      const reply = (body: object) => answer(200, body)(response, received, count);
      const { sign, ...form } = Object.fromEntries(new URLSearchParams(received.body));
      const text = byName(Object.entries(form).filter(([, value]) => value))
        .flat()
        .join('');
      const isGood =
        received.headers['content-type']?.startsWith('application/x-www-form-urlencoded') &&
        sign ===
          createHash('md5')
            .update(PASSWORD + text + PASSWORD)
            .digest('hex')
            .toUpperCase() &&
        isAbout(Date.parse(`${form.time!.replace(' ', 'T')}+08:00`)) &&
        /^T\d{8}$/.test(form.Serial!) &&
        !seen.has(form.Serial!);
      seen.add(form.Serial!);
      if (!isGood) return reply({ ret: 403, msg: '密码错误' });
      if (form.card !== ICCID) return reply({ ret: 404, msg: '该SIM卡信息不存在' });
      state = { stop: 4, start: 2 }[form.method!] ?? state;
      return reply({ ret: 200, state, kb: '2.0', realName: 'Y', order: { stage: 'queued' } });
    },
  };
}

/** Queries, a token that is fetched with an HMAC, milliseconds, and texts as codes. */
export function tokenCarrier(lifeSeconds = 3600) {
  let stopped = false;
  const get = (path: string, reply = {}) => ({
    method: 'GET',
    path,
    query: { iccid: '{{param.iccid}}', memo: '{{param.reason?}}' },
    reply,
  });
  const isSigned = ({ json, headers }: Received) => {
    const text = byName(Object.entries(json))
      .map((pair) => pair.join('='))
      .join('&');
    const signature = createHmac('sha256', PASSWORD)
      .update(`POST\n/token\n${text}`)
      .digest('base64');
    return headers['x-signature'] === signature && typeof json.at === 'number' && isAbout(json.at);
  };
  const carrier = {
    /** The only one that it takes. Assign another to let it expire. */
    token: 'none',
    /** What it has done. */
    switches: 0,
    definition: {
      timestamp: { format: 'MILLISECONDS' },
      auth: {
        kind: 'TOKEN',
        in: 'QUERY',
        name: 'access',
        rejected: "status == '12021'",
        fetch: {
          path: '/token',
          json: { nonce: '{{requestNumber}}', app: 'fleet', at: '{{timestamp}}' },
          auth: {
            kind: 'HMAC',
            algorithm: 'SHA256',
            encoding: 'BASE64',
            key: '{{secret.password}}',
            text: '{{method}}\n{{path}}\n{{sorted}}',
            in: 'HEADER',
            name: 'X-Signature',
          },
          reply: { token: 'result[0].token', expiresInSeconds: 'result[0].ttl' },
        },
      },
      common: { query: { transid: '{{requestNumber}}' } },
      reply: { success: "status == '0'", code: 'status', message: 'text' },
      operations: {
        STOP_CARD: get('/change/stop', { pending: 'result[0].later' }),
        START_CARD: get('/change/start'),
        QUERY_STATUS: get('/query', { state: "result[0].off && 'STOPPED' || 'ACTIVE'" }),
        QUERY_USAGE: get('/query', { usedBytes: 'result[0].used' }),
        QUERY_REAL_NAME: get('/query', { verified: 'result[0].named' }),
      },
    } as Untyped,
    respond: ((response, received, count) => {
      const reply = (status: string, text: string, result = {}) =>
        answer(200, { status, text, result: [result] })(response, received, count);
      const { pathname, searchParams } = received.url;
      if (pathname === '/api/token') {
        if (!isSigned(received)) return reply('12002', 'SIM卡已激活请勿重新操作');
        carrier.token = `tk${randomUUID().slice(0, 8)}`;
        return reply('0', '', { token: carrier.token, ttl: String(lifeSeconds) });
      }
      const access = searchParams.get('access');
      if (access !== carrier.token) return reply('12021', `${access} has run out`);
      if (searchParams.get('iccid') !== ICCID) return reply('12007', '该SIM卡信息不存在');
      if (pathname.startsWith('/api/change/')) {
        carrier.switches++;
        stopped = pathname.endsWith('stop');
      }
      return reply('0', '', { off: stopped, used: '2048', named: true, later: true });
    }) as Respond,
  };
  return carrier;
}

/** Starts a local carrier, and configures a carrier for it. */
export async function connect(
  admin: Client,
  local: LocalCarrier,
  password = PASSWORD,
  strategy = 'CONFIGURED',
) {
  const receiver = await startReceiver(local.respond);
  const carrier = await TestCarrier.create(admin, {
    baseUrl: `${receiver.url}/api`,
    protocol: {
      strategy,
      definition: local.definition,
      secrets: [{ name: 'password', value: password }],
    },
  });
  return Object.assign(carrier, {
    receiver,
    /** The last segment of each request's path. */
    sent: () => receiver.requests.map(({ url }) => url.pathname.split('/').at(-1)),
    [Symbol.asyncDispose]: receiver[Symbol.asyncDispose],
  });
}
