import type { History } from './history.ts';

/** Those that have reached the person on call. */
export function alertsOf({ alerts }: History, prefix: string) {
  return alerts.filter(({ key, arrivedAt }) => key.startsWith(prefix) && arrivedAt !== null);
}
