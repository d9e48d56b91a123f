import { isTimeZone, type ModuleContext, type SettingValues, setting } from '../../server/index.ts';
import type { Idempotency } from '../idempotency/index.ts';
import type { Passengers } from '../passengers/index.ts';
import type { Payments } from '../payments/index.ts';

const DAY_SECONDS = 86_400;

export const settings = {
  paymentTimeoutSeconds: setting.seconds({
    key: 'ticketing.order.payment_timeout_seconds',
    default: 600,
    max: DAY_SECONDS,
    description: 'After how long a new order closes unless it is paid.',
  }),
  providerGraceSeconds: setting.seconds({
    key: 'ticketing.order.provider_grace_seconds',
    default: 300,
    max: DAY_SECONDS,
    description: 'How much longer it keeps its seats while its payment provider cannot be asked.',
  }),
  timeZone: setting.text({
    key: 'ticketing.search.time_zone',
    default: 'Asia/Shanghai',
    description: 'The IANA time zone in which a search reads its day.',
  }),
};

export type Settings = SettingValues<typeof settings>;
export type Context = ModuleContext<
  typeof settings,
  { passengers: Passengers; payments: Payments; idempotency: Idempotency }
>;

export function checkSettings({ timeZone }: Settings): string | undefined {
  return isTimeZone(timeZone) ? undefined : 'must be an IANA time zone, such as Europe/Lisbon';
}
