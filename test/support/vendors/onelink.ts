import { randomUUID } from 'node:crypto';
import { USED_BYTES, type Vendor } from './vendor.ts';

const secrets = { appid: '200100123400000000', password: 'one link & 芝麻' };
/** By `operType`: the status that a card must have, and the one that it gets. */
const CHANGES: Record<string, [string, string]> = {
  0: ['2', '4'],
  1: ['4', '2'],
  2: ['7', '2'],
  5: ['6', '2'],
  6: ['1', '2'],
};

const done = (result: object): [number, object] => [
  200,
  { status: '0', message: '正确', result: [result] },
];
// Of the codes, only 12021 is the vendor's.
const refused = (message: string, status = '99999'): [number, object] => [
  200,
  { status, message, result: [] },
];

export const oneLink: Vendor = {
  preset: 'CHINA_MOBILE_ONELINK',
  path: '/v5',
  secrets,
  words: { active: '2', stopped: '4', neither: '1' },
  reply(account, method, request) {
    const given = method === 'POST' ? request.json : Object.fromEntries(request.url.searchParams);
    const path = request.url.pathname;
    if (!new RegExp(`^${secrets.appid}20\\d{20}$`).test(given.transid))
      return refused('请求参数个数不正确');
    if (path === '/v5/ec/get/token') {
      if (given.appid !== secrets.appid || given.password !== secrets.password)
        return refused('密码错误');
      const token = randomUUID();
      account.tokens.add(token);
      return done({ token, ttl: 3600 });
    }
    if (!account.tokens.has(given.token)) return refused('TOKEN不存在或已过期', '12021');
    if (account.isThrottling) return refused('已超出API最大流控限制');
    if (given.iccid !== account.iccid) return refused('ICCID号不是所查询的集团下的用户');
    if (path === '/v5/ec/query/sim-status') return done({ cardStatus: account.status });
    if (path === '/v5/ec/query/sim-data-usage')
      return done({ dataAmount: (USED_BYTES / 1024).toFixed(2) });
    if (path === '/v5/ec/query/sim-real-name-status') return done({ realNameStatus: '1' });
    if (path !== '/v5/ec/change/sim-status') return [404, ''];
    const [from, to] = CHANGES[given.operType] ?? [];
    if (from !== account.status) return refused('当前状态不允许此变更');
    account.status = to!;
    account.switchCount++;
    return done({ iccid: account.iccid });
  },
};
