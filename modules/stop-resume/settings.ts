import { type ModuleContext, type SettingValues, setting } from '../../server/index.ts';
import type { ErrorClassification } from '../error-classification/index.ts';
import type { Gateway } from '../gateway/index.ts';

const DAY_SECONDS = 86_400;

export const settings = {
  retryBaseSeconds: setting.seconds({
    key: 'stop_resume.switch.retry_base_seconds',
    default: 1,
    max: 300,
    description: 'The wait after a switch did not leave or was throttled. It doubles, up to 300 s.',
  }),
  confirmDelaySeconds: setting.seconds({
    key: 'stop_resume.confirm.delay_seconds',
    default: 30,
    max: DAY_SECONDS,
    description: 'How long after a doubtful switch the carrier is first asked for the status.',
  }),
  settleSeconds: setting.seconds({
    key: 'stop_resume.confirm.settle_seconds',
    default: 300,
    max: DAY_SECONDS,
    description: 'How late a doubtful switch may still land.',
  }),
  giveUpSeconds: setting.seconds({
    key: 'stop_resume.confirm.give_up_seconds',
    default: DAY_SECONDS,
    max: 30 * DAY_SECONDS,
    description:
      'How long past settle_seconds a status is asked for in vain before the switch fails.',
  }),
  maxResends: setting.integer({
    key: 'stop_resume.switch.max_resends',
    default: 3,
    min: 0,
    max: 10,
    description: 'How often a doubtful switch that was shown not to have landed is sent again.',
  }),
  failureAlertSeconds: setting.seconds({
    key: 'stop_resume.switch.failure_alert_seconds',
    default: 60,
    max: 900,
    description: 'How long after the last failed switch one alert tells of all that failed.',
  }),
  warningPercent: setting.integer({
    key: 'stop_resume.allowance.warning_percent',
    default: 80,
    min: 1,
    max: 100,
    description: "The share of a card's or a pool's allowance at which an alert warns of its end.",
  }),
  allowanceAlertSeconds: setting.seconds({
    key: 'stop_resume.allowance.alert_seconds',
    default: 60,
    max: 900,
    description:
      'How long after the last card or pool reached its warning level or allowance one alert tells of all.',
  }),
  aheadMonths: setting.integer({
    key: 'stop_resume.records.ahead_months',
    default: 3,
    min: 1,
    max: 24,
    description: 'How many months after the current one have their partition ready.',
  }),
  keptMonths: setting.integer({
    key: 'stop_resume.records.kept_months',
    default: 12,
    min: 1,
    max: 120,
    description: 'How many whole months before the current one keep their records, in UTC.',
  }),
  usageKeptMonths: setting.integer({
    key: 'stop_resume.usage.kept_months',
    default: 12,
    min: 1,
    max: 120,
    description: 'How many whole months before the current one keep their usage by day.',
  }),
  historyKeptDays: setting.integer({
    key: 'stop_resume.history.kept_days',
    default: 730,
    min: 1,
    max: 3660,
    description: "How long an entry stays in a card's history.",
  }),
  countFoldSeconds: setting.seconds({
    key: 'stop_resume.counts.fold_seconds',
    default: 60,
    max: 3600,
    description:
      'How often changes to the counts of cards are added up. The counts are always exact.',
  }),
  upkeepSeconds: setting.seconds({
    key: 'stop_resume.records.upkeep_seconds',
    default: 3600,
    max: DAY_SECONDS,
    description: 'How often coming months are created and expired ones dropped.',
  }),
  pollsInFlight: setting.integer({
    key: 'stop_resume.polling.max_in_flight',
    default: 100,
    min: 1,
    max: 1000,
    description: "How many of a carrier's cards one check has under way at once.",
  }),
  pollWaitSeconds: setting.seconds({
    key: 'stop_resume.polling.permit_wait_seconds',
    default: 10,
    max: 30,
    description: 'How long a poll waits for a permit before its card is read and queued again.',
  }),
};

export type Settings = SettingValues<typeof settings>;
export type Context = ModuleContext<
  typeof settings,
  { gateway: Gateway; errorClassification: ErrorClassification }
>;
