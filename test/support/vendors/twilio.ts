import { hasBasic, isThisMonthStart, USED_BYTES, type Vendor } from './vendor.ts';

const secrets = { accountSid: 'AC-of-the-stand-in', authToken: 'token-of-the-stand-in' };
const error = (status: number, code: number, message: string): [number, object] => [
  status,
  { code, message, status },
];

export const sidOf = (iccid: string) => `HS${iccid.padStart(32, 'a')}`;

export const twilio: Vendor = {
  preset: 'TWILIO_SUPER_SIM',
  path: '/v1',
  secrets,
  words: { active: 'active', stopped: 'inactive', neither: 'scheduled' },
  reply(account, method, request) {
    if (!hasBasic(request, secrets)) return error(401, 20003, 'Authenticate');
    if (account.isThrottling) return error(429, 20429, 'Too Many Requests');
    const { pathname, searchParams: query } = request.url;
    const { iccid } = account;
    const sid = sidOf(iccid);
    const sim = () => ({ sid, iccid, status: account.status });
    if (method === 'GET' && pathname === '/v1/Sims') {
      return [
        200,
        { sims: [iccid, null].includes(query.get('Iccid')) ? [sim()] : [], meta: { key: 'sims' } },
      ];
    }
    if (pathname === '/v1/UsageRecords' && query.get('Sim') === sid) {
      // Without a start it gives a whole month back from now.
      const data_total =
        USED_BYTES * (isThisMonthStart(Date.parse(query.get('StartTime')!)) ? 1 : 2);
      return [200, { usage_records: [{ sim_sid: sid, data_total }] }];
    }
    if (pathname !== `/v1/Sims/${sid}`)
      return error(404, 20404, `The requested resource ${pathname} was not found`);
    if (method === 'GET') return [200, sim()];
    const wanted = new URLSearchParams(request.body).get('Status')!;
    if (!['ready', 'active', 'inactive'].includes(wanted))
      return error(400, 20001, 'Invalid parameter');
    account.status = 'scheduled';
    account.switchCount++;
    account.finish = () => {
      account.status = wanted;
    };
    return [200, sim()];
  },
};
