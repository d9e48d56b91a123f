import {
  type AuditRow,
  countOf,
  Link,
  Mention,
  type ModuleConsole,
  may,
  query,
  t,
} from 'ballast/console';
import { lazy, type ReactNode } from 'react';
import { cutoverAuditActions, cutoverTile } from './files/cutover-overview.tsx';
import { graphql } from './generated/gql.ts';
import { kinds } from './kinds.ts';
import { MESSAGES } from './messages.ts';
import { oversoldTile } from './restrictions/overview.ts';

const View = lazy(() => import('./page.tsx'));

const OVERDUE = graphql(`
  query OverdueReleases {
    page: holds(filter: { onlyOverdue: true }, first: 3) { nodes { hotelId key } totalCount totalCountIsExact }
  }
`);
const ANY_HOTEL = graphql(`query AnyHotel { stockHotels(first: 1) { nodes { hotelId } } }`);

function hotelOf({ target }: AuditRow): ReactNode {
  return (
    <Mention kind="hotel" id={target}>
      {target}
    </Mention>
  );
}

function holdOf({ target, tenantId, after }: AuditRow): ReactNode {
  const to = { page: 'inventory', tab: 'holds', hotel: tenantId ?? '', openHold: target };
  return <Link to={to}>{(after as { key: string }).key}</Link>;
}

export default function inventory(): ModuleConsole {
  return {
    order: 50,
    pages: [{ name: 'inventory', title: t('Inventory', '库存'), View }],
    tiles: [
      {
        title: t('Release pending too long', '待释放过久'),
        advice: t(
          'The rooms of these holds should be free by now. Release them, or look at the jobs.',
          '这些占用的房间本应已释放。请手动释放，或检查后台任务。',
        ),
        allClear: t('No release is overdue.', '没有逾期未完成的释放。'),
        tone: 'warn',
        to: { page: 'inventory', tab: 'holds', state: 'overdue' },
        read: async () => countOf(await query(OVERDUE, {}), (one) => `${one.hotelId} · ${one.key}`),
      },
      oversoldTile(),
      cutoverTile(),
    ],
    firstSteps: [
      may('OPERATOR') && {
        title: t('Give a hotel its rooms', '设置酒店房量'),
        advice: t('Set totals, or import a file.', '设置房量，或导入文件。'),
        to: { page: 'inventory' },
        isDone: async () => (await query(ANY_HOTEL, {})).stockHotels.nodes.length > 0,
      },
    ],
    kinds: kinds(),
    search: async (text) => (await import('./search.tsx')).search(text),
    auditActions: {
      holdRelease: { label: t('Hold released', '释放占用'), target: holdOf },
      stockRestrict: { label: t('Restrictions set', '设置销售限制'), target: hotelOf },
      stockSet: { label: t('Totals set', '设置房量'), target: hotelOf },
      stockRemove: { label: t('Stock removed', '删除库存'), target: hotelOf },
      stockImport: { label: t('Totals imported', '导入房量'), target: hotelOf },
      ...cutoverAuditActions(),
    },
    messages: MESSAGES,
  };
}
