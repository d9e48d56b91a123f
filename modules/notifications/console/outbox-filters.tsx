import {
  Button,
  ChoiceFilter,
  figure,
  filterBy,
  Group,
  instantOf,
  type Labels,
  Link,
  oneOf,
  optionsOf,
  type Params,
  POLLED,
  Text,
  TextFilter,
  TimeFilters,
  t,
  useLoad,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from './generated/gql.ts';
import type { NotificationFilter } from './generated/graphql.ts';
import { ORIGINS, REASONS, SEVERITIES, STATES } from './labels.ts';
import { OnlyOfSilence } from './silences/mentions.tsx';
import { TenantFilter } from './tenant-filter.tsx';

const COUNTS = graphql(`
  query OutboxCounts($filter: NotificationFilter) { notificationCounts(filter: $filter) { state count } }
`);

const ACKNOWLEDGED: Labels<'no' | 'yes'> = { no: ['Not yet', '未确认'], yes: ['Yes', '已确认'] };

/** The outbox's filter that a URL stands for. */
export function filterOf(params: Params): NotificationFilter {
  const states = params.state?.split(',').flatMap((one) => oneOf(STATES, one) ?? []);
  const severity = oneOf(SEVERITIES, params.severity);
  const acknowledged = oneOf(ACKNOWLEDGED, params.acknowledged);
  return {
    tenantId: params.tenant,
    states: states?.length ? states : undefined,
    channel: params.channel,
    severities: severity && [severity],
    origin: oneOf(ORIGINS, params.origin),
    reason: oneOf(REASONS, params.reason),
    acknowledged: acknowledged && acknowledged === 'yes',
    idOrKey: params.key,
    bulkId: params.bulk,
    reportId: params.report,
    summaryId: params.summary,
    silenceId: params.silence,
    from: instantOf(params.from),
    to: instantOf(params.to),
  };
}

export function StateCounts(props: { filter: NotificationFilter }): ReactNode {
  const { states, ...filter } = props.filter;
  const { data } = useLoad(COUNTS, { filter }, POLLED);
  return (
    <Group gap={6}>
      {optionsOf(STATES).map(({ value, label }) => {
        const count = data?.notificationCounts.find(({ state }) => state === value)?.count ?? 0;
        const isChosen = states?.some((state) => state === value) ?? false;
        const others = states?.filter((state) => state !== value) ?? [];
        return (
          <Button
            key={value}
            radius="xl"
            variant={isChosen ? 'filled' : 'default'}
            aria-pressed={isChosen}
            onClick={() => filterBy({ state: (isChosen ? others : [...others, value]).join() })}
          >
            {label} {data && figure(count)}
          </Button>
        );
      })}
    </Group>
  );
}

export function FilterFields(): ReactNode {
  return (
    <>
      <TenantFilter />
      <ChoiceFilter name="channel" label={t('Channel', '渠道')} options={{ kind: 'channel' }} />
      <ChoiceFilter name="severity" label={t('Severity', '级别')} options={optionsOf(SEVERITIES)} />
      <ChoiceFilter
        name="acknowledged"
        label={t('Acknowledged', '确认情况')}
        options={optionsOf(ACKNOWLEDGED)}
      />
      <ChoiceFilter name="origin" label={t('Origin', '来源')} options={optionsOf(ORIGINS)} />
      <ChoiceFilter name="reason" label={t('Reason', '原因')} options={optionsOf(REASONS)} />
      <TextFilter
        name="key"
        label={t('Id, execution or record', 'ID、执行标识或记录')}
        width={170}
      />
      <TimeFilters />
    </>
  );
}

/** The filters that only a link sets. */
export function LinkedFilters(): ReactNode {
  const params = useParams();
  const texts = {
    bulk: t('Only those of one bulk action.', '仅显示某次批量操作涉及的通知。'),
    report: t('Only those of one report.', '仅显示同一次上报的通知。'),
    summary: t('Only those in this summary.', '仅显示此汇总中的通知。'),
  };
  return (
    <>
      {Object.entries(texts).map(
        ([name, text]) =>
          params[name] && (
            <Text key={name} size="sm">
              {text} <Link opens={{ [name]: '', after: '' }}>{t('Show all', '显示全部')}</Link>
            </Text>
          ),
      )}
      {params.silence && <OnlyOfSilence id={params.silence} />}
    </>
  );
}
