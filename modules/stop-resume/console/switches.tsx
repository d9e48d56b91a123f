import {
  ChoiceFilter,
  type Column,
  changes,
  ExportButton,
  Filters,
  Group,
  instantOf,
  Link,
  List,
  oneOf,
  optionsOf,
  TextFilter,
  TimeFilters,
  t,
  tagOf,
  timeOf,
  useLoad,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { isReseller } from './customers.tsx';
import { SWITCH_CHANGED } from './feeds.ts';
import { graphql } from './generated/gql.ts';
import type { SwitchFragment, SwitchRequestFilter } from './generated/graphql.ts';
import { ACTIONS, REQUEST_STATES, SOURCES } from './labels.ts';
import { actionText, cardLink, carrierLink } from './mentions.tsx';
import { reasonOf } from './outcomes.ts';
import { RetryFailed } from './retry.tsx';
import { CancelSwitch } from './switch-detail.tsx';

const REQUESTS = graphql(`
  query SwitchRequests($filter: SwitchRequestFilter, $after: String) {
    page: switchRequests(filter: $filter, first: 50, after: $after) {
      nodes { ...Switch } totalCount totalCountIsExact pageInfo { ...More }
    }
  }
`);

// Turning a carrier on or off, or its circuit, is no event of a switch.
const EVERY_MS = 10_000;

/** Few rows can be cancelled, so the button has no column of its own. */
function detailsOf(request: SwitchFragment): ReactNode {
  if (request.state !== 'QUEUED') return reasonOf(request);
  return (
    <Group gap="xs" justify="space-between">
      {reasonOf(request)}
      <CancelSwitch request={request} />
    </Group>
  );
}

export function RequestList(props: { filter: SwitchRequestFilter; cursor: string }): ReactNode {
  const { filter, cursor } = props;
  const on = [changes(SWITCH_CHANGED, { bulkId: filter.bulkId, carrierId: filter.carrierId })];
  const load = useLoad(REQUESTS, { filter, after: useParams()[cursor] }, { on, everyMs: EVERY_MS });
  // All of a bulk's have the same.
  const origin: Column<SwitchFragment>[] = [
    [
      t('Started', '发起时间'),
      (row) => <Link opens={{ switch: row.id }}>{timeOf(row.createdAt)}</Link>,
    ],
    [t('Action', '动作'), actionText],
  ];
  return (
    <List
      name={filter.bulkId ? t('Its switches', '本批次的请求') : t('Switches', '停复机')}
      load={load}
      cursor={cursor}
      empty={t('No switch matches these filters.', '没有符合筛选条件的请求。')}
      columns={[
        ...(filter.bulkId ? [] : origin),
        ['ICCID', (row) => cardLink(row.card.iccid)],
        [t('Carrier', '运营商'), (row) => carrierLink(row.carrier)],
        [t('State', '状态'), (row) => tagOf(REQUEST_STATES, row.state)],
        [t('Details', '详情'), detailsOf],
      ]}
    />
  );
}

/** What can be done with all the requests that a list shows. */
export function ListActions({ filter }: { filter: SwitchRequestFilter }): ReactNode {
  const { carrierId: carrier, bulkId: bulk, states, iccid, action, source, from, to } = filter;
  if (filter.waitsForCarrier) return null;
  const [state] = [states ?? []].flat();
  const options = { carrier, bulk, state, iccid, action, source, from, to };
  return (
    <>
      {(!state || state === 'FAILED') && <RetryFailed filter={filter} />}
      <ExportButton name="switch-requests" needs="VIEWER" options={options} />
    </>
  );
}

export function Switches(): ReactNode {
  const { iccid, carrier: carrierId, state, action, source, from, to } = useParams();
  const chosen = oneOf(REQUEST_STATES, state);
  const states = [
    ...optionsOf(REQUEST_STATES),
    { value: 'carrier', label: t('Waiting for a carrier that is off', '等待已停用的运营商') },
  ];
  const filter = {
    iccid,
    carrierId,
    states: chosen && [chosen],
    waitsForCarrier: state === 'carrier' || undefined,
    action: oneOf(ACTIONS, action),
    source: oneOf(SOURCES, source),
    from: instantOf(from),
    to: instantOf(to),
  };
  return (
    <>
      <Filters end={<ListActions filter={filter} />}>
        <TextFilter name="iccid" label="ICCID" width={190} />
        {isReseller() && (
          <ChoiceFilter
            name="carrier"
            label={t('Carrier', '运营商')}
            options={{ kind: 'carrier' }}
          />
        )}
        <ChoiceFilter name="state" label={t('State', '状态')} options={states} />
        <ChoiceFilter name="action" label={t('Action', '动作')} options={optionsOf(ACTIONS)} />
        <ChoiceFilter name="source" label={t('Source', '来源')} options={optionsOf(SOURCES)} />
        <TimeFilters />
      </Filters>
      <RequestList cursor="after" filter={filter} />
    </>
  );
}
