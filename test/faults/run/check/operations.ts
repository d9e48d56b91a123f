import { isDeepStrictEqual } from 'node:util';
import type { Answer, Claim, Facts, History } from '../history.ts';

export const nameOf = ({ kind, key }: { kind: string; key: string }) => `${kind} ${key}`;

export const effectsByName = ({ stored, outside }: History) =>
  Map.groupBy([...stored.effects, ...outside.effects], nameOf);

export function* checkClaims(claims: Claim[], found: ReturnType<typeof effectsByName>) {
  for (const { facts, ...claim } of claims) {
    const name = nameOf(claim);
    const [effect] = found.get(name) ?? [];
    if (facts === 'unknown') continue;
    if (facts === 'absent') {
      if (effect) yield `${name} was refused, and is there.`;
    } else if (!effect) {
      yield `${name} was acknowledged, and is not there.`;
    } else if (!isDeepStrictEqual({ ...effect.facts, ...facts }, effect.facts)) {
      yield `${name} was acknowledged as ${JSON.stringify(facts)}, and is ${JSON.stringify(effect.facts)}.`;
    }
  }
}

export function* checkEffects(history: History) {
  const found = effectsByName(history);
  const claims = history.operations.flatMap((operation) => operation.claims);
  yield* checkClaims(claims, found);
  const asked = new Set(claims.map(nameOf));
  for (const [name, effects] of found) {
    if (effects.length > 1) yield `${name} is there ${effects.length} times.`;
    if (!asked.has(name) && !effects[0]?.isOwn) yield `${name} is there, and nobody asked for it.`;
  }
}

export function* checkReplays({ operations }: History, lastingPart: (result: Facts) => Facts) {
  const contentOf = ({ results }: Answer) =>
    results.map((result) => ({ ...lastingPart(result), duplicated: undefined }));
  for (const operation of operations) {
    const [first, ...replays] = operation.answers;
    if (!first || replays.length === 0) continue;
    const other = replays.find((replay) => !isDeepStrictEqual(contentOf(replay), contentOf(first)));
    if (other) {
      const [before, after] = [first, other].map(({ results }) => JSON.stringify(results));
      yield `${nameOf(operation)} was answered ${before}, and then ${after}.`;
    }
    // A stored response is the first one whole, and so says what that said.
    const computed = operation.answers.filter(({ isStoredResponse }) => !isStoredResponse);
    const isNewTwice = (_: unknown, index: number) =>
      computed.filter(({ results }) => results[index]?.duplicated === false).length > 1;
    if (first.results.some(isNewTwice)) yield `${nameOf(operation)} was answered as new twice.`;
  }
}
