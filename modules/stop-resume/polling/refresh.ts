import { audit, ConflictError, parse, type RequestContext, z } from '../../../server/index.ts';
import { databaseNow } from '../../../server/public/database.ts';
import { findCard, lockCard, noSuchCard } from '../cards.ts';
import type { Card } from '../entities.ts';
import { iccid } from '../iccid.ts';
import type { Context } from '../settings.ts';
import { ask, clockFrom } from './ask.ts';
import { CHECK_NAMES, type Check } from './checks.ts';
import { type Outlets, saveResults } from './results.ts';

const refresh = z.object({
  iccid,
  checks: z.array(z.enum(CHECK_NAMES)).min(1, 'must name a check, or be left out').nullish(),
});

export interface Refresh {
  iccid: string;
  checks?: Check[] | null;
}

function factsOf({ state, usedBytes = null, realNameVerified = null }: Card): object {
  return { state, usedBytes, realNameVerified };
}

/** Asks the carrier at once, whatever the limit says. Never call it inside a transaction. */
export async function refreshCard(
  context: Context,
  outlets: Outlets,
  request: Pick<RequestContext, 'em' | 'caller' | 'transaction'>,
  input: Refresh,
): Promise<Card> {
  const wanted = parse(refresh, input);
  const checks = CHECK_NAMES.filter((check) => wanted.checks?.includes(check) ?? true);
  const asked = await findCard(request.em, wanted.iccid);
  if (!asked) throw noSuchCard();
  if (asked.retiredAt)
    throw new ConflictError('This card is retired: put it back with cardUpdate.');
  const now = clockFrom(await databaseNow(request.em));
  const asRead = { ...asked };
  const results = await Promise.all(
    checks.map((check) => ask(context, asRead, check, { exemption: 'MANUAL_REFRESH', now })),
  );
  return request.transaction(async (transaction) => {
    const card = await lockCard(transaction, { id: asked.id });
    if (!card) throw noSuchCard();
    const before = factsOf(card);
    const cause = { kind: 'REFRESH', actor: request.caller.actor } as const;
    await saveResults(transaction, outlets, [card], results, cause);
    // Its allowance may have stopped it.
    await transaction.em.refresh(card);
    await audit(transaction, request.caller, {
      action: 'cardRefresh',
      target: card.iccid,
      before,
      after: { ...factsOf(card), checks },
    });
    return card;
  });
}
