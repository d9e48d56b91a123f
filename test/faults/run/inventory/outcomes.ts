import { holdEventsOf } from './check-hold-endings.ts';
import { decisionsOf } from './check-limits.ts';
import type { History } from './history.ts';
import { ROOMS } from './hotels.ts';
import { versionsDuring } from './spans.ts';

const LARGE_IMPORT_NIGHTS = 5000;

export const NEEDED_OUTCOMES = [
  'deduct refused: TOO_FEW_ROOMS',
  'deduct refused: CLOSED',
  'deduct refused: OUT_OF_ORDER',
  'deduct by route refused',
  'hold refused: CLOSED_TO_ARRIVAL',
  'hold refused: CLOSED_TO_DEPARTURE',
  'hold refused: MIN_NIGHTS',
  'sale by overbooking',
  'night left oversold',
  'hold EXTENDED',
  'hold EXPIRED',
  'holdConfirm refused',
  'holdPlaceAll refused',
  'import of stock refused',
  'import of stock repeated',
  'import of several chunks',
];

export function* outcomesOf(history: History) {
  for (const { kind, answers } of history.operations) {
    if (!/^hold|by route|import of stock|^stock(Import|Restrict)/.test(kind)) continue;
    const [first] = answers[0]!.results;
    if (String(first?.__typename).endsWith('Error')) yield `${kind} refused`;
    if (first?.oversoldCount) yield 'night left oversold';
    if (kind !== 'import of stock') continue;
    if (Number(first?.nights) > LARGE_IMPORT_NIGHTS) yield 'import of several chunks';
    if (answers.some(({ results }) => results[0]?.duplicated)) yield `${kind} repeated`;
  }
  for (const { cause, rooms, used, night, span } of decisionsOf(history)) {
    if (cause) yield `deduct refused: ${cause}`;
    if (rooms <= 0 || used + rooms <= ROOMS.least) continue;
    const versions = history.outside.versions[night] ?? [];
    const { first, last } = versionsDuring(versions, span);
    const during = versions.slice(first, last + 1);
    if (during.every(({ total, overbooking }) => overbooking > 0 && used + rooms > total)) {
      yield 'sale by overbooking';
    }
  }
  for (const { name, refusal } of history.stored.rounds) {
    if (refusal?.name === name) yield `hold refused: ${refusal.cause}`;
  }
  for (const events of holdEventsOf(history).values()) {
    for (const { kind } of events) if (/^(EX|FREED)/.test(kind)) yield `hold ${kind}`;
  }
}
