import { type Caller, type EntityManager, scan } from '../../../server/index.ts';
import { type CardFilter, cardsMatching } from '../card-lookups.ts';
import { Card } from '../entities.ts';
import { Pool } from '../pools/entity.ts';
import type { CarrierNames } from './carrier-names.ts';
import { writeSize } from './data-sizes.ts';
import { writeLabels } from './term-cells.ts';

type ListedCard = Card & {
  carrier: string;
  labelList: string;
  allowance: string | null;
  pool: string | null | undefined;
};

const COLUMNS: Record<string, keyof ListedCard> = {
  iccid: 'iccid',
  carrier: 'carrier',
  state: 'state',
  last_switch_at: 'lastSwitchAt',
  status_checked_at: 'statusCheckedAt',
  used_bytes: 'usedBytes',
  real_name_verified: 'realNameVerified',
  retired_at: 'retiredAt',
  created_at: 'createdAt',
  carrier_state: 'carrierState',
  phone_number: 'phoneNumber',
  carrier_reference: 'carrierReference',
  tenant: 'tenantId',
  labels: 'labelList',
  allowance: 'allowance',
};

/** A customer learns nothing of pools. */
export function cardColumnsFor({ tenantIds }: Caller): Record<string, keyof ListedCard> {
  return tenantIds ? COLUMNS : { ...COLUMNS, pool: 'pool' };
}

async function poolNamesOf(em: EntityManager, cards: Card[]): Promise<Map<string, string>> {
  const ids = [...new Set(cards.flatMap(({ poolId }) => poolId ?? []))];
  const pools = ids.length > 0 ? await em.find(Pool, ids, { disableIdentityMap: true }) : [];
  return new Map(pools.map(({ id, name }) => [id, name]));
}

export async function* cardPages(
  em: EntityManager,
  filter: CardFilter,
  carriers: CarrierNames,
): AsyncGenerator<ListedCard[]> {
  for await (const page of scan(em, Card, { $and: cardsMatching(filter) }, ['iccid'])) {
    const pools = await poolNamesOf(em, page);
    yield page.map((card) => ({
      ...card,
      carrier: carriers.codeOf(card.carrierId),
      labelList: writeLabels(card.labels),
      allowance: card.allowanceBytes == null ? null : writeSize(card.allowanceBytes),
      pool: card.poolId && pools.get(card.poolId),
    }));
  }
}
