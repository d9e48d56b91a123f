import {
  ChoiceFilter,
  changes,
  ExportButton,
  Filters,
  Group,
  Link,
  List,
  may,
  oneOf,
  optionsOf,
  Tag,
  TextFilter,
  t,
  tagOf,
  timeOf,
  useLoad,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { CATEGORIES } from '../../error-classification/console/shared.ts';
import { AllowanceFilters, SetAllowances, useAllowanceFilter } from './allowances.tsx';
import { SwitchMatching } from './bulk-matching.tsx';
import { AddCard } from './card-editing.tsx';
import { hasManyTenants, isReseller, labelTags, NameFilters, tenantLink } from './customers.tsx';
import { CARD_CHANGED } from './feeds.ts';
import { graphql } from './generated/gql.ts';
import type { FleetQuery } from './generated/graphql.ts';
import { CARD_STATES } from './labels.ts';
import { cardLink, carrierLink } from './mentions.tsx';
import { REASON_KINDS, reasonTags } from './reasons.tsx';
import { cycleUsageOf } from './usage.tsx';

const FLEET = graphql(`
  query Fleet($filter: CardFilter, $order: CardOrder!, $after: String) {
    page: cards(filter: $filter, order: $order, first: 50, after: $after) {
      nodes {
        id iccid state ...CycleUsage statusCheckedAt retiredAt carrier { ...CardsCarrier }
        tenantId labels phoneNumber stopReasons { kind }
        switchError { category } statusError { category } usageError { category } realNameError { category }
      }
      totalCount totalCountIsExact pageInfo { ...More }
    }
  }
`);

function errorsOf(card: FleetQuery['page']['nodes'][number]): ReactNode {
  const all = [card.switchError, card.statusError, card.usageError, card.realNameError];
  const categories = [...new Set(all.flatMap((problem) => problem?.category ?? []))];
  return (
    categories.length > 0 && (
      <Group gap={4}>
        {categories.map((one) => (
          <span key={one}>{tagOf(CATEGORIES, one)}</span>
        ))}
      </Group>
    )
  );
}

export function Fleet(): ReactNode {
  const { begins, ends, carrier, state, error, retired, after } = useParams();
  const { reason, tenant, label, phone } = useParams();
  const filter = {
    ...useAllowanceFilter(),
    tenantId: tenant,
    label,
    phoneNumber: phone,
    stopReason: oneOf(REASON_KINDS, reason),
    hasStopReason: reason === 'none' ? false : undefined,
    iccidPrefix: begins?.replaceAll(/\s/g, ''),
    iccidSuffix: ends?.replaceAll(/\s/g, ''),
    state: oneOf(CARD_STATES, state),
    hasError: error === 'any' || undefined,
    errorCategory: oneOf(CATEGORIES, error),
    retired: retired === 'yes' || undefined,
  };
  const order = useParams().order === 'usage' ? 'MOST_USAGE' : 'ICCID';
  const orders = [
    { value: '', label: 'ICCID' },
    { value: 'usage', label: t('Most usage first', '用量从高到低') },
  ];
  const on = [changes(CARD_CHANGED, { carrierId: carrier })];
  const listed = { ...filter, carrierId: carrier };
  const load = useLoad(FLEET, { filter: listed, order, after }, { on });
  const errors = [{ value: 'any', label: t('Any error', '任何错误') }, ...optionsOf(CATEGORIES)];
  const reasons = [...optionsOf(REASON_KINDS), { value: 'none', label: t('None', '无') }];
  const shown = [
    { value: '', label: t('Cards in use', '在用的卡') },
    { value: 'yes', label: t('Retired cards', '已退网的卡') },
  ];
  const isNarrowed = [carrier, reason, ...Object.values(filter)].some(Boolean);
  const actions = (
    <>
      <SwitchMatching filter={listed} />
      {isReseller() && !filter.retired && <SetAllowances filter={listed} />}
      <ExportButton
        name="cards"
        needs="VIEWER"
        options={{
          ...filter,
          carrier,
          tenantId: undefined,
          tenant,
          poolId: undefined,
          pool: filter.poolId ?? undefined,
          minAllowancePercent: filter.minAllowancePercent?.toString(),
          hasStopReason: undefined,
          noStopReason: reason === 'none' || undefined,
        }}
      />
      {isReseller() && <AddCard carrierId={carrier} />}
    </>
  );
  return (
    <>
      <Filters end={actions}>
        <TextFilter name="begins" label={t('ICCID begins with', 'ICCID 前缀')} />
        <TextFilter name="ends" label={t('ICCID ends with', 'ICCID 尾号')} width={120} />
        <NameFilters />
        {isReseller() && (
          <ChoiceFilter
            name="carrier"
            label={t('Carrier', '运营商')}
            options={{ kind: 'carrier' }}
          />
        )}
        <ChoiceFilter name="state" label={t('State', '状态')} options={optionsOf(CARD_STATES)} />
        <ChoiceFilter name="reason" label={t('Reason for a stop', '停机原因')} options={reasons} />
        <AllowanceFilters />
        <ChoiceFilter name="error" label={t('Last error', '最近错误')} options={errors} />
        <ChoiceFilter
          name="retired"
          label={t('Show', '显示')}
          options={shown}
          value={filter.retired ? 'yes' : ''}
        />
        <ChoiceFilter
          name="order"
          label={t('Order', '排序')}
          options={orders}
          value={order === 'ICCID' ? '' : 'usage'}
        />
      </Filters>
      <List
        name={t('Fleet', '卡列表')}
        load={load}
        empty={
          <>
            {t('No card matches.', '没有符合条件的卡。')}{' '}
            {!isNarrowed && isReseller() && may('OPERATOR') && (
              <Link to={{ page: 'cards', tab: 'import' }}>
                {t('Import cards from a file', '从文件导入卡')}
              </Link>
            )}
          </>
        }
        columns={[
          [
            t('ICCID and number', 'ICCID 与号码'),
            (row) => (
              <>
                {cardLink(row.iccid)}
                <div>{row.phoneNumber}</div>
              </>
            ),
          ],
          [
            hasManyTenants() ? t('Tenant and labels', '租户与标签') : t('Labels', '标签'),
            (row) => (
              <>
                {hasManyTenants() && <div>{tenantLink(row.tenantId)}</div>}
                {labelTags(row.labels)}
              </>
            ),
          ],
          [
            t('State', '状态'),
            (row) => (
              <>
                {tagOf(CARD_STATES, row.state)}{' '}
                {row.retiredAt && <Tag>{t('Retired', '已退网')}</Tag>} {reasonTags(row)}
              </>
            ),
          ],
          [t('Carrier', '运营商'), (row) => carrierLink(row.carrier)],
          [t('Usage', '用量'), cycleUsageOf],
          [t('State checked', '状态查询时间'), (row) => timeOf(row.statusCheckedAt)],
          [t('Last errors', '最近错误'), errorsOf],
        ]}
      />
    </>
  );
}
