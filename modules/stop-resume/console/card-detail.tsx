import {
  bytes,
  changes,
  Detail,
  Empty,
  Facts,
  Group,
  Heading,
  Link,
  Loaded,
  PageOfRows,
  Tag,
  t,
  tagOf,
  timelineFact,
  timeOf,
  useLoad,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { allowanceFacts, EditAllowance } from './allowances.tsx';
import { CardActions } from './card-actions.tsx';
import { EditCard, PutCardBack, RetireCard } from './card-editing.tsx';
import { CardHistory } from './card-history.tsx';
import { isReseller, labelTags, tenantLink } from './customers.tsx';
import { CARD_CHANGED, SWITCH_CHANGED } from './feeds.ts';
import { graphql } from './generated/gql.ts';
import type { OneCardQuery } from './generated/graphql.ts';
import { recordColumns } from './history.tsx';
import { CARD_STATES, REQUEST_STATES } from './labels.ts';
import { actionText, carrierLink, problemOf } from './mentions.tsx';
import { reasonOf } from './outcomes.ts';
import { reasonFacts } from './reasons.tsx';
import { CancelSwitch } from './switch-detail.tsx';
import { CardUsage } from './usage.tsx';

const ONE = graphql(`
  query OneCard($iccid: String!, $after: String) {
    card(iccid: $iccid) {
      iccid state carrier { ...CardsCarrier } usedBytes realNameVerified retiredAt
      carrierState carrierReference phoneNumber tenantId labels
      switchError { ...CardProblem } ...CardChecks ...CardReasons
      ...CardTerms
      records(first: 20, after: $after) {
        nodes { ...SwitchRecord } totalCount totalCountIsExact pageInfo { ...More }
      }
    }
    switchRequests(filter: { iccid: $iccid }, first: 1) { nodes { ...Switch } }
  }
`);

function checked(fact: ReactNode, at: string | null): ReactNode {
  return (
    fact && (
      <>
        {fact}{' '}
        {at && (
          <>
            · {t('checked', '查询于')} {timeOf(at)}
          </>
        )}
      </>
    )
  );
}

function Body({ card, switchRequests }: OneCardQuery): ReactNode {
  if (!card) {
    return (
      <Empty>{t('There is no such card: check the ICCID.', '卡不存在，请检查 ICCID。')}</Empty>
    );
  }
  const [last] = switchRequests.nodes;
  const { usedBytes, realNameVerified, retiredAt } = card;
  const verified = realNameVerified ? t('Verified', '已实名') : t('Not verified', '未实名');
  return (
    <>
      <Facts
        facts={[
          [
            t('In Ballast', '登记状态'),
            retiredAt && (
              <>
                <Tag>{t('Retired', '已退网')}</Tag> {timeOf(retiredAt)}
              </>
            ),
          ],
          [t('State', '状态'), checked(tagOf(CARD_STATES, card.state), card.statusCheckedAt)],
          ...reasonFacts(card),
          ...allowanceFacts(card),
          [t('State at the carrier', '运营商侧状态'), card.carrierState],
          [t('Carrier', '运营商'), carrierLink(card.carrier)],
          timelineFact(card.iccid),
          [t('Reference at the carrier', '运营商侧编号'), card.carrierReference],
          [t('Phone number', '号码'), card.phoneNumber],
          [t('Tenant', '租户'), tenantLink(card.tenantId)],
          [t('Labels', '标签'), labelTags(card.labels)],
          [
            t("Carrier's counter", '运营商侧用量'),
            checked(usedBytes !== null && bytes(usedBytes), card.usageCheckedAt),
          ],
          [
            t('Real name', '实名'),
            checked(realNameVerified !== null && verified, card.realNameCheckedAt),
          ],
          [
            t('Last switch', '最近停复机'),
            last && (
              <>
                <Link to={{ page: 'cards', tab: 'switches', iccid: card.iccid }}>
                  {actionText(last)}
                </Link>{' '}
                {tagOf(REQUEST_STATES, last.state)} {reasonOf(last)}
              </>
            ),
          ],
          [t('Switch error', '停复机错误'), problemOf(card.switchError)],
          [t('State error', '状态查询错误'), problemOf(card.statusError)],
          [t('Usage error', '用量查询错误'), problemOf(card.usageError)],
          [t('Real-name error', '实名查询错误'), problemOf(card.realNameError)],
        ]}
      />
      <Group gap="xs">
        {retiredAt ? (
          isReseller() && <PutCardBack card={card} />
        ) : (
          <>
            <CardActions card={card} />
            {last && <CancelSwitch request={last} />}
            {isReseller() && <EditCard card={card} />}
            {isReseller() && <EditAllowance card={card} />}
            {isReseller() && <RetireCard card={card} />}
          </>
        )}
      </Group>
      <CardUsage iccid={card.iccid} />
      <CardHistory iccid={card.iccid} />
      <Heading>{t('Calls to the carrier', '停复机调用记录')}</Heading>
      <PageOfRows
        name={t('Its calls', '该卡的停复机调用')}
        page={card.records}
        cursor="afterRecord"
        empty={t(
          'Each call to stop or resume it will be listed here.',
          '每次停机或复机调用都会列在这里。',
        )}
        columns={recordColumns()}
      />
    </>
  );
}

export function CardDetail({ iccid }: { iccid: string }): ReactNode {
  const on = [changes(CARD_CHANGED, { iccid }), changes(SWITCH_CHANGED, { iccid })];
  const load = useLoad(ONE, { iccid, after: useParams().afterRecord }, { on });
  return (
    <Detail
      title={t(`Card ${iccid}`, `卡 ${iccid}`)}
      params={['card', 'afterEntry', 'afterRecord']}
    >
      <Loaded load={load}>{(data) => <Body {...data} />}</Loaded>
    </Detail>
  );
}
