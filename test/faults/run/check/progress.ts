import type { History } from '../history.ts';

export function* checkFinished({ stored }: History) {
  for (const { what, count } of stored.unfinished) yield `There are still ${count} ${what}.`;
}

export function* checkAlerts({ alerts }: History) {
  for (const { key, state, arrivedAt } of alerts) {
    if (arrivedAt === null) yield `The alert ${key} is ${state}, and has reached nobody.`;
  }
}

export function* checkNoPause({ stored }: History) {
  for (const cause of stored.pauses) yield `Outside calls were paused, with the cause ${cause}.`;
}
