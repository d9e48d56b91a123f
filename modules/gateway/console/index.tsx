import {
  type AuditAction,
  type AuditRow,
  type Found,
  Link,
  Mention,
  type ModuleConsole,
  may,
  type Option,
  type Params,
  plainOptions,
  query,
  readAll,
  seesAll,
  t,
} from 'ballast/console';
import { lazy, type ReactNode } from 'react';
import { graphql } from './generated/gql.ts';
import type { QuotaInput } from './generated/graphql.ts';
import { MODES } from './labels.ts';
import { MESSAGES } from './messages.ts';
import { sizeOf } from './quotas/labels.ts';
import { optionsOfCarriers } from './shared.ts';
import { tiles } from './tiles.ts';
import { carrierView, groupView } from './views.ts';

const View = lazy(() => import('./page.tsx'));

const CARRIER_NAMES = graphql(`
  query CarrierNames($after: String) {
    page: carriers(first: 100, after: $after) { nodes { id name code } pageInfo { ...More } }
  }
`);
const OPERATIONS = graphql(`
  query Operations($carrierId: ID) { gatewayChoices(carrierId: $carrierId) { operations } }
`);
const ANY_CARRIER = graphql(`query AnyCarrier { carriers(first: 1) { nodes { id } } }`);
const SEARCH = graphql(`
  query GatewaySearch($text: String!, $id: ID!) {
    carrier(id: $id) { id name code }
    carriers(search: $text, first: 5) { nodes { id name code } }
    limitGroup(id: $id) { id name code }
    limitGroups(filter: { search: $text }, first: 5) { nodes { id name code } }
  }
`);

async function carrierOptions(): Promise<Option[]> {
  return optionsOfCarriers(await readAll((after) => query(CARRIER_NAMES, { after })));
}

async function operationOptions(scope?: string): Promise<Option[]> {
  const { gatewayChoices } = await query(OPERATIONS, { carrierId: scope || null });
  return plainOptions(gatewayChoices.operations);
}

async function timeZones(): Promise<Option[]> {
  return plainOptions([...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])]);
}

async function search(text: string): Promise<Found[]> {
  const { carrier, carriers, limitGroup, limitGroups } = await query(SEARCH, { text, id: text });
  const found = (rows: (typeof carrier)[], kind: string, to: (id: string) => Params): Found[] =>
    rows.flatMap((row) => (row ? { kind, title: row.name, detail: row.code, to: to(row.id) } : []));
  return [
    ...found([carrier, ...carriers.nodes], t('Carrier', '运营商'), carrierView),
    ...found([limitGroup, ...limitGroups.nodes], t('Limit group', '限流分组'), groupView),
  ];
}

function value(field: string, stored: unknown): ReactNode {
  if (field === 'carrierId') return <Mention kind="carrier" id={String(stored)} />;
  if (field === 'quotas') return (stored as QuotaInput[]).map(sizeOf).join(', ') || '—';
  if (field !== 'groups') return undefined;
  return (stored as { name: string }[]).map(({ name }) => name).join(', ') || '—';
}

/** What was deleted has no view. */
function audited(label: string, to?: (id: string) => Params): AuditAction {
  const target = ({ target: id, before, after }: AuditRow): ReactNode => {
    const name = ((after ?? before) as { name?: string } | null)?.name ?? id;
    return to ? <Link to={to(id)}>{name}</Link> : name;
  };
  return { label, target, value };
}

const WORDS: ModuleConsole = {
  messages: MESSAGES,
  settingChoices: { 'gateway.limiter.mode': { observe: MODES.OBSERVE, enforce: MODES.ENFORCE } },
};

export default function gateway(): ModuleConsole {
  if (!seesAll('gateway')) return WORDS;
  return {
    order: 20,
    pages: [{ name: 'gateway', title: t('Gateway', '网关'), View }],
    tiles: tiles(),
    firstSteps: [
      may('ADMIN') && {
        title: t('Add a carrier', '添加运营商'),
        advice: t('Then try its protocol, and give it limits.', '然后试调其协议，并设置限额。'),
        to: { page: 'gateway', tab: 'carriers' },
        isDone: async () => (await query(ANY_CARRIER, {})).carriers.nodes.length > 0,
      },
    ],
    kinds: {
      carrier: { options: carrierOptions, to: carrierView },
      operation: { options: operationOptions },
      'time-zone': { options: timeZones },
    },
    settingKinds: { 'gateway.quotas.time_zone': 'time-zone' },
    search,
    auditActions: {
      carrierCreate: audited(t('Carrier added', '添加运营商'), carrierView),
      carrierUpdate: audited(t('Carrier changed', '修改运营商'), carrierView),
      carrierProbe: audited(t('Carrier probed', '探测运营商'), carrierView),
      carrierDelete: audited(t('Carrier deleted', '删除运营商')),
      limitGroupCreate: audited(t('Limit group added', '添加限流分组'), groupView),
      limitGroupUpdate: audited(t('Limit group changed', '修改限流分组'), groupView),
      limitGroupDelete: audited(t('Limit group deleted', '删除限流分组')),
    },
    ...WORDS,
  };
}
