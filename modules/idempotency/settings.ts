import { type ModuleContext, type SettingValues, setting } from '../../server/index.ts';

export const DAY_SECONDS = 86_400;

export const settings = {
  leaseSeconds: setting.seconds({
    key: 'idempotency.claim.lease_seconds',
    default: 30,
    max: 3600,
    description: 'How long a claim outlives a worker that died. A live one renews it.',
  }),
  maxRunSeconds: setting.seconds({
    key: 'idempotency.claim.max_run_seconds',
    default: 3600,
    max: DAY_SECONDS,
    description: 'After how long a lease is no longer renewed, so that work which hangs loses it.',
  }),
  headerExpirySeconds: setting.seconds({
    key: 'idempotency.header.expiry_seconds',
    default: DAY_SECONDS,
    max: 90 * DAY_SECONDS,
    description: 'How long an Idempotency-Key, with its stored response, is kept.',
  }),
  tokenExpirySeconds: setting.seconds({
    key: 'idempotency.token.expiry_seconds',
    default: 600,
    max: DAY_SECONDS,
    description: 'How long a token can be used, unless it is issued for another time.',
  }),
};

export type Settings = SettingValues<typeof settings>;
export type Context = ModuleContext<typeof settings>;
