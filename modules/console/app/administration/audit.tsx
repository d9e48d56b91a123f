import type { ReactNode } from 'react';
import { graphql } from '../generated/gql.ts';
import {
  type AuditRow,
  actorLabel,
  ChoiceFilter,
  Filters,
  instantOf,
  Link,
  List,
  locale,
  type Option,
  plainOptions,
  TextFilter,
  TimeFilters,
  t,
  timeOf,
  useLoad,
  useOptions,
  useParams,
} from '../index.ts';
import { lookUp, registry } from '../modules/registry.ts';
import { changeOf } from './audit-change.tsx';

const AUDIT = graphql(`
  query Audit($filter: AuditEventFilter, $after: String) {
    page: auditEvents(filter: $filter, first: 50, after: $after) {
      nodes { id createdAt actor action target tenantId before after }
      totalCount totalCountIsExact pageInfo { ...More }
    }
  }
`);
const FACETS = graphql(`query AuditFacets { auditFacets { actions actors tenantIds } }`);

const RARELY = { everyMs: 60_000 };

function actionLabel(action: string): string {
  return lookUp('auditActions', action)[0]?.label ?? action;
}

function choicesOf(values: string[], labelOf: (value: string) => string): Option[] {
  return [...new Set(values)]
    .map((value) => ({ value, label: labelOf(value) }))
    .sort((a, b) => a.label.localeCompare(b.label, locale()));
}

function targetOf(row: AuditRow): ReactNode {
  return lookUp('auditActions', row.action)[0]?.target?.(row) ?? row.target;
}

export function Audit(): ReactNode {
  const { action, actor, target, tenant, from, to, after } = useParams();
  const filter = {
    action,
    actor,
    target,
    tenantId: tenant,
    from: instantOf(from),
    to: instantOf(to),
  };
  const load = useLoad(AUDIT, { filter, after });
  const seen = useLoad(FACETS, {}, RARELY).data?.auditFacets;
  const known = registry.get().flatMap(({ auditActions = {} }) => Object.keys(auditActions));
  const names = new Map(useOptions('tenant').data?.map(({ value, label }) => [value, label]));
  const tenantLabel = (id: string): string => names.get(id) ?? id;
  const targets = new Set(load.data?.page.nodes.map((row) => row.target));
  return (
    <>
      <Filters>
        <ChoiceFilter
          name="action"
          label={t('Action', '动作')}
          options={choicesOf([...known, ...(seen?.actions ?? [])], actionLabel)}
        />
        <ChoiceFilter
          name="actor"
          label={t('By', '操作者')}
          options={choicesOf(seen?.actors ?? [], actorLabel)}
        />
        <ChoiceFilter
          name="tenant"
          label={t('Tenant', '租户')}
          options={choicesOf([...names.keys(), ...(seen?.tenantIds ?? [])], tenantLabel)}
        />
        <TextFilter
          name="target"
          label={t("Target's id", '对象 ID')}
          suggests={plainOptions([...targets])}
        />
        <TimeFilters />
      </Filters>
      <List
        name={t('Audit trail', '审计日志')}
        load={load}
        empty={
          Object.values(filter).some(Boolean)
            ? t('Nothing matches: clear the filters.', '没有符合条件的记录，请清除筛选。')
            : t('Nothing has been changed yet.', '尚无任何变更。')
        }
        columns={[
          [t('When', '时间'), (row) => timeOf(row.createdAt)],
          [
            t('By', '操作者'),
            (row) => <Link opens={{ actor: row.actor, after: '' }}>{actorLabel(row.actor)}</Link>,
          ],
          [t('Action', '动作'), (row) => actionLabel(row.action)],
          [t('Target', '对象'), targetOf],
          [t('Tenant', '租户'), (row) => row.tenantId && tenantLabel(row.tenantId)],
          [t('Change', '变更'), changeOf],
        ]}
      />
    </>
  );
}
