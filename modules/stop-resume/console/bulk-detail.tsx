import {
  Action,
  ChoiceFilter,
  changes,
  countTagOf,
  Detail,
  Empty,
  Facts,
  Filters,
  figure,
  Group,
  Heading,
  Loaded,
  labelOf,
  mutate,
  type Outcome,
  oneOf,
  optionsOf,
  outcome,
  PageOfRows,
  Progress,
  Stack,
  Tag,
  t,
  timelineFact,
  timeOf,
  useLoad,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { SWITCH_CHANGED } from './feeds.ts';
import { graphql } from './generated/gql.ts';
import type { BulkFragment, OneBulkQuery, SwitchRequestState } from './generated/graphql.ts';
import { ACTIONS, REQUEST_STATES, SKIP_REASONS } from './labels.ts';
import { cardLink } from './mentions.tsx';
import { ListActions, RequestList } from './switches.tsx';

graphql(`
  fragment Bulk on BulkSwitch {
    id action actor scene cardCount pendingCount skippedCount createdAt cancelledAt progress { state count }
  }
`);
const ONE = graphql(`
  query OneBulk($id: ID!, $after: String) {
    bulkSwitch(id: $id) {
      ...Bulk requestId skippedCounts { reason count }
      skipped(first: 20, after: $after) {
        nodes { iccid reason } totalCount totalCountIsExact pageInfo { ...More }
      }
    }
  }
`);
const CANCEL = graphql(`
  mutation BulkCancel($input: IdInput!) {
    result: cardBulkSwitchCancel(input: $input) { __typename ...Refusal ...Bulk }
  }
`);

/** Cards that a bulk leaves out make no event, but move its progress. */
export const BULK_EVERY_MS = 10_000;

function countIn({ progress }: BulkFragment, ...states: SwitchRequestState[]): number {
  return progress.reduce((sum, { state, count }) => sum + (states.includes(state) ? count : 0), 0);
}

export function BulkProgress({ bulk }: { bulk: BulkFragment }): ReactNode {
  const open = bulk.pendingCount + countIn(bulk, 'QUEUED', 'RUNNING', 'UNCONFIRMED');
  return (
    <Stack gap={4}>
      <Group gap={4}>
        {bulk.progress.map(
          ({ state, count }) => count > 0 && countTagOf(REQUEST_STATES, state, count),
        )}
        {bulk.pendingCount > 0 && (
          <Tag tone="busy">
            {t('Not reached yet', '尚未处理')} {figure(bulk.pendingCount)}
          </Tag>
        )}
        {bulk.skippedCount > 0 && (
          <Tag tone="warn">
            {t('Left out', '已跳过')} {figure(bulk.skippedCount)}
          </Tag>
        )}
      </Group>
      {open > 0 && (
        <Progress aria-label={t('Progress', '进度')} value={100 - (100 * open) / bulk.cardCount} />
      )}
    </Stack>
  );
}

function waitingIn(bulk: BulkFragment): number {
  return bulk.pendingCount + countIn(bulk, 'QUEUED');
}

function cancelOutcome(before: BulkFragment, after: BulkFragment): Outcome {
  if (waitingIn(after) > 0) {
    const rest = figure(waitingIn(after));
    return outcome.pending(
      t(
        `No more are sent. Switches being cancelled: ${rest}.`,
        `不再发送。正在取消的请求：${rest}。`,
      ),
    );
  }
  const cancelled = countIn(after, 'CANCELLED') - countIn(before, 'CANCELLED');
  const open = countIn(after, 'RUNNING', 'UNCONFIRMED');
  const said =
    cancelled > 0
      ? t(`Switches cancelled: ${figure(cancelled)}.`, `已取消的请求：${figure(cancelled)}。`)
      : t('No switch was waiting any more.', '已没有等待中的请求。');
  if (open === 0) return cancelled > 0 ? outcome.done(said) : outcome.unchanged(said);
  return outcome.doubtful(
    t(
      `${said} Sent already, and may still take effect: ${figure(open)}.`,
      `${said}已发出、仍可能生效的请求：${figure(open)}。`,
    ),
  );
}

function CancelRest({ bulk }: { bulk: BulkFragment }): ReactNode {
  const waiting = waitingIn(bulk);
  return (
    waiting > 0 &&
    !bulk.cancelledAt && (
      <Action<object>
        needs="OPERATOR"
        isRisky
        label={t('Cancel the rest', '取消剩余请求')}
        title={t(
          `Cancel the switches that wait (${figure(waiting)})`,
          `取消等待中的请求（${figure(waiting)} 个）`,
        )}
        consequence={t('Cards that were switched stay so.', '已执行的卡保持现状。')}
        run={async () => cancelOutcome(bulk, await mutate(CANCEL, { id: bulk.id }))}
      />
    )
  );
}

function Body({ bulkSwitch: bulk }: OneBulkQuery): ReactNode {
  const state = oneOf(REQUEST_STATES, useParams().result);
  if (!bulk) {
    return (
      <Empty>{t('There is no such bulk: check the link.', '批量任务不存在，请检查链接。')}</Empty>
    );
  }
  const filter = { bulkId: bulk.id, states: state && [state] };
  return (
    <>
      <Facts
        facts={[
          [t('Action', '动作'), labelOf(ACTIONS, bulk.action)],
          [t('Progress', '进度'), <BulkProgress bulk={bulk} />],
          [t('Started', '发起时间'), timeOf(bulk.createdAt)],
          [t('Rest cancelled', '取消时间'), timeOf(bulk.cancelledAt)],
          [t('Why', '原因'), bulk.scene],
          [t('By', '操作者'), bulk.actor],
          [t('Request id', '请求 ID'), bulk.requestId],
          ['ID', bulk.id],
          timelineFact(bulk.id),
        ]}
      />
      {bulk.skippedCount > 0 && (
        <>
          <Heading>{t('Left out', '已跳过')}</Heading>
          <Group gap={4}>
            {bulk.skippedCounts.map(({ reason, count }) => countTagOf(SKIP_REASONS, reason, count))}
          </Group>
          <PageOfRows
            name={t('Left out', '已跳过')}
            page={bulk.skipped}
            cursor="afterSkipped"
            empty={t('Go back to the first page.', '请返回第一页。')}
            columns={[
              [
                'ICCID',
                ({ iccid, reason }) =>
                  reason === 'INVALID' || reason === 'NOT_FOUND' ? iccid : cardLink(iccid),
              ],
              [t('Reason', '原因'), (row) => labelOf(SKIP_REASONS, row.reason)],
            ]}
          />
        </>
      )}
      <Heading>{t('Its switches', '本批次的请求')}</Heading>
      <Filters
        end={
          <>
            <CancelRest bulk={bulk} />
            <ListActions filter={filter} />
          </>
        }
      >
        <ChoiceFilter
          name="result"
          label={t('State', '状态')}
          options={optionsOf(REQUEST_STATES)}
        />
      </Filters>
      <RequestList filter={filter} cursor="afterRequest" />
    </>
  );
}

export function BulkDetail({ id }: { id: string }): ReactNode {
  const on = [changes(SWITCH_CHANGED, { bulkId: id })];
  const load = useLoad(
    ONE,
    { id, after: useParams().afterSkipped },
    { on, everyMs: BULK_EVERY_MS },
  );
  return (
    <Detail
      title={t('Bulk switch', '批量停复机')}
      params={['bulk', 'result', 'afterSkipped', 'afterRequest']}
    >
      <Loaded load={load}>{(data) => <Body {...data} />}</Loaded>
    </Detail>
  );
}
