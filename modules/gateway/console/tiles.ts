import {
  countOf,
  explain,
  figure,
  labelOf,
  minutesAgo,
  query,
  type Tile,
  t,
} from 'ballast/console';
import { CATEGORIES } from '../../error-classification/console/shared.ts';
import { graphql } from './generated/gql.ts';
import type { CarrierTrouble, TroubledCarriersQuery } from './generated/graphql.ts';
import { TROUBLES } from './labels.ts';
import { quotaTile } from './quotas/tile.ts';

const TROUBLED = graphql(`
  query TroubledCarriers($trouble: CarrierTrouble!, $from: DateTime!, $to: DateTime!) {
    page: carrierStatsList(trouble: $trouble, from: $from, to: $to, first: 3) {
      nodes { carrier { name } limited wouldLimit failures { category count } }
      totalCount totalCountIsExact
    }
  }
`);

const OPEN = graphql(`
  query OpenCircuitsTile {
    page: carriers(circuitOpen: true, enabled: true, first: 3) {
      nodes { name circuit { problem } } totalCount totalCountIsExact
    }
  }
`);

type Stats = TroubledCarriersQuery['page']['nodes'][number];

function about(
  trouble: CarrierTrouble,
  describe: (stats: Stats) => string,
): Pick<Tile, 'title' | 'to' | 'read'> {
  return {
    title: labelOf(TROUBLES, trouble),
    to: { page: 'gateway', tab: 'trends', span: '5', trouble },
    read: async () =>
      countOf(
        await query(TROUBLED, { trouble, from: minutesAgo(5), to: minutesAgo(0) }),
        (stats) => `${stats.carrier?.name ?? ''}: ${describe(stats)}`,
      ),
  };
}

export function tiles(): Tile[] {
  return [
    {
      title: t('Open circuits', '已熔断的运营商'),
      to: { page: 'gateway', tab: 'live' },
      read: async () =>
        countOf(
          await query(OPEN, {}),
          ({ name, circuit }) => `${name}: ${explain(circuit.problem)}`,
        ),
      advice: t(
        'Automatic work waits for these carriers. A refused account needs mending.',
        '自动任务正在等待这些运营商。账号被拒时需要人工修复。',
      ),
      allClear: t('No circuit is open.', '没有已熔断的运营商。'),
      tone: 'bad',
    },
    {
      ...about('FAILING', ({ failures: [most] }) =>
        most ? `${labelOf(CATEGORIES, most.category)} ${figure(most.count)}` : '',
      ),
      advice: t(
        'Most of their calls failed in the last five minutes. Check the address and the account.',
        '最近五分钟内多数调用失败，请检查接口地址和账号。',
      ),
      allClear: t('No carrier fails most of its calls.', '没有多数调用失败的运营商。'),
      tone: 'bad',
    },
    {
      ...about('LIMITED', ({ limited, wouldLimit, failures }) => {
        const throttled = failures.find(({ category }) => category === 'UPSTREAM_THROTTLED');
        return figure(limited + wouldLimit + (throttled?.count ?? 0));
      }),
      advice: t('Calls over a limit in the last five minutes.', '最近五分钟内超出限额的调用。'),
      allClear: t('No call was over a limit in five minutes.', '最近五分钟没有调用超出限额。'),
      tone: 'warn',
    },
    quotaTile(),
  ];
}
