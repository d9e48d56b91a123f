import type { ExecutionResult } from 'graphql';
import { Fault } from '../../core/errors/fault.ts';
import type { Resumption } from '../schema/resumption.ts';
import type { Subscription } from './subscriptions.ts';

export interface ResultStream extends AsyncIterableIterator<ExecutionResult, void, void> {
  resumption?: Resumption;
  return(): Promise<IteratorResult<ExecutionResult, void>>;
}

interface Presenter {
  resumption: Resumption | undefined;
  event(payload: unknown): Promise<ExecutionResult>;
  failure(error: unknown): ExecutionResult;
}

/**
 * Turns a source's events into results until the subscription aborts. It ends at once, even while
 * the source waits for an event, which a generator's own `return` would sit out.
 */
export function resultStream(
  source: AsyncIterable<unknown>,
  subscription: Subscription,
  present: Presenter,
): ResultStream {
  const { signal } = subscription;
  const { resumption } = present;
  const events = source[Symbol.asyncIterator]();
  let interrupt: ((reason: unknown) => void) | undefined;
  const close = (): void => {
    interrupt?.(signal.reason);
    // Nobody is left to tell if the source fails while closing.
    events.return?.().catch(() => {});
  };
  if (signal.aborted) close();
  else signal.addEventListener('abort', close);

  async function* generate(): AsyncGenerator<ExecutionResult, void, void> {
    try {
      const opening = resumption?.opening();
      if (opening) yield opening;
      for (;;) {
        signal.throwIfAborted();
        const step = await new Promise<IteratorResult<unknown>>((resolve, reject) => {
          interrupt = reject;
          events.next().then(resolve, reject);
        });
        if (step.done) return;
        const result = await present.event(step.value);
        const isPassed = resumption?.pass(step.value, result) ?? true;
        subscription.stalledSince = performance.now();
        yield result;
        subscription.stalledSince = undefined;
        if (!isPassed) return;
      }
    } catch (error) {
      const closedByClient = signal.aborted && !(signal.reason instanceof Fault);
      if (!closedByClient) yield present.failure(error);
    } finally {
      subscription.abort();
    }
  }

  const results = generate();
  const finish = results.return.bind(results);
  results.return = () => {
    subscription.abort();
    return finish();
  };
  return Object.assign(results, { resumption });
}
