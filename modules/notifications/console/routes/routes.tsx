import {
  Button,
  ChoiceFilter,
  change,
  duration,
  enabledOf,
  Filters,
  filterBy,
  type Labels,
  List,
  labelOf,
  Mention,
  OnOffFilter,
  onOrOff,
  seesAll,
  Text,
  t,
  useLoad,
  useParams,
} from 'ballast/console';
import { Fragment, type ReactNode } from 'react';
import { graphql } from '../generated/gql.ts';
import { PLATFORM, tenantNameOf } from '../kinds.ts';
import { ORIGINS, REASONS, SEVERITIES } from '../labels.ts';
import { TenantFilter } from '../tenant-filter.tsx';
import { AddRoute, RouteActions } from './actions.tsx';
import { Trial } from './trial.tsx';
import type { Route } from './values.ts';

const SHOWN_TENANTS = 3;

const ROUTES = graphql(`
  query Routes($filter: NotificationRouteFilter, $after: String) {
    page: notificationRoutes(filter: $filter, first: 50, after: $after) {
      nodes {
        id name enabled tenantIds severities reasons origins channels gatherSeconds
        escalation { afterSeconds channels }
      }
      totalCount totalCountIsExact pageInfo { ...More }
    }
  }
`);

function mentions(kind: string, ids: string[]): ReactNode {
  return ids.map((id, index) => (
    <Fragment key={id}>
      {index > 0 && ', '}
      <Mention kind={kind} id={id}>
        {kind === 'tenant' && id === PLATFORM && tenantNameOf({ tenantId: id })}
      </Mention>
    </Fragment>
  ));
}

function tenantsOf({ tenantIds }: Route): ReactNode {
  if (!tenantIds) return t('All', '全部');
  const rest = tenantIds.length - SHOWN_TENANTS;
  return (
    <span>
      {mentions('tenant', tenantIds.slice(0, SHOWN_TENANTS))}
      {rest > 0 && ` +${rest}`}
    </span>
  );
}

function anyOf<Value extends string>(labels: Labels<Value>, values: Value[] | null): string {
  return values?.map((value) => labelOf(labels, value)).join(t(' or ', '或')) ?? '';
}

function conditionsOf({ severities, origins, reasons }: Route): ReactNode {
  const parts = [anyOf(SEVERITIES, severities), anyOf(ORIGINS, origins), anyOf(REASONS, reasons)];
  return parts.filter(Boolean).join(' · ') || t('Everything', '全部');
}

function channelsOf({ channels, gatherSeconds }: Route): ReactNode {
  const wait = gatherSeconds && duration(gatherSeconds);
  return (
    <div>
      {mentions('channel', channels)}
      {wait && (
        <Text size="xs" c="dimmed">
          {t(`Gathers for ${wait}`, `合并等待 ${wait}`)}
        </Text>
      )}
    </div>
  );
}

function escalationOf({ escalation }: Route): ReactNode {
  const steps = escalation.map(({ afterSeconds, channels }, index) => (
    <div key={index}>
      {t(`After ${duration(afterSeconds)}: `, `${duration(afterSeconds)}后：`)}
      {mentions('channel', channels)}
    </div>
  ));
  return steps.length > 0 && <div>{steps}</div>;
}

export function Routes(): ReactNode {
  const { route, tenant, channel, switched, after, trying } = useParams();
  const filter = { id: route, tenantId: tenant, channel, enabled: enabledOf(switched) };
  const load = useLoad(ROUTES, { filter, after });
  const manages = seesAll('notifications');
  const isFiltered = Object.values(filter).some((value) => value !== undefined);
  const show = (id: string): void => {
    if (isFiltered || after || load.data?.page.pageInfo.hasNextPage)
      filterBy({ route: id, tenant: '', channel: '', switched: '' });
  };
  const actions = (
    <>
      <Button variant="default" onClick={() => change({ trying: '1' })}>
        {t('Try a report', '试算上报')}
      </Button>
      {manages && <AddRoute show={show} />}
    </>
  );
  return (
    <>
      <Text size="sm" c="dimmed">
        {t(
          'A report that names no channel goes once to each channel of every matching route, or else to the default channel.',
          '未指定渠道的上报会发往所有匹配路由的每个渠道各一次；没有匹配的路由时发往默认渠道。',
        )}
      </Text>
      <Filters end={actions}>
        <ChoiceFilter name="route" label={t('Route', '路由')} options={{ kind: 'route' }} />
        <TenantFilter />
        <ChoiceFilter name="channel" label={t('Channel', '渠道')} options={{ kind: 'channel' }} />
        <OnOffFilter name="switched" />
      </Filters>
      <List
        name={t('Routes', '路由')}
        load={load}
        empty={
          isFiltered
            ? t('No route matches. Clear the filters.', '没有符合条件的路由，请清除筛选。')
            : t(
                'There is no route, so reports go to the default channel.',
                '还没有路由，上报将发往默认渠道。',
              )
        }
        columns={[
          [t('Name', '名称'), (row) => row.name],
          [t('State', '状态'), (row) => onOrOff(row.enabled)],
          [t('Tenants', '租户'), tenantsOf],
          [t('Matches', '匹配'), conditionsOf],
          [t('Channels', '渠道'), channelsOf],
          [t('Escalation', '升级'), escalationOf],
          ['', (row) => manages && <RouteActions route={row} show={show} />],
        ]}
      />
      {trying && <Trial tenantId={tenant} />}
    </>
  );
}
