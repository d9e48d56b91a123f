import { type LookupAddress, type LookupOptions, lookup } from 'node:dns';
import { isIP, type LookupFunction, type Socket } from 'node:net';
import { buildConnector } from 'undici';
import { mayConnect, type Network } from '../../core/address-guard.ts';

export const CONNECT_TIMEOUT_MS = 5000;

/** Why a request certainly did not leave. */
export type NotSentReason =
  | 'ADDRESS_REFUSED'
  | 'DNS'
  | 'CONNECTION_FAILED'
  | 'HANDSHAKE_FAILED'
  | 'CONNECT_TIMEOUT'
  | 'WITHHELD';

export class NotConnected extends Error {
  readonly reason: NotSentReason;

  constructor(reason: NotSentReason) {
    super(reason);
    this.reason = reason;
  }
}

const lookups = new Map<string, Promise<LookupAddress[] | undefined>>();

/**
 * Undefined if it failed. A lookup cannot be cancelled, and holds one of libuv's few threads. So
 * the tries at a name whose server hangs share one, and leave the rest to other names.
 */
function sharedLookup(
  hostname: string,
  { family, hints }: LookupOptions,
): Promise<LookupAddress[] | undefined> {
  const key = `${hostname} ${family} ${hints}`;
  const running =
    lookups.get(key) ??
    new Promise<LookupAddress[] | undefined>((resolve) => {
      lookup(hostname, { family, hints, all: true }, (error, found) =>
        resolve(error ? undefined : found),
      );
    })
      .catch(() => undefined)
      .finally(() => lookups.delete(key));
  lookups.set(key, running);
  return running;
}

/** The socket connects to what this lookup gave, so a name cannot change after it was judged. */
export function guardedLookup(protocol: string, allowed: readonly Network[]): LookupFunction {
  return (hostname, options, done) =>
    void sharedLookup(hostname, options).then((found) => {
      if (!found) return done(new NotConnected('DNS'), []);
      const addresses = found.filter(({ address }) => mayConnect(address, protocol, allowed));
      done(addresses.length > 0 ? null : new NotConnected('ADDRESS_REFUSED'), addresses);
    });
}

/** Connects only to addresses that may be reached. Every failure is a `NotConnected`. */
export function guardedConnector(allowed: readonly Network[]): buildConnector.connector {
  const connectorOf = (protocol: string): buildConnector.connector =>
    buildConnector({
      lookup: guardedLookup(protocol, allowed),
      // With this, the socket asks its lookup for a list.
      autoSelectFamily: true,
      allowH2: false,
      // undici's own timer may be a second late.
      timeout: 0,
    });
  const [secure, plain] = [connectorOf('https:'), connectorOf('http:')];

  return (options, done) => {
    const { hostname, protocol } = options;
    if (isIP(hostname) && !mayConnect(hostname, protocol, allowed)) {
      return queueMicrotask(() => done(new NotConnected('ADDRESS_REFUSED'), null));
    }
    let reason: NotSentReason = 'CONNECTION_FAILED';
    // undici returns the socket, although its types do not say so.
    const socket = (protocol === 'https:' ? secure : plain)(options, (error, connected) => {
      clearTimeout(timer);
      if (!error) done(null, connected);
      else done(error instanceof NotConnected ? error : new NotConnected(reason), null);
    }) as unknown as Socket;
    const timer = setTimeout(
      () => socket.destroy(new NotConnected('CONNECT_TIMEOUT')),
      CONNECT_TIMEOUT_MS,
    );
    socket.once('connect', () => {
      reason = 'HANDSHAKE_FAILED';
    });
  };
}
