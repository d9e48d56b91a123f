import { duration, type Labels, labelOf, type Params, t } from 'ballast/console';
import type { WebhookEndpointState } from './generated/graphql.ts';

/** As for the doctor, and the alert rules. */
const FAR_BEHIND_SECONDS = 300;

export const STATES: Labels<WebhookEndpointState> = {
  ACTIVE: ['Active', '正常', 'good'],
  FAILING: ['Failing', '推送失败', 'bad'],
  PAUSED: ['Paused', '已暂停', 'warn'],
  HELD: ['Outside calls paused', '对外调用已暂停', 'warn'],
};

interface Progress {
  state: WebhookEndpointState;
  lagSeconds: number;
  missedUntil: string | null;
}

export function endpointView(id: string): Params {
  return { page: 'webhooks', endpoint: id };
}

export function isFarBehind({ lagSeconds }: Progress): boolean {
  return lagSeconds > FAR_BEHIND_SECONDS;
}

/** Why it needs a person, if it does. */
export function troubleOf(endpoint: Progress): string | undefined {
  if (endpoint.missedUntil) return t('Has lost events', '有事件丢失');
  if (endpoint.state === 'FAILING') return labelOf(STATES, 'FAILING');
  const lag = duration(endpoint.lagSeconds);
  return isFarBehind(endpoint) ? t(`${lag} behind`, `滞后 ${lag}`) : undefined;
}
