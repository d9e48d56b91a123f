import {
  countOf,
  duration,
  labelOf,
  localTimeOf,
  minutesAgo,
  query,
  readAll,
  type Tile,
  type TileCount,
  t,
} from 'ballast/console';
import { isReseller } from './customers.tsx';
import { graphql } from './generated/gql.ts';
import type { SwitchRequestFilter } from './generated/graphql.ts';
import { CHECKS } from './labels.ts';
import { lags } from './lag.ts';

const DAY_MINUTES = 1440;
const SWITCHES = { page: 'cards', tab: 'switches' };

const REQUESTS = graphql(`
  query SwitchesToSee($filter: SwitchRequestFilter!) {
    page: switchRequests(filter: $filter, first: 3) {
      nodes { card { iccid } carrier { name } } totalCount totalCountIsExact
    }
  }
`);
const LAGS = graphql(`
  query PollingLags($after: String) {
    page: cardCarriers(enabled: true, first: 100, after: $after) {
      nodes { name polling { check intervalSeconds lagSeconds } } pageInfo { ...More }
    }
  }
`);

async function countSwitches(filter: SwitchRequestFilter): Promise<TileCount> {
  return countOf(await query(REQUESTS, { filter }), ({ card, carrier }) =>
    [card.iccid, carrier?.name].filter(Boolean).join(' · '),
  );
}

async function countLags(): Promise<TileCount> {
  const carriers = await readAll((after) => query(LAGS, { after }));
  const examples = carriers.flatMap(({ name, polling }) =>
    polling
      .filter(lags)
      .map((one) => `${name} · ${labelOf(CHECKS, one.check)} · ${duration(one.lagSeconds ?? 0)}`),
  );
  return { count: examples.length, examples };
}

export const tiles = (): (Tile | false)[] => [
  isReseller() && {
    title: t('Switches waiting for a carrier that is off', '等待已停用运营商的停复机'),
    advice: t('Turn the carrier on, or cancel them.', '请启用运营商，或取消这些请求。'),
    allClear: t('No switch waits for one.', '没有此类请求。'),
    tone: 'bad',
    to: { ...SWITCHES, state: 'carrier' },
    read: () => countSwitches({ waitsForCarrier: true }),
  },
  {
    title: t('Switches in doubt', '结果未知的停复机'),
    advice: t('The carrier has not confirmed them yet.', '运营商尚未确认结果。'),
    allClear: t('Every switch has its answer.', '所有停复机都已有结果。'),
    tone: 'warn',
    to: { ...SWITCHES, state: 'UNCONFIRMED' },
    read: () => countSwitches({ states: ['UNCONFIRMED'] }),
  },
  {
    title: t('Failed switches', '失败的停复机'),
    advice: t(
      'In the last 24 hours. Mend the cause, and retry them.',
      '最近 24 小时内失败。请排除原因后重试。',
    ),
    allClear: t('None failed in 24 hours.', '最近 24 小时没有失败。'),
    tone: 'warn',
    get to() {
      return { ...SWITCHES, state: 'FAILED', from: localTimeOf(minutesAgo(DAY_MINUTES)) };
    },
    read: () => countSwitches({ states: ['FAILED'], from: minutesAgo(DAY_MINUTES) }),
  },
  isReseller() && {
    title: t('Polling that lags', '滞后的轮询'),
    advice: t(
      'What is known of these cards is old. Raise the limit, or lengthen the interval.',
      '这些卡的信息已过时。请提高限额，或延长间隔。',
    ),
    allClear: t('No polling is behind.', '没有滞后的轮询。'),
    tone: 'warn',
    to: { page: 'cards', tab: 'polling' },
    read: countLags,
  },
];
