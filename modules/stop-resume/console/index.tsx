import {
  type caller,
  type ModuleConsole,
  may,
  type Option,
  query,
  readAll,
  seesAll,
  t,
} from 'ballast/console';
import { lazy } from 'react';
import { optionsOfCarriers } from '../../gateway/console/shared.ts';
import { auditActions } from './audit.tsx';
import { graphql } from './generated/gql.ts';
import { MESSAGES } from './messages.ts';
import { allowanceTile, poolKind, poolTile } from './pool-overview.ts';
import { tiles } from './tiles.ts';

type Caller = NonNullable<ReturnType<typeof caller>>;

const View = lazy(() => import('./page.tsx'));

const ANY_CARD = graphql(`
  query AnyCard {
    cards(first: 1) { nodes { id } }
    retired: cards(filter: { retired: true }, first: 1) { nodes { id } }
  }
`);

const CARRIERS = graphql(`
  query CardCarrierNames($after: String) {
    page: cardCarriers(first: 100, after: $after) { nodes { id name code } pageInfo { ...More } }
  }
`);

async function carrierOptions(): Promise<Option[]> {
  return optionsOfCarriers(await readAll((after) => query(CARRIERS, { after })));
}

/** A hotel's key is limited to tenants too, and has no use for these pages. */
export async function isRelevant({ tenantIds, modules }: Caller): Promise<boolean> {
  if (!tenantIds || !modules.includes('inventory')) return true;
  const { cards, retired } = await query(ANY_CARD, {});
  return cards.nodes.length + retired.nodes.length > 0;
}

export default function stopResume(): ModuleConsole {
  const isReseller = seesAll('stop-resume');
  return {
    order: 40,
    pages: [{ name: 'cards', title: t('Cards', 'SIM 卡'), View }],
    tiles: [...tiles(), isReseller && poolTile(), allowanceTile()],
    firstSteps: [
      isReseller &&
        may('OPERATOR') && {
          title: t('Import your SIM cards', '导入 SIM 卡'),
          advice: t(
            'From a CSV file, once their carrier is added.',
            '添加运营商后，从 CSV 文件导入。',
          ),
          to: { page: 'cards', tab: 'import' },
          isDone: async () => (await query(ANY_CARD, {})).cards.nodes.length > 0,
        },
    ],
    kinds: {
      cardPool: isReseller ? poolKind : {},
      card: { label: t('Card', '卡'), to: (card) => ({ page: 'cards', card }) },
      switch: {
        label: t('Switch', '停复机请求'),
        to: (id) => ({ page: 'cards', tab: 'switches', switch: id }),
      },
      'bulk-switch': {
        label: t('Bulk switch', '批量停复机'),
        to: (bulk) => ({ page: 'cards', tab: 'bulks', bulk }),
      },
      'switch-record': { label: t('Record', '调用记录') },
      // The gateway offers them to a key that may use it.
      carrier: {
        label: t('Carrier', '运营商'),
        options: seesAll('gateway') || !isReseller ? undefined : carrierOptions,
      },
    },
    search: async (text) => (await import('./search.tsx')).search(text),
    auditActions: auditActions(),
    messages: MESSAGES,
  };
}
