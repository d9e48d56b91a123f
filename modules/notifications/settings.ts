import {
  isTimeZone,
  type ModuleContext,
  type ModuleVariable,
  type SettingValues,
  setting,
  type Transaction,
} from '../../server/index.ts';
import { Channel } from './entities.ts';

const HOUR_SECONDS = 3600;
const DAY_SECONDS = 86_400;

export const variables: Record<string, ModuleVariable> = {
  BALLAST_FAILURE_NOTIFICATION_FILE: {
    meaning: 'the path of the [relay file](notification-channels.md#the-relay-file)',
    default: './.env.failure-notification',
    isPath: true,
  },
};

async function checkChannel(name: string, { em }: Transaction): Promise<string | undefined> {
  const channel = await em.findOne(Channel, { name }, { disableIdentityMap: true });
  if (!channel) return 'must name a channel that exists';
  return channel.retiredAt ? 'must name a channel that is not retired' : undefined;
}

export const settings = {
  defaultChannel: setting.text({
    key: 'notifications.routing.default_channel',
    default: 'default',
    description: 'The name of the channel for a report that names none.',
    check: checkChannel,
  }),
  alertChannel: setting.text({
    key: 'notifications.routing.alert_channel',
    default: '',
    description: "The name of the channel for Ballast's own alerts. Empty: the default channel.",
    check: async (name, transaction) => (name ? checkChannel(name, transaction) : undefined),
  }),
  quietSeconds: setting.seconds({
    key: 'notifications.alerts.quiet_seconds',
    default: HOUR_SECONDS,
    max: 30 * DAY_SECONDS,
    description: 'How long after an alert others with its key are only logged.',
  }),
  undeliveredSeconds: setting.seconds({
    key: 'notifications.alerts.undelivered_seconds',
    default: 300,
    max: DAY_SECONDS,
    description:
      'How long after a notification ends UNKNOWN or FAILED_RETRYABLE one alert tells of all such.',
  }),
  language: setting.choice({
    key: 'notifications.content.language',
    choices: ['en', 'zh'],
    default: 'en',
    description: 'Whether new notifications are worded in English or Chinese.',
  }),
  timeZone: setting.text({
    key: 'notifications.content.time_zone',
    default: 'UTC',
    description: 'The IANA time zone in which new notifications say when something happened.',
    check: async (zone) =>
      isTimeZone(zone) ? undefined : 'must be an IANA time zone, such as Europe/Lisbon',
  }),
  summaryIntervalSeconds: setting.seconds({
    key: 'notifications.summaries.interval_seconds',
    default: 15,
    max: HOUR_SECONDS,
    description: 'How long a channel in a storm gathers between two summaries.',
  }),
  stormQuietSeconds: setting.seconds({
    key: 'notifications.summaries.quiet_seconds',
    default: 60,
    max: HOUR_SECONDS,
    description:
      'How long a channel in a storm must have had nothing to summarise before it stops.',
  }),
  expectedConfigId: setting.text({
    key: 'notifications.relay.expected_config_id',
    default: '',
    description: 'Unless empty, a relay file with another WEBHOOK_CONFIG_ID counts as incomplete.',
  }),
  timeoutSeconds: setting.seconds({
    key: 'notifications.delivery.timeout_seconds',
    default: 15,
    max: 600,
    description: "How long a send may take, with its reply's body. Connecting takes at most 5 s.",
  }),
  leaseSeconds: setting.seconds({
    key: 'notifications.delivery.lease_seconds',
    default: 60,
    max: HOUR_SECONDS,
    description: 'How long a worker may hold a notification. It must outlast the timeout.',
  }),
  retryBaseSeconds: setting.seconds({
    key: 'notifications.delivery.retry_base_seconds',
    default: 30,
    max: DAY_SECONDS,
    description: 'The wait before the first retry. It doubles each time.',
  }),
  maxAttempts: setting.integer({
    key: 'notifications.delivery.max_attempts',
    default: 5,
    min: 1,
    max: 20,
    description:
      'Failed sends after which a notification is given up. Throttled ones do not count.',
  }),
  maxThrottledAgeSeconds: setting.seconds({
    key: 'notifications.delivery.max_throttled_age_seconds',
    default: DAY_SECONDS,
    max: 30 * DAY_SECONDS,
    description: 'The age, since its report or retry, past which a throttled one is given up.',
  }),
  pollSeconds: setting.seconds({
    key: 'notifications.delivery.poll_seconds',
    default: 30,
    max: HOUR_SECONDS,
    description: 'How often to look for work that nothing announced. It is only a safety net.',
  }),
  maxInFlight: setting.integer({
    key: 'notifications.delivery.max_in_flight',
    default: 64,
    min: 1,
    max: 1000,
    description:
      'Sends under way on one channel from one instance, and 4 more for CRITICAL. A crash leaves them UNKNOWN.',
  }),
};

export type Settings = SettingValues<typeof settings>;
export type Context = ModuleContext<typeof settings>;

export function checkSettings(values: Settings): string | undefined {
  if (values.leaseSeconds > values.timeoutSeconds) return undefined;
  return (
    `would make lease_seconds ${values.leaseSeconds} and timeout_seconds ` +
    `${values.timeoutSeconds}, but the lease must outlast the timeout: change the other first`
  );
}
