import type { Preset } from './preset.ts';

const transid = '{{secret.appid}}{{timestamp}}{{requestNumber}}';
const iccid = '{{param.iccid}}';
const change = (operType: string) => ({ path: '/ec/change/sim-status', json: { iccid, operType } });
const status = {
  path: '/ec/query/sim-status',
  json: { iccid },
  reply: {
    state: 'result[0].cardStatus',
    states: { 1: null, 2: 'ACTIVE', 4: 'STOPPED', 6: null, 7: 'STOPPED', 8: null },
  },
} as const;

/** Its messages are among the first classification rules, so it needs no `categories`. */
export const oneLink: Preset = {
  name: 'CHINA_MOBILE_ONELINK',
  title: 'China Mobile OneLink',
  baseUrl: 'https://api.iot.10086.cn/v5',
  timeZone: 'Asia/Shanghai',
  secrets: [
    { name: 'appid', description: "The application's appid." },
    { name: 'password', description: "The application's password." },
  ],
  leastSwitchIntervalSeconds: 1800,
  definition: {
    timestamp: { format: 'COMPACT', utcOffset: '+08:00' },
    requestNumberDigits: 8,
    auth: {
      kind: 'TOKEN',
      in: 'BODY',
      name: 'token',
      rejected: "to_string(status) == '12021'",
      fetch: {
        path: '/ec/get/token',
        json: { appid: '{{secret.appid}}', password: '{{secret.password}}', transid },
        reply: { token: 'result[0].token', expiresInSeconds: 'result[0].ttl || `3600`' },
      },
    },
    common: { json: { transid } },
    reply: { success: "to_string(status) == '0'", code: 'status', message: 'message' },
    operations: {
      STOP_CARD: change('0'),
      START_CARD: {
        ...change('1'),
        // A first activation has an operation of its own for each state that it can start from.
        byState: {
          1: { json: { operType: '6' } },
          6: { json: { operType: '5' } },
          7: { json: { operType: '2' } },
        },
      },
      LOOK_UP_CARD: status,
      QUERY_STATUS: status,
      QUERY_USAGE: {
        path: '/ec/query/sim-data-usage',
        json: { iccid },
        reply: { usedBytes: 'to_number(result[0].dataAmount) * `1024`' },
      },
      QUERY_REAL_NAME: {
        path: '/ec/query/sim-real-name-status',
        json: { iccid },
        reply: {
          verified: "result[0].realNameStatus && to_string(result[0].realNameStatus) == '1'",
        },
      },
    },
  },
};
