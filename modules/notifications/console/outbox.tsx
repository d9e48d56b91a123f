import {
  Button,
  ChoiceFilter,
  caller,
  ExportButton,
  Filters,
  figure,
  filterBy,
  Group,
  instantOf,
  Link,
  List,
  labelOf,
  Mention,
  oneOf,
  optionsOf,
  POLLED,
  Text,
  TextFilter,
  TimeFilters,
  t,
  tagOf,
  timeOf,
  useLoad,
  useOptions,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { BulkActions } from './bulk.tsx';
import { live } from './feed.ts';
import { graphql } from './generated/gql.ts';
import type { NotificationFilter } from './generated/graphql.ts';
import { PLATFORM, tenantNameOf } from './kinds.ts';
import { REASONS, STATES } from './labels.ts';
import { OnlyOfSilence } from './silences/mentions.tsx';
import { opening } from './views.ts';

const OUTBOX = graphql(`
  query Outbox($filter: NotificationFilter, $after: String) {
    page: notifications(filter: $filter, first: 50, after: $after) {
      nodes { id tenantId tenantName subject state channel reason attemptCount createdAt }
      totalCount totalCountIsExact pageInfo { ...More }
    }
  }
`);
const COUNTS = graphql(`
  query OutboxCounts($filter: NotificationFilter) { notificationCounts(filter: $filter) { state count } }
`);

function StateCounts({ filter: { states, ...filter } }: { filter: NotificationFilter }): ReactNode {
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

function TenantFilter(): ReactNode {
  const { data = [] } = useOptions('tenant');
  const own = { value: PLATFORM, label: tenantNameOf({ tenantId: PLATFORM }) };
  const options = caller()?.tenantIds ? data : [own, ...data];
  return <ChoiceFilter name="tenant" label={t('Tenant', '租户')} options={options} />;
}

export function Outbox(): ReactNode {
  const { state, tenant, channel, reason, key, bulk, silence, from, to, after } = useParams();
  const states = state?.split(',').flatMap((one) => oneOf(STATES, one) ?? []);
  const others = {
    tenantId: tenant,
    channel,
    reason: oneOf(REASONS, reason),
    idOrKey: key,
    bulkId: bulk,
    silenceId: silence,
    from: instantOf(from),
    to: instantOf(to),
  };
  const filter = { ...others, states: states?.length ? states : undefined };
  const load = useLoad(OUTBOX, { filter, after }, live(tenant));
  const actions = (
    <>
      <ExportButton
        name="notifications"
        needs="VIEWER"
        options={{ ...others, state: states?.join() }}
      />
      <BulkActions filter={filter} />
    </>
  );
  return (
    <>
      <StateCounts filter={filter} />
      <Filters end={actions}>
        <TenantFilter />
        <ChoiceFilter name="channel" label={t('Channel', '渠道')} options={{ kind: 'channel' }} />
        <ChoiceFilter name="reason" label={t('Reason', '原因')} options={optionsOf(REASONS)} />
        <TextFilter
          name="key"
          label={t('Id, execution or record', 'ID、执行标识或记录')}
          width={170}
        />
        <TimeFilters />
      </Filters>
      {bulk && (
        <Text size="sm">
          {t('Only those of one bulk action.', '仅显示某次批量操作涉及的通知。')}{' '}
          <Link opens={{ bulk: '', after: '' }}>{t('Show all', '显示全部')}</Link>
        </Text>
      )}
      {silence && <OnlyOfSilence id={silence} />}
      <List
        name={t('Outbox', '发件箱')}
        load={load}
        empty={t(
          'No notification matches. Clear the filters, or add a channel and send it a test.',
          '没有符合条件的通知。请清除筛选，或添加渠道并发送测试。',
        )}
        columns={[
          [
            t('Subject', '主题'),
            (row) => <Link opens={opening(row)}>{row.subject || row.id}</Link>,
          ],
          [t('State', '状态'), (row) => tagOf(STATES, row.state)],
          [t('Tenant', '租户'), tenantNameOf],
          [t('Channel', '渠道'), (row) => <Mention kind="channel" id={row.channel} />],
          [t('Reason', '原因'), (row) => row.reason && labelOf(REASONS, row.reason)],
          [t('Attempts', '尝试次数'), (row) => row.attemptCount],
          [t('Reported', '上报时间'), (row) => timeOf(row.createdAt)],
        ]}
      />
    </>
  );
}
