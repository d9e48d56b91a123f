import { hasBasic, USED_BYTES, type Vendor } from './vendor.ts';

const secrets = { username: 'fleet-api', apiKey: '5d1c2b7e-jasper-key' };
const error = (errorCode: string, errorMessage: string) => ({ errorCode, errorMessage });

export const jasper: Vendor = {
  preset: 'CISCO_JASPER',
  path: '/rws/api/v1',
  secrets,
  words: { active: 'ACTIVATED', stopped: 'DEACTIVATED', neither: 'REPLACED' },
  reply(account, method, request) {
    if (!hasBasic(request, secrets)) return [401, error('10000001', 'Invalid credentials')];
    if (account.isThrottling) return [429, error('40000029', 'Rate Limit Exceeded')];
    const [, iccid, usage] =
      /^\/rws\/api\/v1\/devices\/(\w+)(\/ctdUsages)?$/.exec(request.url.pathname) ?? [];
    if (iccid !== account.iccid)
      return [404, error('20000001', 'Resource not found - Invalid ICCID')];
    const device = { iccid, status: account.status, msisdn: '882350001' };
    if (method === 'GET') return [200, usage ? { ...device, ctdDataUsage: USED_BYTES } : device];
    if (method !== 'PUT' || !['ACTIVATED', 'DEACTIVATED'].includes(request.json.status)) {
      return [400, error('10000028', 'Invalid request')];
    }
    account.status = request.json.status;
    account.switchCount++;
    return [200, { iccid }];
  },
};
