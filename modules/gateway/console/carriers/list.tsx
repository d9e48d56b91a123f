import {
  type Column,
  enabledOf,
  Filters,
  Link,
  List,
  may,
  OnOffFilter,
  onOrOff,
  TextFilter,
  t,
  useLoad,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from '../generated/gql.ts';
import { AddCarrier, CarrierActions } from './actions.tsx';
import { circuitOf, followCircuits } from './circuit.tsx';
import { addressOf, CarrierDetail } from './detail.tsx';
import { strategyName } from './protocol-fields.tsx';
import type { Carrier } from './values.ts';

const CARRIERS = graphql(`
  query Carriers($search: String, $enabled: Boolean, $after: String, $isAdmin: Boolean!) {
    page: carriers(search: $search, enabled: $enabled, first: 50, after: $after) {
      nodes { ...CarrierRow }
      totalCount totalCountIsExact pageInfo { ...More }
    }
  }
`);

export function Carriers(): ReactNode {
  const { find: search, state, after, open } = useParams();
  const isAdmin = may('ADMIN');
  const load = useLoad(
    CARRIERS,
    { search, enabled: enabledOf(state), after, isAdmin },
    followCircuits(),
  );
  const forAdmins: Column<Carrier>[] = [
    [t('Base URL', '接口地址'), addressOf],
    [t('Protocol', '协议'), (row) => strategyName(row.protocol?.strategy)],
    ['', (row) => <CarrierActions carrier={row} />],
  ];
  return (
    <>
      <Filters end={<AddCarrier />}>
        <TextFilter name="find" label={t('Name or code', '名称或编码')} />
        <OnOffFilter name="state" />
      </Filters>
      <List
        name={t('Carriers', '运营商')}
        load={load}
        empty={
          search || state
            ? t('No carrier matches. Clear the filters.', '没有符合条件的运营商，请清除筛选。')
            : t(
                'Add a carrier for each account that you call.',
                '请为每个要调用的账号添加一个运营商。',
              )
        }
        columns={[
          [t('Name', '名称'), (row) => <Link opens={{ open: row.id }}>{row.name}</Link>],
          [t('Code', '编码'), (row) => row.code],
          [t('State', '状态'), (row) => onOrOff(row.enabled)],
          [t('Circuit', '熔断状态'), circuitOf],
          ...(isAdmin ? forAdmins : []),
        ]}
      />
      {open && <CarrierDetail id={open} />}
    </>
  );
}
