import {
  ChoiceFilter,
  enabledOf,
  Filters,
  figure,
  Link,
  List,
  OnOffFilter,
  oneOf,
  onOrOff,
  optionsOf,
  TextFilter,
  t,
  useLoad,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { limitOf } from '../figures/pace.tsx';
import { graphql } from '../generated/gql.ts';
import { MODES } from '../labels.ts';
import { quotasCell } from '../quotas/usage.tsx';
import { AddGroup, GroupActions } from './actions.tsx';
import { carrierOf, GroupDetail, modeOf } from './detail.tsx';

const GROUPS = graphql(`
  query Groups($filter: LimitGroupFilter, $after: String) {
    page: limitGroups(filter: $filter, first: 50, after: $after) {
      nodes { ...GroupRow }
      totalCount totalCountIsExact pageInfo { ...More }
    }
  }
`);

export function Groups(): ReactNode {
  const {
    carrier: carrierId,
    find: search,
    operation,
    mode,
    state,
    scope,
    quota,
    after,
    open,
  } = useParams();
  const narrowed = {
    search,
    operation,
    modeInForce: oneOf(MODES, mode),
    enabled: enabledOf(state),
    hasQuotas: quota ? quota === 'some' : undefined,
    global: scope ? scope === 'global' : undefined,
  };
  const load = useLoad(GROUPS, { filter: { carrierId, ...narrowed }, after });
  const scopes = [
    { value: 'carrier', label: t('One carrier', '单个运营商') },
    { value: 'global', label: t('All carriers', '全部运营商') },
  ];
  const quotas = [
    { value: 'some', label: t('With a quota', '有配额') },
    { value: 'none', label: t('With none', '无配额') },
  ];
  return (
    <>
      <Filters end={<AddGroup carrierId={carrierId} />}>
        <TextFilter name="find" label={t('Name or code', '名称或编码')} width={130} />
        <ChoiceFilter name="carrier" label={t('Carrier', '运营商')} options={{ kind: 'carrier' }} />
        <ChoiceFilter name="scope" label={t('Applies to', '适用范围')} options={scopes} />
        <ChoiceFilter
          name="operation"
          label={t('Operation', '操作')}
          options={{ kind: 'operation' }}
        />
        <ChoiceFilter name="mode" label={t('Mode', '模式')} options={optionsOf(MODES)} />
        <ChoiceFilter name="quota" label={t('Quota', '配额')} options={quotas} />
        <OnOffFilter name="state" />
      </Filters>
      <List
        name={t('Limit groups', '限流分组')}
        load={load}
        empty={
          Object.values(narrowed).some((value) => value !== undefined)
            ? t('No group matches. Clear the filters.', '没有符合条件的分组，请清除筛选。')
            : t(
                "Add a group to give operations a limit of their own. Until then they share their carrier's default.",
                '添加分组可为操作单独限流；在此之前，它们共用运营商的默认限额。',
              )
        }
        columns={[
          [t('Name', '名称'), (row) => <Link opens={{ open: row.id }}>{row.name}</Link>],
          [t('Carrier', '运营商'), carrierOf],
          ['QPS', limitOf],
          [t('Reserved', '预留'), (row) => figure(row.reservedQps)],
          [t('Quotas', '配额'), quotasCell],
          [t('Operations', '适用操作'), (row) => row.operations.join(', ')],
          [t('Mode', '模式'), modeOf],
          [t('State', '状态'), (row) => onOrOff(row.enabled)],
          ['', (row) => <GroupActions group={row} />],
        ]}
      />
      {open && <GroupDetail id={open} />}
    </>
  );
}
