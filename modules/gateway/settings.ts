import { isTimeZone, type ModuleContext, type SettingValues, setting } from '../../server/index.ts';
import type { ErrorClassification } from '../error-classification/index.ts';
import { DEFAULT_TIME_ZONE } from './quotas/quota.ts';

export const MAX_QPS = 1_000_000;
const DAY_SECONDS = 86_400;

export const settings = {
  mode: setting.choice({
    key: 'gateway.limiter.mode',
    choices: ['observe', 'enforce'],
    default: 'observe',
    description:
      'With observe, everything passes, and what enforce would refuse is marked and counted. ' +
      'A group may override it.',
  }),
  defaultQps: setting.integer({
    key: 'gateway.limiter.default_qps',
    default: 10,
    min: 1,
    max: MAX_QPS,
    description: "The limit that a carrier's operations share when no enabled group has them.",
  }),
  guardMs: setting.integer({
    key: 'gateway.limiter.guard_ms',
    default: 75,
    min: 10,
    max: 1000,
    description: 'How much longer than a second a permit counts, as calls travel unevenly.',
  }),
  throttledBackoffSeconds: setting.seconds({
    key: 'gateway.limiter.throttled_backoff_seconds',
    default: 2,
    max: 600,
    description:
      "How long a carrier's group grants nothing after a throttle that has no Retry-After.",
  }),
  paceRaiseSeconds: setting.seconds({
    key: 'gateway.limiter.pace_raise_seconds',
    default: 10,
    max: 600,
    description: 'How often a pace that throttling has lowered rises by a tenth, up to its limit.',
  }),
  timeoutSeconds: setting.seconds({
    key: 'gateway.call.timeout_seconds',
    default: 10,
    max: 300,
    description: 'How long one attempt of a call may take, with its whole reply.',
  }),
  maxAttempts: setting.integer({
    key: 'gateway.call.max_attempts',
    default: 3,
    min: 1,
    max: 10,
    description: 'How often a safe operation is sent while it meets timeouts and faults.',
  }),
  faultsThatOpen: setting.integer({
    key: 'gateway.circuit.faults_that_open',
    default: 5,
    min: 3,
    max: 1_000_000,
    description: "How many faults in a row, on three cards or more, open a carrier's circuit.",
  }),
  faultPauseSeconds: setting.seconds({
    key: 'gateway.circuit.fault_pause_seconds',
    default: 20,
    max: 3600,
    description: 'The longest pause between two probes of a carrier that fails.',
  }),
  accountPauseSeconds: setting.seconds({
    key: 'gateway.circuit.account_pause_seconds',
    default: 900,
    max: DAY_SECONDS,
    description: 'The longest pause between two probes of a carrier that refuses the account.',
  }),
  rateLimitedDelaySeconds: setting.seconds({
    key: 'gateway.jobs.rate_limited_delay_seconds',
    default: 2,
    max: 3600,
    description:
      'After how long, plus up to half as much again, a job that was limited runs again.',
  }),
  quotaAlertPercent: setting.integer({
    key: 'gateway.quotas.alert_percent',
    default: 80,
    min: 1,
    max: 100,
    description: 'How much of a quota is used when an alert says that it is running out.',
  }),
  quotaTimeZone: setting.text({
    key: 'gateway.quotas.time_zone',
    default: DEFAULT_TIME_ZONE,
    description: 'The IANA time zone in which the quotas of global groups begin again.',
    check: async (zone) =>
      isTimeZone(zone) ? undefined : 'must be an IANA time zone, such as Europe/Lisbon',
  }),
  retentionSeconds: setting.seconds({
    key: 'gateway.figures.retention_seconds',
    default: 14 * DAY_SECONDS,
    max: 400 * DAY_SECONDS,
    description: 'How long the counts of a minute are kept after it has ended.',
  }),
};

export type Settings = SettingValues<typeof settings>;
export type Context = ModuleContext<typeof settings, { errorClassification: ErrorClassification }>;
