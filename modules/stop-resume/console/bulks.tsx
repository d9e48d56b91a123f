import {
  ChoiceFilter,
  changes,
  Filters,
  figure,
  instantOf,
  Link,
  List,
  labelOf,
  oneOf,
  optionsOf,
  plainOptions,
  TextFilter,
  TimeFilters,
  t,
  timeOf,
  useLoad,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { BULK_EVERY_MS, BulkProgress } from './bulk-detail.tsx';
import { StartBulk } from './bulk-form.tsx';
import { SWITCH_CHANGED } from './feeds.ts';
import { graphql } from './generated/gql.ts';
import { ACTIONS } from './labels.ts';

const BULKS = graphql(`
  query Bulks($filter: BulkSwitchFilter, $after: String) {
    page: bulkSwitches(filter: $filter, first: 20, after: $after) {
      nodes { ...Bulk } totalCount totalCountIsExact pageInfo { ...More }
    }
  }
`);

export function Bulks(): ReactNode {
  const { action, actor, from, to, after } = useParams();
  const filter = {
    action: oneOf(ACTIONS, action),
    actor,
    from: instantOf(from),
    to: instantOf(to),
  };
  const on = [changes(SWITCH_CHANGED, {})];
  const load = useLoad(BULKS, { filter, after }, { on, everyMs: BULK_EVERY_MS });
  const actors = [...new Set(load.data?.page.nodes.map((row) => row.actor))];
  return (
    <>
      <Filters end={<StartBulk />}>
        <ChoiceFilter name="action" label={t('Action', '动作')} options={optionsOf(ACTIONS)} />
        <TextFilter name="actor" label={t('By', '操作者')} suggests={plainOptions(actors)} />
        <TimeFilters />
      </Filters>
      <List
        name={t('Bulk switches', '批量停复机')}
        load={load}
        empty={t(
          'No bulk switch matches. An operator starts one with a list of ICCIDs, or from the filters of the fleet.',
          '没有符合条件的批量任务。运维人员可粘贴 ICCID 列表，或按卡列表的筛选条件发起。',
        )}
        columns={[
          [
            t('Started', '发起时间'),
            (row) => <Link opens={{ bulk: row.id }}>{timeOf(row.createdAt)}</Link>,
          ],
          [t('Action', '动作'), (row) => labelOf(ACTIONS, row.action)],
          [t('Cards', '卡数'), (row) => figure(row.cardCount)],
          [t('Progress', '进度'), (row) => <BulkProgress bulk={row} />],
          [t('Why', '原因'), (row) => row.scene],
          [t('By', '操作者'), (row) => row.actor],
        ]}
      />
    </>
  );
}
