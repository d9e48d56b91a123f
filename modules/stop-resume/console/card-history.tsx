// What changed a card's state and reasons, and why.
import {
  bytes,
  type Column,
  changes,
  Heading,
  type Labels,
  Link,
  Loaded,
  labelOf,
  PageOfRows,
  t,
  tagOf,
  timeOf,
  useLoad,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { CARD_CHANGED, SWITCH_CHANGED } from './feeds.ts';
import { graphql } from './generated/gql.ts';
import type { CardHistoryCause, HistoryEntryFragment as Entry } from './generated/graphql.ts';
import { CARD_STATES } from './labels.ts';
import { actionText } from './mentions.tsx';
import { REASON_KINDS } from './reasons.tsx';

const CAUSES: Labels<CardHistoryCause> = {
  SWITCH: ['Switched by Ballast', '由 Ballast 停复机'],
  DOUBTFUL_SWITCH: ['A switch got no clear answer', '停复机结果未知'],
  DOUBT_LANDED: ['The switch in doubt had worked', '已确认停复机生效'],
  DOUBT_NOT_LANDED: ['The switch in doubt had not worked', '已确认停复机未生效'],
  DOUBT_GIVEN_UP: ['The doubt could not be settled', '无法确认停复机结果'],
  STATUS_CHECK: ['Checked after a switch in doubt', '结果未知后查询所得'],
  NO_STATUS: ['The carrier gave no state in time', '运营商未及时返回状态'],
  REPORT: ['Reported by another service', '由其他服务上报'],
  POLL: ['Found at the carrier by polling', '轮询运营商时发现'],
  REFRESH: ['Found at the carrier by a refresh', '手动查询运营商时发现'],
  CORRECTION: ['Corrected by hand', '手动更正'],
  IMPORT: ['Imported from a file', '从文件导入'],
  REQUEST: ['A switch was asked for', '收到停复机请求'],
  CANCELLATION: ['A request was cancelled', '请求已取消'],
  ALLOWANCE: ['Its allowance', '该卡的流量额度'],
  POOL: ['Its pool', '所在流量池'],
};

graphql(`
  fragment HistoryEntry on CardHistoryEntry {
    id createdAt cause stateBefore state carrierState actor usedBytes cycleBytes
    reasonsSet { kind note } reasonsLifted { kind note } switchRequest { id action source }
  }
`);
const HISTORY = graphql(`
  query CardHistory($iccid: String!, $after: String) {
    card(iccid: $iccid) {
      history(first: 10, after: $after) {
        nodes { ...HistoryEntry } totalCount totalCountIsExact pageInfo { ...More }
      }
    }
  }
`);

function reasonsText(reasons: Entry['reasonsSet']): string {
  return reasons
    .map(
      ({ kind, note }) =>
        labelOf(REASON_KINDS, kind) + (note ? t(` (${note})`, `（${note}）`) : ''),
    )
    .join(t(', ', '、'));
}

function changeOf({ stateBefore, state, carrierState, ...entry }: Entry): ReactNode {
  const [set, lifted] = [reasonsText(entry.reasonsSet), reasonsText(entry.reasonsLifted)];
  const isChanged = stateBefore !== state;
  return (
    <>
      {(isChanged || !(set || lifted)) && (
        <div>
          {isChanged && <>{tagOf(CARD_STATES, stateBefore)} → </>}
          {tagOf(CARD_STATES, state)} {carrierState}
        </div>
      )}
      {lifted && <div>{t(`Reason lifted: ${lifted}`, `解除停机原因：${lifted}`)}</div>}
      {set && <div>{t(`Reason set: ${set}`, `新增停机原因：${set}`)}</div>}
    </>
  );
}

function causeOf({ cause, switchRequest: request }: Entry): ReactNode {
  return (
    <>
      <div>{labelOf(CAUSES, cause)}</div>
      {request && <Link opens={{ switch: request.id, card: '' }}>{actionText(request)}</Link>}
    </>
  );
}

function usageOf({ usedBytes, cycleBytes }: Entry): ReactNode {
  if (usedBytes === null || cycleBytes === null) return null;
  const counter = bytes(usedBytes);
  return (
    <>
      <div>{bytes(cycleBytes)}</div>
      {usedBytes !== cycleBytes && t(`Counter: ${counter}`, `运营商计数：${counter}`)}
    </>
  );
}

const columns = (): Column<Entry>[] => [
  [t('When', '时间'), (row) => timeOf(row.createdAt)],
  [t('Change', '变更'), changeOf],
  [t('Cause', '起因'), causeOf],
  [t('Usage then', '当时用量'), usageOf],
  [t('By', '操作者'), (row) => row.actor],
];

export function CardHistory({ iccid }: { iccid: string }): ReactNode {
  // A doubt may end with no change of the card.
  const on = [changes(CARD_CHANGED, { iccid }), changes(SWITCH_CHANGED, { iccid })];
  const load = useLoad(HISTORY, { iccid, after: useParams().afterEntry }, { on });
  return (
    <>
      <Heading>{t('Changes', '变更记录')}</Heading>
      <Loaded load={load}>
        {({ card }) =>
          card && (
            <PageOfRows
              name={t('Its changes', '该卡的变更记录')}
              page={card.history}
              cursor="afterEntry"
              empty={t(
                'Each change of its state or its reasons will be listed here.',
                '状态或停机原因的每次变更都会列在这里。',
              )}
              columns={columns()}
            />
          )
        }
      </Loaded>
    </>
  );
}
