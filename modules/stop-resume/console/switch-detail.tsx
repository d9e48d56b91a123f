import {
  Action,
  changes,
  Detail,
  Empty,
  Facts,
  Group,
  Link,
  Loaded,
  labelOf,
  mutate,
  outcome,
  t,
  tagOf,
  timelineFact,
  timeOf,
  useLoad,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { isReseller } from './customers.tsx';
import { SWITCH_CHANGED } from './feeds.ts';
import { graphql } from './generated/gql.ts';
import type { OneSwitchQuery, SwitchFragment } from './generated/graphql.ts';
import { ACTIONS, REQUEST_STATES } from './labels.ts';
import { actionText, cardLink, carrierLink } from './mentions.tsx';
import { reasonOf } from './outcomes.ts';

graphql(`
  fragment Switch on SwitchRequest {
    id card { iccid } carrier { ...CardsCarrier } source actor createdAt ...SwitchStanding
  }
`);
const ONE = graphql(`
  query OneSwitch($id: ID!) {
    switchRequest(id: $id) { ...Switch requestId bulkId scene attemptCount updatedAt }
  }
`);
const CANCEL = graphql(`
  mutation SwitchCancel($input: IdInput!) {
    result: switchRequestCancel(input: $input) { __typename ...Refusal }
  }
`);

/** The actors that a customer sees for what it did not ask for. */
const OTHERS = ['reseller', 'ballast'];

/** Only for one that waits. If it is sent while the dialog is open, the server refuses. */
export function CancelSwitch({ request }: { request: SwitchFragment }): ReactNode {
  const mayCancel = isReseller() || !OTHERS.includes(request.actor);
  if (request.state !== 'QUEUED' || !mayCancel) return null;
  const { iccid } = request.card;
  const action = labelOf(ACTIONS, request.action).toLowerCase();
  return (
    <Action<object>
      needs="OPERATOR"
      isRisky
      label={t('Cancel the switch', '取消请求')}
      title={t(`Cancel the waiting ${action} of ${iccid}`, `取消 ${iccid} 等待中的${action}请求`)}
      consequence={t(
        'It will not be sent. A switch that it superseded does not come back.',
        '该请求将不再发送，被它取代的请求也不会恢复。',
      )}
      run={async () => {
        await mutate(CANCEL, { id: request.id });
        return outcome.done(
          t(`Cancelled the ${action} of ${iccid}.`, `已取消 ${iccid} 的${action}请求。`),
        );
      }}
    />
  );
}

function Body({ switchRequest: request }: OneSwitchQuery): ReactNode {
  if (!request) {
    return (
      <Empty>{t('There is no such switch: check the link.', '请求不存在，请检查链接。')}</Empty>
    );
  }
  return (
    <>
      <Facts
        facts={[
          [t('Card', '卡'), cardLink(request.card.iccid)],
          [t('Carrier', '运营商'), carrierLink(request.carrier)],
          [t('Action', '动作'), actionText(request)],
          [t('State', '状态'), tagOf(REQUEST_STATES, request.state)],
          [t('Details', '详情'), reasonOf(request)],
          [t('Calls so far', '已调用次数'), request.attemptCount],
          [t('Why', '原因'), request.scene],
          [t('By', '操作者'), request.actor],
          [t('Started', '发起时间'), timeOf(request.createdAt)],
          [t('Changed', '更新时间'), timeOf(request.updatedAt)],
          timelineFact(request.id),
          [
            t('Bulk switch', '批量停复机'),
            request.bulkId && (
              <Link opens={{ bulk: request.bulkId, switch: '' }}>{request.bulkId}</Link>
            ),
          ],
          [t('Request id', '请求 ID'), request.requestId],
          ['ID', request.id],
        ]}
      />
      <Group>
        <CancelSwitch request={request} />
      </Group>
    </>
  );
}

export function SwitchDetail({ id }: { id: string }): ReactNode {
  const load = useLoad(ONE, { id }, { on: [changes(SWITCH_CHANGED, {})] });
  return (
    <Detail title={t('Switch', '停复机请求')} params={['switch']}>
      <Loaded load={load}>{(data) => <Body {...data} />}</Loaded>
    </Detail>
  );
}
