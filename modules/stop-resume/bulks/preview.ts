import { type Caller, type EntityManager, query } from '../../../server/index.ts';
import { yieldToOthers } from '../../../server/public/work.ts';
import type { Gateway } from '../../gateway/index.ts';
import type { SkippedCard } from '../entities.ts';
import { WANTED_STATE } from '../states.ts';
import type { SkipCounts } from './lookups.ts';
import {
  byIccid,
  CHUNK_SIZE,
  findSelected,
  type Matching,
  type SelectionInput,
  selectionOf,
} from './selection.ts';
import { type Judged, judge, skippedOf, type Terms } from './verdicts.ts';

/** How many cards a filter's preview lists for each reason. */
export const MAX_EXAMPLES = 20;

/** What the preview needs of its API request. */
interface Reader {
  em: EntityManager;
  caller: Caller;
  signal: AbortSignal;
  longRead<Result>(read: (em: EntityManager) => Promise<Result>): Promise<Result>;
}

export class BulkPreview {
  cardCount = 0;
  alreadyInState = 0;
  wouldSupersede = 0;
  wouldStayStopped = 0;
  readonly skipCounts: SkipCounts = {};
  readonly skipped: SkippedCard[] = [];
  readonly terms: Terms;
  readonly #maxExamples: number;

  constructor(terms: Terms, maxExamples: number) {
    this.terms = terms;
    this.#maxExamples = maxExamples;
  }

  add(judged: Judged[]): void {
    const { action, skipAlreadyInState } = this.terms;
    for (const { card, verdict, waits } of judged) {
      if (verdict === 'SENT' || verdict === 'WITHHELD') this.cardCount++;
      if (verdict === 'WITHHELD') this.wouldStayStopped++;
      if (verdict === 'SENT' && waits) this.wouldSupersede++;
      const isSentAnyway =
        !skipAlreadyInState && verdict === 'SENT' && card.state === WANTED_STATE[action];
      if (isSentAnyway || verdict === 'ALREADY_IN_STATE') this.alreadyInState++;
    }
    this.skip(skippedOf(judged));
  }

  skip(cards: SkippedCard[]): void {
    for (const card of cards) {
      const count = (this.skipCounts[card.reason] ?? 0) + 1;
      this.skipCounts[card.reason] = count;
      if (count <= this.#maxExamples) this.skipped.push(card);
    }
  }
}

/** A cursor runs the filter once, where pages might each have to sort all that it matches. */
async function* chunksOf(
  em: EntityManager,
  { sql, parameters }: Matching,
): AsyncIterable<string[]> {
  await em.execute(`declare bulk_preview no scroll cursor for ${sql}`, parameters);
  for (;;) {
    const cards = await query<{ id: string }>(em, `fetch ${CHUNK_SIZE} from bulk_preview`);
    yield cards.map(({ id }) => id);
    if (cards.length < CHUNK_SIZE) break;
  }
  await query(em, 'close bulk_preview');
}

export async function previewBulk(
  gateway: Gateway,
  reader: Reader,
  input: SelectionInput,
): Promise<BulkPreview> {
  const { em, caller, signal } = reader;
  const selection = selectionOf(em, caller, input);
  const terms = {
    action: input.action,
    skipAlreadyInState: input.skipAlreadyInState ?? false,
    tenantIds: caller.tenantIds && [...caller.tenantIds],
  };
  const preview = new BulkPreview(terms, 'iccids' in selection ? Infinity : MAX_EXAMPLES);
  const found = await findSelected(em, caller, selection);
  if ('cardIds' in found) {
    preview.skip(found.missing);
    preview.add(await judge(em, gateway, terms, found.cardIds));
  } else {
    await reader.longRead(async (longEm) => {
      for await (const cardIds of chunksOf(longEm, found)) {
        preview.add(await judge(longEm, gateway, terms, cardIds));
        await yieldToOthers();
        signal.throwIfAborted();
      }
    });
  }
  preview.skipped.sort(byIccid);
  return preview;
}
