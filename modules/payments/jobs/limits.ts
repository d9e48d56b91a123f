/** For jobs that stand for money: they wait for providers at length, and are never given up. */
export const PERSISTENT = { concurrency: 8, retryLimit: 1_000_000, callsOutside: true } as const;
