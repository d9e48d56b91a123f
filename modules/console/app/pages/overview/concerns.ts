import { query } from '../../api/client.ts';
import { type Page, readAll } from '../../api/use-load.ts';
import { graphql } from '../../generated/gql.ts';
import type { NotificationState, PaymentRefundState } from '../../generated/graphql.ts';
import type { Params } from '../../ui/address.ts';
import { t } from '../../ui/language.ts';
import { figure, minutesAgo, money, type Tone } from '../../ui/values.tsx';

interface Finding {
  count: number;
  hasMore?: boolean;
  examples: string[];
}

/** One kind of thing that may need a person. */
export interface Concern {
  title: string;
  advice: string;
  allClear: string;
  tone: Tone;
  to: Params;
  read(this: void): Promise<Finding>;
}

const NOTIFICATIONS = graphql(`
  query StuckNotifications($filter: NotificationFilter!) {
    notificationCounts(filter: $filter) { count }
    notifications(filter: $filter, first: 3) { nodes { subject } }
  }
`);
const SWITCHES = graphql(`
  query UnsettledSwitches {
    page: switchRequests(filter: { states: [UNCONFIRMED] }, first: 100) {
      nodes { card { iccid } } pageInfo { ...More }
    }
  }
`);
const LIMITED = graphql(`
  query LimitedCarriers($from: DateTime!, $to: DateTime!, $after: String) {
    page: carrierStatsList(from: $from, to: $to, first: 100, after: $after) {
      nodes { carrier { name } limited wouldLimit failures { category count } } pageInfo { ...More }
    }
  }
`);
const RELEASES = graphql(`
  query StuckReleases {
    page: holds(filter: { state: RELEASE_PENDING }, first: 100) {
      nodes { hotelId key } pageInfo { ...More }
    }
  }
`);
const JOBS = graphql(`
  query JobsThatFailed { page: failedJobs(first: 100) { nodes { name } pageInfo { ...More } } }
`);
const REFUNDS = graphql(`
  query RefundsIn($state: PaymentRefundState!) {
    page: paymentRefunds(filter: { states: [$state] }, first: 100) {
      nodes { amount payment { subject } } pageInfo { ...More }
    }
  }
`);

function found<Node>({ page }: { page: Page<Node> }, describe: (node: Node) => string): Finding {
  const examples = [...new Set(page.nodes.map(describe))];
  return { count: page.nodes.length, hasMore: page.pageInfo.hasNextPage, examples };
}

function notificationsIn(states: NotificationState[]): Pick<Concern, 'to' | 'read'> {
  return {
    to: { page: 'notifications', state: states.join() },
    async read() {
      const data = await query(NOTIFICATIONS, { filter: { states } });
      return {
        count: data.notificationCounts.reduce((sum, { count }) => sum + count, 0),
        examples: data.notifications.nodes.map(({ subject }) => subject),
      };
    },
  };
}

function refundsIn(state: PaymentRefundState): Pick<Concern, 'to' | 'read'> {
  return {
    to: { page: 'ticketing', tab: 'refunds', state },
    read: async () =>
      found(
        await query(REFUNDS, { state }),
        ({ amount, payment }) => `${payment.subject} · ${money(amount)}`,
      ),
  };
}

export const doubtfulNotifications = (): Concern => ({
  title: t('Doubtful notifications', '结果未知的通知'),
  advice: t('They may have arrived. Close or resend each.', '可能已送达，请逐条关闭或重发。'),
  allClear: t('No send is in doubt.', '没有结果未知的发送。'),
  tone: 'bad',
  ...notificationsIn(['UNKNOWN']),
});

export const pausedNotifications = (): Concern => ({
  title: t('Paused notifications', '已暂停的通知'),
  advice: t('Mend their channel, and then retry them.', '请先修复渠道，再重试。'),
  allClear: t('Nothing is waiting for a channel.', '没有等待渠道的通知。'),
  tone: 'warn',
  ...notificationsIn(['PAUSED_CONFIGURATION', 'FAILED_RETRYABLE']),
});

export const unsettledSwitches = (): Concern => ({
  title: t('Unsettled switches', '未确认的停复机'),
  advice: t('The carrier has not confirmed them yet.', '运营商尚未确认结果。'),
  allClear: t('Every switch has its answer.', '所有停复机都已有结果。'),
  tone: 'warn',
  to: { page: 'cards', tab: 'switches', state: 'UNCONFIRMED' },
  read: async () => found(await query(SWITCHES, {}), ({ card }) => card.iccid),
});

export const limitedCarriers = (): Concern => ({
  title: t('Limited carriers', '被限流的运营商'),
  advice: t('Calls over a limit in the last five minutes.', '最近五分钟内超出限额的调用。'),
  allClear: t('No call was over a limit in five minutes.', '最近五分钟没有调用超出限额。'),
  tone: 'warn',
  to: { page: 'gateway' },
  async read() {
    const range = { from: minutesAgo(5), to: minutesAgo(0) };
    const all = await readAll((after) => query(LIMITED, { ...range, after }));
    const examples = all.flatMap(({ carrier, limited, wouldLimit, failures }) => {
      const throttled = failures.find(({ category }) => category === 'UPSTREAM_THROTTLED');
      const over = limited + wouldLimit + (throttled?.count ?? 0);
      return over > 0 ? `${carrier?.name}: ${figure(over)}` : [];
    });
    return { count: examples.length, examples };
  },
});

export const stuckReleases = (): Concern => ({
  title: t('Stuck releases', '未完成的释放'),
  advice: t('Their rooms are not free yet.', '其房间尚未释放。'),
  allClear: t('Every release has finished.', '所有释放均已完成。'),
  tone: 'warn',
  to: { page: 'inventory', tab: 'holds', state: 'RELEASE_PENDING' },
  read: async () => found(await query(RELEASES, {}), ({ hotelId, key }) => `${hotelId} · ${key}`),
});

export const failedJobs = (): Concern => ({
  title: t('Failed jobs', '失败的任务'),
  advice: t('They have used all their tries.', '重试次数已用完。'),
  allClear: t('No job has given up.', '没有失败的任务。'),
  tone: 'bad',
  to: { page: 'administration', tab: 'jobs' },
  read: async () => found(await query(JOBS, {}), ({ name }) => name),
});

export const doubtfulRefunds = (): Concern => ({
  title: t('Doubtful refunds', '结果未知的退款'),
  advice: t('The provider has not confirmed them yet.', '支付渠道尚未确认。'),
  allClear: t('No refund is in doubt.', '没有结果未知的退款。'),
  tone: 'warn',
  ...refundsIn('DOUBTFUL'),
});

export const refusedRefunds = (): Concern => ({
  title: t('Refused refunds', '被拒绝的退款'),
  advice: t(
    'The provider will not make them. Settle each by hand.',
    '支付渠道无法退款，请逐笔人工处理。',
  ),
  allClear: t('No refund was refused.', '没有被拒绝的退款。'),
  tone: 'bad',
  ...refundsIn('REFUSED'),
});
