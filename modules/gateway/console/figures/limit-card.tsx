import {
  Chart,
  figure,
  Group,
  has,
  Link,
  onOrOff,
  Paper,
  Text,
  Title,
  t,
  tagOf,
} from 'ballast/console';
import type { ReactNode } from 'react';
import type { SampleFragment } from '../generated/graphql.ts';
import { EnforceAction } from '../groups/actions.tsx';
import { MODES } from '../labels.ts';
import { carrierView, groupView } from '../views.ts';
import { PaceNote } from './pace.tsx';

type Second = SampleFragment['groups'][number];

interface Limit {
  key: string;
  now: Second;
  seconds: (Second | undefined)[];
}

function sum(
  { seconds }: Limit,
  count: 'granted' | 'limited' | 'wouldWait' | 'wouldRefuse',
): number {
  return seconds.reduce((total, second) => total + (second?.[count] ?? 0), 0);
}

/** Those in force now. The ones that are pressed on come first, and then those in use. */
export function limitsOf(samples: SampleFragment[]): Limit[] {
  const byKey = samples.map(({ groups }) => new Map(groups.map((one) => [one.limitId, one])));
  const limits = [...(byKey.at(-1) ?? [])].map(([key, now]) => {
    return { key, now, seconds: byKey.map((second) => second.get(key)) };
  });
  const rank = (limit: Limit): number =>
    Math.sign(sum(limit, 'limited') + sum(limit, 'wouldWait') + sum(limit, 'wouldRefuse')) +
    Math.sign(sum(limit, 'granted'));
  return limits.sort((a, b) => rank(b) - rank(a));
}

export function LimitCard({ limit, times }: { limit: Limit; times: string[] }): ReactNode {
  const { carrier, group, mode, granted, exempt } = limit.now;
  const name = `${carrier?.name ?? t('All carriers', '全部运营商')} · ${group?.name ?? t('default limit', '默认限额')}`;
  const observes = mode === 'OBSERVE';
  const refusal = observes ? 'wouldRefuse' : 'limited';
  const refused = figure(sum(limit, refusal));
  const delayed = figure(sum(limit, 'wouldWait'));
  const asked = figure(sum(limit, 'granted') + sum(limit, 'limited'));
  const verdict = observes
    ? t(
        `Enforcing would have refused ${refused} of ${asked} calls in the last five minutes, and made ${delayed} wait.`,
        `最近五分钟的 ${asked} 次调用中，强制模式会拒绝 ${refused} 次，另有 ${delayed} 次需要等待。`,
      )
    : t(
        `It refused ${refused} of ${asked} requests in the last five minutes.`,
        `最近五分钟的 ${asked} 次请求中，已拒绝 ${refused} 次。`,
      );
  const line = (value: (second: Second) => number): (number | null)[] =>
    limit.seconds.slice(-times.length).map((second) => (second ? value(second) : null));
  const waiting = {
    label: t('Would wait', '将等待'),
    tone: 'warn',
    values: line((one) => one.wouldWait),
  } as const;
  return (
    <Paper component="section" aria-label={name} withBorder p="sm">
      <Group justify="space-between" wrap="nowrap">
        <Title order={2} size="h6">
          <Link to={group ? groupView(group.id) : carrierView(limit.key)}>{name}</Link>{' '}
          {carrier?.enabled === false ? onOrOff(false) : tagOf(MODES, mode)}
        </Title>
        <Text fw={700} style={{ whiteSpace: 'nowrap' }}>
          {granted + exempt} / {limit.now.qpsInForce} QPS
        </Text>
      </Group>
      <PaceNote maxQps={limit.now.limit} pace={limit.now} />
      <Chart
        name={name}
        times={times}
        lines={[
          {
            label: t('Calls', '调用'),
            tone: 'busy',
            values: line((one) => one.granted + one.exempt),
          },
          {
            label: observes ? t('Would be refused', '将被拒绝') : t('Refused', '被拒绝'),
            tone: 'bad',
            values: line((one) => one[refusal]),
          },
          ...(observes ? [waiting] : []),
          {
            label: t('Limit', '限额'),
            tone: 'idle',
            isDashed: true,
            values: line((one) => one.limit),
          },
        ]}
      />
      <Group justify="space-between" wrap="nowrap">
        <Text size="sm" c="dimmed">
          {verdict}
        </Text>
        {observes && group && (
          <div>
            <EnforceAction id={group.id} name={name} verdict={verdict} />
          </div>
        )}
        {observes && !group && has('platform') && (
          <Text size="sm" style={{ whiteSpace: 'nowrap' }}>
            <Link to={{ page: 'administration', tab: 'settings', find: 'gateway.limiter' }}>
              {t('Settings', '设置')}
            </Link>
          </Text>
        )}
      </Group>
    </Paper>
  );
}
