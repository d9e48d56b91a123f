// A repeat shows its round as it is then. So the state and the expiry of a hold may differ from the
// first answer, but only for a cause, and never so as to hide what was already told.
import type { Answer, Facts, Operation } from '../history.ts';
import type { History } from './history.ts';

interface Shown {
  round: number;
  state: string;
  expiresAt: string | null;
}

type Sighting = Shown & Pick<Answer, 'askedAt' | 'answeredAt'>;

function holdIn({ results }: Answer) {
  return results[0]?.hold as Shown | undefined;
}

/** The part of a result that every repeat must give again. */
export function withoutPresentState(result: Facts): Facts {
  if (result.__typename !== 'HoldChange') return result;
  return { ...result, hold: { ...(result.hold as Facts), state: undefined, expiresAt: undefined } };
}

/** `asked` has the operations that name this round. */
function* checkRound(name: string, sightings: Sighting[], asked: Operation[]) {
  const wasAsked = (kind: string) => asked.some((operation) => operation.kind === kind);
  const acknowledgedAt = (kind: string) =>
    Math.min(
      ...asked
        .filter((operation) => operation.kind === kind)
        .flatMap(({ answers }) => answers.filter(holdIn).map(({ answeredAt }) => answeredAt)),
    );
  const seenDone = sightings.filter(({ state }) => state === 'DONE');
  const doneAt = Math.min(acknowledgedAt('holdMove'), ...seenDone.map((one) => one.answeredAt));
  const expiries = new Set(sightings.map(({ expiresAt }) => expiresAt));

  if (expiries.size > (expiries.has(null) && wasAsked('holdConfirm') ? 2 : 1)) {
    yield `hold ${name} was shown with the expiries ${JSON.stringify([...expiries])}.`;
  }
  for (const { state, expiresAt, askedAt } of sightings) {
    // RELEASE_PENDING binds no later answer: a confirm from before the expiry may still commit.
    if (askedAt > doneAt && state !== 'DONE') yield `hold ${name} was ${state} after it was DONE.`;
    if (askedAt > acknowledgedAt('holdRelease') && state === 'HELD') {
      yield `hold ${name} was HELD after its release.`;
    }
    if (askedAt > acknowledgedAt('holdConfirm') && expiresAt) {
      yield `hold ${name} had an expiry after its confirm.`;
    }
    if (state !== 'HELD' && !expiresAt && !wasAsked('holdRelease') && !wasAsked('holdMove')) {
      yield `hold ${name} was ${state}, and nothing could have ended it.`;
    }
  }
}

export function* checkHoldReplays({ operations }: History) {
  const ofHolds = operations.filter(({ kind }) => kind.startsWith('hold'));
  const asked = Map.groupBy(ofHolds, ({ key }) => key);
  const sightings = ofHolds.flatMap(({ key, answers }) =>
    answers.flatMap((answer) => {
      const hold = holdIn(answer);
      const { askedAt, answeredAt } = answer;
      // A move names one round, and shows the next.
      return hold
        ? { ...hold, askedAt, answeredAt, name: key.replace(/\d+$/, `${hold.round}`) }
        : [];
    }),
  );
  for (const [name, ofRound] of Map.groupBy(sightings, (sighting) => sighting.name)) {
    yield* checkRound(name, ofRound, asked.get(name) ?? []);
  }
}
