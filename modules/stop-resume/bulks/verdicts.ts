// What a bulk does with each card. The preview and the bulk both ask here.
import { type EntityManager, query } from '../../../server/index.ts';
import type { Gateway } from '../../gateway/index.ts';
import type { BulkSwitch, SkippedCard } from '../entities.ts';
import { effectOf } from '../reasons/rules.ts';
import { readStandings, type StandingCard } from '../reasons/store.ts';
import { OPPOSITE, type SwitchOrigin, WANTED_STATE } from '../states.ts';

export type Terms = Pick<BulkSwitch, 'action' | 'skipAlreadyInState' | 'tenantIds'>;

export interface Judged {
  card: StandingCard;
  verdict: 'SENT' | 'WITHHELD' | SkippedCard['reason'];
  /** It has a queued request. */
  waits: boolean;
}

interface Pending {
  id: string;
  waits: boolean;
  isContested: boolean;
}

// Contested: a switch the other way may still land, be sent, or be retried as the card's last wish.
// Only a bulk that skips cards needs to know.
const PENDING = `
  select id,
    exists (select from stop_resume_request where card_id = card.id and state = 'QUEUED') as waits,
    case when $3::boolean then recheck_at is not null
      or exists (
        select from stop_resume_request
        where card_id = card.id and action = $2 and state in ('QUEUED', 'RUNNING', 'UNCONFIRMED'))
      or (select action = $2 and state = 'FAILED' from stop_resume_request
          where card_id = card.id and state <> 'WITHHELD' order by rank desc limit 1) is true
    else false end as "isContested"
  from stop_resume_card as card where id = any($1::uuid[])`;

export function originOfBulk({ tenantIds }: Terms): SwitchOrigin {
  return tenantIds ? 'CUSTOMER' : 'RESELLER';
}

function verdictOf(
  terms: Terms,
  card: StandingCard,
  { isCallable, isContested }: Record<'isCallable' | 'isContested', boolean>,
): Judged['verdict'] {
  const { action, tenantIds, skipAlreadyInState } = terms;
  // It may have gone to another tenant since it was selected.
  if (tenantIds && !(card.tenantId && tenantIds.includes(card.tenantId))) return 'NOT_FOUND';
  if (card.retiredAt) return 'RETIRED';
  if (!isCallable) return 'NO_BASE_URL';
  const wish = { action, source: 'AUTOMATIC', origin: originOfBulk(terms) } as const;
  const effect = effectOf(card, { ...wish, actor: '', note: null, at: '' }, null);
  if (typeof effect === 'string') return effect;
  if (!effect.isSent) return 'WITHHELD';
  const isThere = card.state === WANTED_STATE[action] && !isContested;
  return skipAlreadyInState && isThere ? 'ALREADY_IN_STATE' : 'SENT';
}

/** To act on the verdicts, lock the cards first. */
export async function judge(
  em: EntityManager,
  gateway: Gateway,
  terms: Terms,
  cardIds: string[],
): Promise<Judged[]> {
  const cards = await readStandings(em, cardIds);
  const rows = await query<Pending>(em, PENDING, [
    cardIds,
    OPPOSITE[terms.action],
    terms.skipAlreadyInState,
  ]);
  const pending = new Map(rows.map((row) => [row.id, row]));
  const callable = new Set<string>();
  for (const id of new Set(cards.map(({ carrierId }) => carrierId)))
    if ((await gateway.findCarrier(id))?.baseUrl) callable.add(id);
  return cards.map((card) => {
    const { waits, isContested } = pending.get(card.id) as Pending;
    const isCallable = callable.has(card.carrierId);
    return { card, waits, verdict: verdictOf(terms, card, { isCallable, isContested }) };
  });
}

export function skippedOf(judged: Judged[]): SkippedCard[] {
  return judged.flatMap(({ card: { iccid }, verdict: reason }) =>
    reason === 'SENT' || reason === 'WITHHELD' ? [] : { iccid, reason },
  );
}
