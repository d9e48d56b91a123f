import type { Answer, Operation } from '../history.ts';

export interface Shown {
  key: string;
  round: number;
  state: string;
  expiresAt: string | null;
}

/** A round as one answer showed it. */
export type Sighting = Shown & Pick<Answer, 'askedAt' | 'answeredAt'> & { by: string };

/** What clients asked of one round, and saw of it. A group's operations count as the single ones. */
export interface Told {
  sightings: Sighting[];
  /** By kind of operation: when it was first acknowledged, or Infinity if it was only asked. */
  asked: Map<string, number>;
}

export const roundName = ({ key, round }: Pick<Shown, 'key' | 'round'>) => `${key}/${round}`;

function holdsIn({ results: [result] }: Answer) {
  return (result?.holds ?? (result?.hold ? [result.hold] : [])) as Shown[];
}

/** By the name of the round. */
export function toldOfRounds(operations: Operation[]) {
  const rounds = new Map<string, Told>();
  const of = (name: string) =>
    rounds.get(name) ?? rounds.set(name, { sightings: [], asked: new Map() }).get(name)!;
  for (const { kind, key, answers, claims } of operations) {
    if (!kind.startsWith('hold')) continue;
    const by = kind.replace(/All$/, '');
    const acknowledgements = answers.filter((answer) => holdsIn(answer).length > 0);
    const acknowledgedAt = Math.min(...acknowledgements.map(({ answeredAt }) => answeredAt));
    for (const name of by === kind ? [key] : claims.map((claim) => claim.key)) {
      const { asked } = of(name);
      asked.set(by, Math.min(asked.get(by) ?? Infinity, acknowledgedAt));
    }
    // A move names one round, and shows the next.
    for (const answer of acknowledgements) {
      const { askedAt, answeredAt } = answer;
      for (const hold of holdsIn(answer)) {
        of(roundName(hold)).sightings.push({ ...hold, askedAt, answeredAt, by });
      }
    }
  }
  return rounds;
}
