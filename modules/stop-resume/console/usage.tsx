import {
  bytes,
  Chart,
  ChoiceFilter,
  changes,
  Empty,
  ExportButton,
  Facts,
  Filters,
  Heading,
  List,
  Loaded,
  Rows,
  TextFilter,
  t,
  timeOf,
  useLoad,
  useParams,
} from 'ballast/console';
import { type ReactNode } from 'react';
import { isReseller } from './customers.tsx';
import { CARD_CHANGED } from './feeds.ts';
import { graphql } from './generated/gql.ts';
import type { CardUsageQuery, CycleUsageFragment } from './generated/graphql.ts';
import { cardLink, carrierLink } from './mentions.tsx';

const DAY_MS = 86_400_000;
const MIB = 1024 ** 2;

graphql(`
  fragment CycleUsage on Card { allowanceBytes usedBytes cycle { firstDay lastDay bytes } }
`);

const ONE = graphql(`
  query CardUsage($iccid: String!) {
    card(iccid: $iccid) {
      ...CycleUsage usageMeasuredAt
      usageDays { day bytes }
      pastCycles { firstDay lastDay bytes }
    }
  }
`);

const RANKING = graphql(`
  query UsageRanking($filter: CardFilter, $after: String) {
    page: cards(filter: $filter, order: MOST_USAGE, first: 50, after: $after) {
      nodes { id iccid carrier { ...CardsCarrier } usageMeasuredAt ...CycleUsage }
      totalCount totalCountIsExact pageInfo { ...More }
    }
  }
`);

type Card = NonNullable<CardUsageQuery['card']>;

function spanOf({ firstDay, lastDay }: Pick<Card['cycle'], 'firstDay' | 'lastDay'>): string {
  return t(`${firstDay} to ${lastDay}`, `${firstDay} 至 ${lastDay}`);
}

/** Nothing for a card that has neither a reading nor an allowance. */
export function cycleUsageOf({ cycle, allowanceBytes, usedBytes }: CycleUsageFragment): ReactNode {
  const used = bytes(cycle.bytes);
  if (allowanceBytes === null) return usedBytes !== null && used;
  return t(`${used} of ${bytes(allowanceBytes)}`, `${used} / ${bytes(allowanceBytes)}`);
}

function UsageChart({ cycle, usageDays, allowanceBytes }: Card): ReactNode {
  const first = Date.parse(cycle.firstDay);
  const length = (Date.parse(cycle.lastDay) - first) / DAY_MS + 1;
  const days = Array.from({ length }, (_, index) =>
    new Date(first + index * DAY_MS).toISOString().slice(0, 10),
  );
  const used = new Map(usageDays.map((one) => [one.day, one.bytes]));
  const lastUsed = usageDays.at(-1)?.day ?? '';
  const totalOn = (day: string): number =>
    usageDays.reduce((sum, one) => (one.day <= day ? sum + one.bytes : sum), 0);
  const allowance = {
    label: t('Allowance', '额度'),
    tone: 'bad',
    isDashed: true,
    values: days.map(() => allowanceBytes),
  } as const;
  return (
    <Chart
      name={t('Usage by day in this cycle', '本周期每日用量')}
      times={days}
      isByDay
      format={bytes}
      lines={[
        {
          label: t('That day', '当日'),
          tone: 'busy',
          isBars: true,
          values: days.map((day) => used.get(day) ?? null),
        },
        {
          label: t('So far', '累计'),
          tone: 'good',
          values: days.map((day) => (day <= lastUsed ? totalOn(day) : null)),
        },
        ...(allowanceBytes === null ? [] : [allowance]),
      ]}
    />
  );
}

function Body({ iccid, card }: { iccid: string; card: Card }): ReactNode {
  return (
    <>
      <Facts
        facts={[
          [t('Billing cycle', '计费周期'), spanOf(card.cycle)],
          [t('Used in this cycle', '本周期用量'), cycleUsageOf(card)],
          [t('Last reading', '最近读数时间'), timeOf(card.usageMeasuredAt)],
        ]}
      />
      {card.usageDays.length > 0 ? (
        <UsageChart {...card} />
      ) : (
        <Empty>{t('No usage is known for this cycle.', '本周期暂无用量。')}</Empty>
      )}
      {card.pastCycles.length > 0 && (
        <Rows
          name={t('Past cycles', '以往周期')}
          rows={card.pastCycles}
          keyOf={({ firstDay }) => firstDay}
          empty={null}
          columns={[
            [t('Past cycle', '以往周期'), spanOf],
            [t('Usage', '用量'), (row) => bytes(row.bytes)],
          ]}
        />
      )}
      {card.usageMeasuredAt && (
        <div>
          <ExportButton name="usage" needs="VIEWER" options={{ iccid }} />
        </div>
      )}
    </>
  );
}

/** A part of a card's details. */
export function CardUsage({ iccid }: { iccid: string }): ReactNode {
  const load = useLoad(ONE, { iccid }, { on: [changes(CARD_CHANGED, { iccid })] });
  return (
    <>
      <Heading>{t('Data usage', '流量使用')}</Heading>
      <Loaded load={load}>{({ card }) => card && <Body iccid={iccid} card={card} />}</Loaded>
    </>
  );
}

/** The cards that have used most, and the export of their days. */
export function UsageRanking(): ReactNode {
  const { carrier, least, firstDay, lastDay, after } = useParams();
  const mebibytes = Number(least ?? 0);
  const isNumber = mebibytes >= 0 && Number.isSafeInteger(Math.ceil(mebibytes * MIB));
  const filter = { carrierId: carrier, minCycleBytes: isNumber ? mebibytes * MIB : null };
  const on = [changes(CARD_CHANGED, { carrierId: carrier })];
  const load = useLoad(RANKING, { filter, after }, { on });
  const exporting = (
    <>
      <TextFilter name="firstDay" type="date" label={t('Export from', '导出起始日')} />
      <TextFilter name="lastDay" type="date" label={t('Export to', '导出截止日')} />
      <div style={{ alignSelf: 'end' }}>
        <ExportButton
          name="usage"
          needs="VIEWER"
          options={{ carrier, from: firstDay, to: lastDay }}
        />
      </div>
    </>
  );
  return (
    <>
      <Filters end={exporting}>
        {isReseller() && (
          <ChoiceFilter
            name="carrier"
            label={t('Carrier', '运营商')}
            options={{ kind: 'carrier' }}
          />
        )}
        <TextFilter
          name="least"
          label={t('At least (MiB)', '用量至少（MiB）')}
          error={isNumber ? undefined : t('Enter a number.', '请输入数字。')}
        />
      </Filters>
      <List
        name={t('Cards by usage', '按用量排列的卡')}
        load={load}
        empty={t('No card matches.', '没有符合条件的卡。')}
        columns={[
          ['ICCID', (row) => cardLink(row.iccid)],
          [t('Used in this cycle', '本周期用量'), cycleUsageOf],
          [t('Billing cycle', '计费周期'), (row) => spanOf(row.cycle)],
          [t('Carrier', '运营商'), (row) => carrierLink(row.carrier)],
          [t('Last reading', '最近读数时间'), (row) => timeOf(row.usageMeasuredAt)],
        ]}
      />
    </>
  );
}
