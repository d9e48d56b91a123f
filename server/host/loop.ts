import { setTimeout as sleep } from 'node:timers/promises';
import { isPassingFailure } from '../database/failures.ts';
import type { Logger } from './logger.ts';

export interface Loop {
  /** Resolves once the run under way has ended. */
  stop(): Promise<void>;
}

/** Runs `work` after every pause, never two at once, and goes on after a failure. */
export function startLoop(name: string, pauseMs: number, log: Logger, work: () => unknown): Loop {
  const stopping = new AbortController();
  const ended = (async (): Promise<void> => {
    while (await sleep(pauseMs, true, { signal: stopping.signal }).catch(() => false)) {
      try {
        await work();
      } catch (error) {
        // The database logs its own absence, once.
        if (!isPassingFailure(error)) log.error({ err: error }, `${name} failed`);
      }
    }
  })();
  return {
    stop() {
      stopping.abort();
      return ended;
    },
  };
}
