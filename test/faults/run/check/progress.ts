import type { History } from '../history.ts';

export function* checkFinished({ stored }: History) {
  for (const { what, count } of stored.unfinished) yield `There are still ${count} ${what}.`;
}
