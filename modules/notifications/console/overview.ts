import { countOf, type FirstStep, labelOf, query, seesAll, type Tile, t } from 'ballast/console';
import { ALERT_DELIVERY, troubleOf } from './alert-delivery.ts';
import { graphql } from './generated/gql.ts';
import type { NotificationState } from './generated/graphql.ts';
import { DEFAULT_CHANNEL } from './kinds.ts';
import { HEALTH, RETRYABLE, UNHEALTHY } from './labels.ts';
import { unacknowledgedTile } from './unacknowledged-tile.ts';
import { CHANNELS_VIEW, OUTBOX_VIEW } from './views.ts';

const NOTIFICATIONS = graphql(`
  query StuckNotifications($states: [NotificationState!]) {
    page: notifications(filter: { states: $states }, first: 3) {
      nodes { subject } totalCount totalCountIsExact
    }
  }
`);
const CHANNELS = graphql(`
  query UnhealthyChannels($states: [ChannelHealthState!]) {
    page: channels(filter: { enabled: true, healthStates: $states }, first: 3) {
      nodes { name health { state } } totalCount totalCountIsExact
    }
  }
`);
const PROBLEM = graphql(`
  query ChannelProblem($name: String) { channels(filter: { name: $name }, first: 1) { nodes { problem } } }
`);

function notificationsIn(states: NotificationState[]): Pick<Tile, 'to' | 'read'> {
  return {
    to: { ...OUTBOX_VIEW, state: states.join() },
    read: async () => countOf(await query(NOTIFICATIONS, { states }), ({ subject }) => subject),
  };
}

function alertsToNobody(): Tile {
  return {
    title: t('Alert channels out of order', '告警渠道不可用'),
    advice: t(
      "Ballast's own alerts have no working channel, so nobody hears of trouble. Mend this, or choose an alert channel in the settings.",
      'Ballast 自身的告警没有可用渠道，出现问题时无人知晓。请修复，或在设置中选择告警渠道。',
    ),
    allClear: t("Ballast's own alerts have a working channel.", 'Ballast 自身的告警有可用渠道。'),
    tone: 'bad',
    to: CHANNELS_VIEW,
    async read() {
      const { isWorking, channels } = (await query(ALERT_DELIVERY, {})).alertDelivery;
      const examples = isWorking ? [] : channels.map(troubleOf);
      return { count: examples.length, examples };
    },
  };
}

export function tiles(): Tile[] {
  return [
    ...(seesAll('notifications') ? [alertsToNobody()] : []),
    unacknowledgedTile(),
    {
      title: t('Notifications in doubt', '结果未知的通知'),
      advice: t('They may have arrived. Close or resend each.', '可能已送达，请逐条关闭或重发。'),
      allClear: t('No send is in doubt.', '没有结果未知的发送。'),
      tone: 'bad',
      ...notificationsIn(['UNKNOWN']),
    },
    {
      title: t('Paused or failed notifications', '已暂停或失败的通知'),
      advice: t(
        'Mend their channel and retry them, or discard them.',
        '请修复渠道后重试，或将其丢弃。',
      ),
      allClear: t('Nothing is waiting for a channel.', '没有等待渠道的通知。'),
      tone: 'warn',
      ...notificationsIn(RETRYABLE),
    },
    {
      title: t('Failing or throttled channels', '发送异常或被限流的渠道'),
      advice: t(
        'Their latest send did not get through. Check the receiver, and send a test.',
        '最近一次发送未成功，请检查接收方并发送测试。',
      ),
      allClear: t('No receiver is down or throttling.', '没有故障或限流的接收方。'),
      tone: 'bad',
      to: { ...CHANNELS_VIEW, switched: 'on', health: 'UNHEALTHY' },
      read: async () =>
        countOf(
          await query(CHANNELS, { states: UNHEALTHY }),
          ({ name, health }) => `${name} · ${labelOf(HEALTH, health.state)}`,
        ),
    },
  ];
}

export function firstStep(): FirstStep {
  return {
    title: t('Add a channel, and make it the default', '添加渠道并设为默认'),
    advice: t(
      'Until then, failures and alerts reach nobody.',
      '在此之前，故障和告警无法通知到人。',
    ),
    to: CHANNELS_VIEW,
    async isDone() {
      const { defaultChannelName: name } = await query(DEFAULT_CHANNEL, {});
      const { channels } = await query(PROBLEM, { name });
      return channels.nodes.some(({ problem }) => !problem);
    },
  };
}
