import type { Gateway, ProbeSource } from '../gateway/index.ts';
import { parametersOf } from './card-calls.ts';
import { Card } from './entities.ts';

/** Offers the status of a carrier's cards, one after another, as the probe of its open circuit. */
export function statusProbes(gateway: Gateway): ProbeSource {
  const lastIccids = new Map<string, string>();
  return async (em, carrierId) => {
    const firstAfter = (iccid: string): Promise<Card | null> =>
      em.findOne(
        Card,
        { carrierId, retiredAt: null, iccid: { $gt: iccid } },
        { orderBy: { iccid: 'asc' } },
      );
    const card = (await firstAfter(lastIccids.get(carrierId) ?? '')) ?? (await firstAfter(''));
    if (!card) return undefined;
    lastIccids.set(carrierId, card.iccid);
    const isDefaultProtocol = !gateway.carriers().get(carrierId)?.protocol;
    const parameters = isDefaultProtocol ? { iccid: card.iccid } : parametersOf(card);
    return { operation: 'QUERY_STATUS', parameters };
  };
}
