import type { History, Limits, Round } from './history.ts';
import { nightsBetween } from './hotels.ts';
import { spansOf, versionsDuring } from './spans.ts';

/** By cause: the date whose limits decide, and whether they forbid the stay. */
function rulesOf({ checkIn, checkOut, qty, movedFrom }: Round) {
  const kept = movedFrom && movedFrom.qty >= qty ? movedFrom : undefined;
  const keepsArrival = kept?.checkIn === checkIn;
  const keepsLength = keepsArrival && checkOut >= kept.checkOut;
  const rules: Record<string, [date: string, forbids: (limits: Limits) => boolean]> = {
    CLOSED_TO_ARRIVAL: [checkIn, ({ closedToArrival }) => closedToArrival && !keepsArrival],
    MIN_NIGHTS: [
      checkIn,
      ({ minNights }) => nightsBetween(checkIn, checkOut) < minNights && !keepsLength,
    ],
    CLOSED_TO_DEPARTURE: [
      checkOut,
      ({ closedToDeparture }) => closedToDeparture && kept?.checkOut !== checkOut,
    ],
  };
  return rules;
}

const NIGHT_RULES: Record<string, (limits: Limits) => boolean> = {
  CLOSED: ({ closed }) => closed,
  OUT_OF_ORDER: ({ outOfOrder, closed }) => outOfOrder > 0 && !closed,
  TOO_FEW_ROOMS: ({ closed }) => !closed,
};

/** No stay was held against a rule, and none refused for a rule that was not in force. */
export function* checkStayRules(history: History) {
  const spans = spansOf(history);
  for (const round of history.stored.rounds) {
    const { name, hotelId, refusal } = round;
    const inForce = (date: string) => {
      const versions = history.outside.versions[`${hotelId} ${date}`];
      if (!versions) return undefined;
      const { first, last } = versionsDuring(versions, spans.ofRound(round));
      return versions.slice(first, last + 1);
    };
    const rules = rulesOf(round);
    if (!refusal) {
      for (const [cause, [date, forbids]] of Object.entries(rules)) {
        if (inForce(date)?.every(forbids)) yield `hold ${name} was taken despite ${cause}.`;
      }
    } else if (refusal.name === name) {
      const [date, forbids] = rules[refusal.cause] ?? [refusal.date, NIGHT_RULES[refusal.cause]!];
      const isFounded = inForce(date)?.some(forbids) ?? refusal.cause === 'TOO_FEW_ROOMS';
      if (!isFounded) yield `hold ${name} was refused for ${refusal.cause}, which did not apply.`;
    }
  }
}
