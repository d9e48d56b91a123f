import { type EntityManager, scan } from '../../../server/index.ts';
import { type CardFilter, cardsMatching } from '../card-lookups.ts';
import { Card } from '../entities.ts';
import type { CarrierNames } from './carrier-names.ts';

type ListedCard = Card & { carrier: string };

export const CARD_COLUMNS: Record<string, keyof ListedCard> = {
  iccid: 'iccid',
  carrier: 'carrier',
  state: 'state',
  last_switch_at: 'lastSwitchAt',
  status_checked_at: 'statusCheckedAt',
  used_bytes: 'usedBytes',
  real_name_verified: 'realNameVerified',
  retired_at: 'retiredAt',
  created_at: 'createdAt',
};

export async function* cardPages(
  em: EntityManager,
  filter: CardFilter,
  carriers: CarrierNames,
): AsyncGenerator<ListedCard[]> {
  for await (const page of scan(em, Card, { $and: cardsMatching(filter) }, ['iccid'])) {
    yield page.map((card) => ({ ...card, carrier: carriers.codeOf(card.carrierId) }));
  }
}
