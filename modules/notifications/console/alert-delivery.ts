import { explain, t, timeText } from 'ballast/console';
import { graphql } from './generated/gql.ts';
import type { AlertChannelState, AlertDeliveryQuery } from './generated/graphql.ts';

export const ALERT_DELIVERY = graphql(`
  query AlertDelivery {
    alertDelivery { isWorking unmatchedRoutes channels { name state problem heldUntil } }
  }
`);

export type AlertChannel = AlertDeliveryQuery['alertDelivery']['channels'][number];

const NEXT_STEPS: Record<AlertChannelState, [string, string]> = {
  WORKING: ['', ''],
  SILENCED: ['End the silence to hear them sooner.', '如需提前收到，请结束静默。'],
  BROKEN: ['Mend it, and send it a test.', '请修复后发送测试。'],
  UNUSABLE: ['Mend it, or choose another channel.', '请修复，或改用其他渠道。'],
  OFF: ['Switch it on, or make another the default.', '请启用它，或将其他渠道设为默认。'],
  RETIRED: ['Choose another in the settings.', '请在设置中改用其他渠道。'],
  MISSING: ['Add it, or choose another in the settings.', '请添加它，或在设置中改用其他渠道。'],
};

/** What keeps alerts from a channel, and what to do. */
export function troubleOf({ name, state, problem, heldUntil }: AlertChannel): string {
  const until = heldUntil && timeText(new Date(heldUntil));
  const cause = until
    ? t(`Alerts are silenced until ${until}.`, `告警被静默至 ${until}。`)
    : explain(problem);
  return `${name} · ${cause} ${t(...NEXT_STEPS[state])}`;
}
