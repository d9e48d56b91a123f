import { randomUUID } from 'node:crypto';
import { isThisMonthStart, USED_BYTES, type Vendor } from './vendor.ts';

const secrets = { authKeyId: 'keyId-of-the-stand-in', authKey: 'secret-of-the-stand-in' };
// The statuses are the vendor's, and the codes are not.
const error = (status: number, message: string): [number, object] => [
  status,
  { code: `ERR0${status}`, message },
];
const QUARTER = { uploadByteSizeTotal: USED_BYTES / 4, downloadByteSizeTotal: USED_BYTES / 4 };

export const soracom: Vendor = {
  preset: 'SORACOM',
  path: '/v1',
  secrets,
  words: { active: 'active', stopped: 'inactive', neither: 'standby' },
  reply(account, method, request) {
    const { headers, url } = request;
    if (method === 'POST' && url.pathname === '/v1/auth') {
      const { authKeyId, authKey } = request.json;
      if (authKeyId !== secrets.authKeyId || authKey !== secrets.authKey)
        return error(401, 'Invalid credentials');
      const [apiKey, token] = [randomUUID(), randomUUID()];
      account.tokens.add(`${apiKey},${token}`);
      return [200, { apiKey, token, operatorId: 'OP0000000001' }];
    }
    if (!account.tokens.has([headers['x-soracom-api-key'], headers['x-soracom-token']].join())) {
      return error(401, 'The token has expired');
    }
    if (account.isThrottling) return error(429, 'Too many requests');
    const { iccid } = account;
    const route = `${method} ${url.pathname.replace(iccid, ':id')}`;
    if (route === 'GET /v1/stats/air/sims/:id') {
      const { from, to, period } = Object.fromEntries(url.searchParams);
      const isRange =
        isThisMonthStart(Number(from) * 1000) && Math.abs(Number(to) - Date.now() / 1000) < 60;
      if (!isRange || period !== 'month') return error(400, 'Bad period');
      return [
        200,
        [
          {
            unixtime: Number(from),
            dataTrafficStatsMap: { 's1.fast': QUARTER, 's1.slow': QUARTER },
          },
        ],
      ];
    }
    if (route === 'POST /v1/sims/:id/activate' || route === 'POST /v1/sims/:id/deactivate') {
      account.status = route.endsWith('/activate') ? 'active' : 'inactive';
      account.switchCount++;
    } else if (route !== 'GET /v1/sims/:id') return error(404, 'No such SIM found');
    const profiles = {
      [iccid]: { iccid, subscribers: { 295050000000001: { msisdn: '423650000001' } } },
    };
    return [200, { simId: iccid, status: account.status, profiles }];
  },
};
