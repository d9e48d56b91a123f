import type { Preset } from './preset.ts';

const path = '/devices/{{param.iccid}}';

export const jasper: Preset = {
  name: 'CISCO_JASPER',
  title: 'Cisco Jasper',
  baseUrl: null,
  timeZone: 'UTC',
  secrets: [
    { name: 'username', description: 'The name of a user who may call the API.' },
    { name: 'apiKey', description: "That user's API key." },
  ],
  leastSwitchIntervalSeconds: null,
  definition: {
    auth: { kind: 'BASIC', user: '{{secret.username}}', password: '{{secret.apiKey}}' },
    common: { headers: { Accept: 'application/json' } },
    reply: {
      success: '$status < `300` && iccid != `null`',
      code: 'errorCode',
      message: 'errorMessage',
      categories: {
        ACCOUNT_CONFIGURATION:
          "contains(['10000001', '10000024', '10000030'], to_string(errorCode))",
        UPSTREAM_THROTTLED: "to_string(errorCode) == '40000029'",
        CARD_NOT_FOUND: "to_string(errorCode) == '20000001'",
        BAD_REQUEST: "contains(['10000023', '10000028'], to_string(errorCode))",
      },
    },
    operations: {
      STOP_CARD: { method: 'PUT', path, json: { status: 'DEACTIVATED' } },
      START_CARD: { method: 'PUT', path, json: { status: 'ACTIVATED' } },
      QUERY_STATUS: {
        method: 'GET',
        path,
        reply: {
          state: 'status',
          states: {
            ACTIVATED: 'ACTIVE',
            DEACTIVATED: 'STOPPED',
            INVENTORY: 'STOPPED',
            RETIRED: 'STOPPED',
            ACTIVATION_READY: null,
            TEST_READY: null,
            REPLACED: null,
          },
        },
      },
      QUERY_USAGE: {
        method: 'GET',
        path: `${path}/ctdUsages`,
        reply: { usedBytes: 'ctdDataUsage' },
      },
    },
  },
};
