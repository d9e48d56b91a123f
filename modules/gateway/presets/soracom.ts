import type { Preset } from './preset.ts';

const path = '/sims/{{param.reference}}';

export const soracom: Preset = {
  name: 'SORACOM',
  title: 'Soracom',
  baseUrl: 'https://g.api.soracom.io/v1',
  timeZone: 'UTC',
  secrets: [
    { name: 'authKeyId', description: 'The AuthKey ID.' },
    { name: 'authKey', description: 'The AuthKey Secret.' },
  ],
  leastSwitchIntervalSeconds: null,
  definition: {
    auth: {
      kind: 'TOKEN',
      in: 'HEADER',
      name: 'X-Soracom-Token',
      rejected: '$status == `401`',
      fetch: {
        path: '/auth',
        json: {
          authKeyId: '{{secret.authKeyId}}',
          authKey: '{{secret.authKey}}',
          tokenTimeoutSeconds: 86_400,
        },
        reply: { token: 'token', values: { apiKey: 'apiKey' }, expiresInSeconds: '`86400`' },
      },
    },
    common: { headers: { 'X-Soracom-API-Key': '{{token.apiKey}}' } },
    reply: {
      success: '$status < `300`',
      code: 'code',
      message: 'message',
      categories: { CARD_NOT_FOUND: '$status == `404`' },
    },
    operations: {
      LOOK_UP_CARD: {
        method: 'GET',
        path: '/sims/{{param.iccid}}',
        reply: { reference: 'simId', phoneNumber: 'profiles.*.subscribers | [0].*.msisdn | [0]' },
      },
      STOP_CARD: { path: `${path}/deactivate`, reply: { pending: "status != 'inactive'" } },
      START_CARD: { path: `${path}/activate`, reply: { pending: "status != 'active'" } },
      QUERY_STATUS: {
        method: 'GET',
        path,
        reply: {
          state: 'status',
          states: {
            active: 'ACTIVE',
            inactive: 'STOPPED',
            suspended: 'STOPPED',
            terminated: 'STOPPED',
            testing: null,
            // These become active by themselves when the device connects.
            ready: null,
            standby: null,
          },
        },
      },
      QUERY_USAGE: {
        method: 'GET',
        path: '/stats/air/sims/{{param.reference}}',
        query: { from: '{{periodStart}}', to: '{{timestamp}}', period: 'month' },
        reply: {
          usedBytes:
            'sum([].dataTrafficStatsMap.*[].[uploadByteSizeTotal, downloadByteSizeTotal][])',
        },
      },
    },
  },
};
