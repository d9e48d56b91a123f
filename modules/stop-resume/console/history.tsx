// The records of calls to switch cards.

import {
  ChoiceFilter,
  type Column,
  changes,
  Empty,
  ExportButton,
  explain,
  Filters,
  instantOf,
  Link,
  List,
  localTimeOf,
  oneOf,
  optionsOf,
  TextFilter,
  t,
  tagOf,
  timeOf,
  useLoad,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { CATEGORIES } from '../../error-classification/console/shared.ts';
import { isReseller } from './customers.tsx';
import { SWITCH_CHANGED } from './feeds.ts';
import { graphql } from './generated/gql.ts';
import type {
  StopResumeRecordFilter,
  SwitchRecordFragment,
  SwitchRecordsQuery,
} from './generated/graphql.ts';
import { ACTIONS, OUTCOMES, SOURCES } from './labels.ts';
import { actionText, cardLink, carrierLink } from './mentions.tsx';

const DAY_MS = 86_400_000;
const USUAL_DAYS = 30;
/** The server's limit for the list. */
const MAX_DAYS = 93;
// A reported switch is no event of a request.
const EVERY_MS = 10_000;

graphql(`
  fragment SwitchRecord on StopResumeRecord {
    id switchRequestId createdAt action source outcome errorCategory carrierCode message scene actor
  }
`);
const RECORDS = graphql(`
  query SwitchRecords($filter: StopResumeRecordFilter!, $after: String) {
    page: stopResumeRecords(filter: $filter, first: 50, after: $after) {
      nodes { ...SwitchRecord card { iccid } carrier { ...CardsCarrier } }
      totalCount totalCountIsExact pageInfo { ...More }
    }
  }
`);

function detailsOf(record: SwitchRecordFragment): ReactNode {
  const { outcome, errorCategory, carrierCode, message, scene } = record;
  const isError = errorCategory && outcome !== 'ALREADY_DONE';
  return (
    <>
      {scene && <div>{scene}</div>}
      {isError && (
        <div>
          {tagOf(CATEGORIES, errorCategory)} {carrierCode} {explain(message)}
        </div>
      )}
    </>
  );
}

export function recordColumns<Row extends SwitchRecordFragment>(
  ...subject: Column<Row>[]
): Column<Row>[] {
  return [
    [
      t('When', '时间'),
      ({ switchRequestId: id, createdAt }) =>
        id ? <Link opens={{ switch: id, card: '' }}>{timeOf(createdAt)}</Link> : timeOf(createdAt),
    ],
    ...subject,
    [t('Action', '动作'), actionText],
    [t('Outcome', '结果'), (row) => tagOf(OUTCOMES, row.outcome)],
    [t('Details', '详情'), detailsOf],
    [t('By', '操作者'), (row) => row.actor],
  ];
}

function Records({ filter }: { filter: StopResumeRecordFilter }): ReactNode {
  const on = [changes(SWITCH_CHANGED, { carrierId: filter.carrierId })];
  return (
    <List
      name={t('History', '历史记录')}
      load={useLoad(RECORDS, { filter, after: useParams().after }, { on, everyMs: EVERY_MS })}
      empty={t('No call matches these filters.', '没有符合筛选条件的调用。')}
      columns={recordColumns<SwitchRecordsQuery['page']['nodes'][number]>(
        ['ICCID', (row) => cardLink(row.card.iccid)],
        [t('Carrier', '运营商'), (row) => carrierLink(row.carrier)],
      )}
    />
  );
}

/** What is not chosen is the 30 days up to the end of today. */
function rangeOf(from: string | undefined, to: string | undefined): { from: string; to: string } {
  const end = instantOf(to) ?? new Date(new Date().setHours(24, 0, 0, 0)).toISOString();
  const start = instantOf(from) ?? new Date(Date.parse(end) - USUAL_DAYS * DAY_MS).toISOString();
  return { from: start, to: end };
}

export function History(): ReactNode {
  const { iccid, carrier, action, source, outcome, error, from, to } = useParams();
  const range = rangeOf(from, to);
  const filter = {
    ...range,
    iccid,
    action: oneOf(ACTIONS, action),
    source: oneOf(SOURCES, source),
    outcome: oneOf(OUTCOMES, outcome),
    errorCategory: oneOf(CATEGORIES, error),
  };
  const days = (Date.parse(range.to) - Date.parse(range.from)) / DAY_MS;
  const time = (name: 'from' | 'to', label: string): ReactNode => (
    <TextFilter name={name} label={label} type="datetime-local" preset={localTimeOf(range[name])} />
  );
  return (
    <>
      <Filters
        end={<ExportButton name="switches" needs="VIEWER" options={{ ...filter, carrier }} />}
      >
        <TextFilter name="iccid" label="ICCID" width={190} />
        {isReseller() && (
          <ChoiceFilter
            name="carrier"
            label={t('Carrier', '运营商')}
            options={{ kind: 'carrier' }}
          />
        )}
        <ChoiceFilter name="action" label={t('Action', '动作')} options={optionsOf(ACTIONS)} />
        <ChoiceFilter name="source" label={t('Source', '来源')} options={optionsOf(SOURCES)} />
        <ChoiceFilter name="outcome" label={t('Outcome', '结果')} options={optionsOf(OUTCOMES)} />
        <ChoiceFilter name="error" label={t('Error', '错误')} options={optionsOf(CATEGORIES)} />
        {time('from', t('From', '开始'))}
        {time('to', t('Until', '结束'))}
      </Filters>
      {days < 0 ? (
        <Empty>{t('“Until” is before “From”.', '“结束”早于“开始”。')}</Empty>
      ) : days > MAX_DAYS ? (
        <Empty>
          {t(
            `The list shows at most ${MAX_DAYS} days. Choose a shorter time, or download this one.`,
            `列表最多显示 ${MAX_DAYS} 天。请缩短时间范围，或直接下载。`,
          )}
        </Empty>
      ) : (
        <Records filter={{ ...filter, carrierId: carrier }} />
      )}
    </>
  );
}
