import { setting, z } from '../../server/index.ts';

const DAY_SECONDS = 86_400;

export const settings = {
  enabled: setting.boolean({
    key: 'inventory.stock.enabled',
    default: true,
    description: 'When false, operations and new holds succeed without changing stock, for good.',
  }),
  graceSeconds: setting.seconds({
    key: 'inventory.compensation.grace_seconds',
    default: 1,
    max: DAY_SECONDS,
    description: 'How long a hold is RELEASE_PENDING before the compensation job finishes it.',
  }),
  intervalSeconds: setting.seconds({
    key: 'inventory.compensation.interval_seconds',
    default: 1,
    max: DAY_SECONDS,
    description: 'How often the compensation job looks for holds to finish.',
  }),
  tokenHeader: {
    ...setting.text({
      key: 'inventory.routes.token_header',
      default: '',
      description:
        'A header, such as X-Internal-Token, in which callers of the REST routes may send their token.',
    }),
    rule: z.string().regex(/^[\w-]{0,100}$/, 'must be the name of a header, or empty'),
  },
  maxQueued: setting.integer({
    key: 'inventory.queue.max_operations',
    default: 20_000,
    min: 1,
    max: 100_000,
    description:
      'Operations, and nights of holds, that may wait for a commit on one instance. ' +
      'More are refused as OVERLOADED.',
  }),
};

export type InventorySettings = typeof settings;
