import type { Preset } from './preset.ts';

const path = '/Sims/{{param.reference}}';
const change = (Status: string) => ({
  path,
  form: { Status },
  reply: { pending: `status != '${Status}'` },
});

export const twilio: Preset = {
  name: 'TWILIO_SUPER_SIM',
  title: 'Twilio Super SIM',
  baseUrl: 'https://supersim.twilio.com/v1',
  timeZone: 'UTC',
  secrets: [
    { name: 'accountSid', description: 'The Account SID, or the SID of an API key.' },
    { name: 'authToken', description: 'The Auth Token, or the secret of that API key.' },
  ],
  leastSwitchIntervalSeconds: null,
  definition: {
    auth: { kind: 'BASIC', user: '{{secret.accountSid}}', password: '{{secret.authToken}}' },
    reply: {
      success: '$status < `300`',
      code: 'code',
      message: 'message',
      categories: { CARD_NOT_FOUND: 'code == `20404`' },
    },
    operations: {
      LOOK_UP_CARD: {
        method: 'GET',
        path: '/Sims',
        query: { Iccid: '{{param.iccid}}' },
        reply: { reference: 'sims[0].sid' },
      },
      STOP_CARD: change('inactive'),
      START_CARD: change('active'),
      QUERY_STATUS: {
        method: 'GET',
        path,
        reply: {
          state: 'status',
          states: {
            active: 'ACTIVE',
            ready: 'ACTIVE',
            inactive: 'STOPPED',
            new: 'STOPPED',
            scheduled: 'CHANGING',
          },
        },
      },
      QUERY_USAGE: {
        method: 'GET',
        path: '/UsageRecords',
        query: {
          Sim: '{{param.reference}}',
          Granularity: 'all',
          StartTime: '{{periodStart|ISO_UTC}}',
        },
        reply: { usedBytes: 'sum(usage_records[].data_total)' },
      },
    },
  },
};
