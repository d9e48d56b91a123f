import { type ModuleContext, type SettingValues, setting } from '../../server/index.ts';

const HOUR_SECONDS = 3600;
const DAY_SECONDS = 86_400;

export const settings = {
  maxEndpoints: setting.integer({
    key: 'webhooks.endpoints.max_count',
    default: 50,
    min: 1,
    max: 500,
    description: 'How many endpoints there may be.',
  }),
  keepSeconds: setting.seconds({
    key: 'webhooks.events.keep_seconds',
    default: 7 * DAY_SECONDS,
    max: 365 * DAY_SECONDS,
    description:
      'The age up to which events are kept for an endpoint that has not taken them. Half of it raises an alert.',
  }),
  timeoutSeconds: setting.seconds({
    key: 'webhooks.delivery.timeout_seconds',
    default: 15,
    max: 120,
    description: "How long a request may take, with its reply's body.",
  }),
  maxBackoffSeconds: setting.seconds({
    key: 'webhooks.delivery.max_backoff_seconds',
    default: 60,
    max: HOUR_SECONDS,
    description:
      "The wait between tries doubles from a second up to this. A receiver's Retry-After may lengthen the first wait to 3 s, and later ones to an hour.",
  }),
  maxBatchBytes: setting.integer({
    key: 'webhooks.delivery.max_batch_bytes',
    default: 100_000,
    min: 1000,
    max: 5_000_000,
    description: "The most bytes in a batch's body. An event that is larger is sent alone.",
  }),
  failingSeconds: setting.seconds({
    key: 'webhooks.alerts.failing_seconds',
    default: 60,
    max: DAY_SECONDS,
    description: 'How long an endpoint must have kept failing to raise an alert.',
  }),
};

export type Settings = SettingValues<typeof settings>;
export type Context = ModuleContext<typeof settings>;
