import { BallastClient, type ConnectionState } from '../../../../server/client/index.ts';
import { Store, useStore } from './store.ts';

// The client gives a socket up after three silent beats, and a page says so within ten seconds.
const HEARTBEAT_MS = 3300;

export const ENDPOINT: string = new URL('graphql', location.href).href;

export const token = new Store<string | undefined>(undefined);
export const connection = new Store<'connecting' | ConnectionState>('connecting');

/** Raised after a change or a lost connection: every view then loads again. */
export const generation = new Store(0);

/** Makes every view load again. `mutate` does so by itself. */
export function reloadViews(): void {
  generation.set(generation.get() + 1);
}

/** A number that grows whenever views must load again, for one that subscribes by itself. */
export function useReloads(): number {
  return useStore(generation);
}

let untilLost = new AbortController();

/** Aborts when the connection is next lost. */
export function lifeline(): AbortSignal {
  return untilLost.signal;
}

function noteState(state: ConnectionState): void {
  const before = connection.get();
  if (before === 'lost' && state === 'live') reloadViews();
  if (before === 'live' && state === 'lost') {
    untilLost.abort(new Error('The connection was lost.'));
    untilLost = new AbortController();
  }
  connection.set(state);
}

/** A request is sent once: a view shows its failure at once, and a form leaves the repeat to the person. */
function clientFor(bearer = ''): BallastClient {
  return new BallastClient({
    url: ENDPOINT,
    token: bearer,
    maxAttempts: 1,
    heartbeatMs: HEARTBEAT_MS,
  });
}

let current = clientFor();
let untilReplaced = new AbortController();

/** The client of the present token. */
export function client(): BallastClient {
  return current;
}

/** Aborts when the token changes. */
export function tokenLifetime(): AbortSignal {
  return untilReplaced.signal;
}

token.listen(() => {
  untilReplaced.abort();
  untilReplaced = new AbortController();
  current = clientFor(token.get());
  // It stays open with no subscription too, so that every page can tell that the server is away.
  if (token.get()) tokenLifetime().addEventListener('abort', current.watchConnection(noteState));
  reloadViews();
});
