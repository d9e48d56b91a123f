import type { ChannelKind, ChannelsQuery } from './generated/graphql.ts';

export type Channel = ChannelsQuery['page']['nodes'][number];

export const BLANK = {
  name: '',
  kind: 'WEBHOOK' as ChannelKind,
  url: '',
  secret: '',
  removesSecret: false,
  configId: '',
  username: '',
  from: '',
  recipients: [] as string[],
  userIds: [] as string[],
  phoneNumbers: [] as string[],
  everyone: false,
  secretOverlapSeconds: '86400',
  tenantIds: [] as string[],
  dropsDuplicates: false,
  // The choice is asked the other way round where the default is, so both begin unticked.
  sendsSummaries: false,
  sendsSingly: false,
  enabled: true,
};
export type Values = typeof BLANK;
