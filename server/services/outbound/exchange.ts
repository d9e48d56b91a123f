import { connect, isIP, type Socket } from 'node:net';
import { mayConnect, type Network } from '../../core/address-guard.ts';
import { CONNECT_TIMEOUT_MS, guardedLookup, NotConnected } from './connector.ts';
import { notSent, type OutboundFailure, possiblySent } from './failures.ts';

/** For a protocol's goodbye, after its answer. */
const LINGER_MS = 1000;
/** A later commit would leave the answer so little time that it could well end in doubt. */
const COMMIT_WITHIN_SHARE = 0.75;

const PRIVATE = 'The address is private, and is not in BALLAST_OUTBOUND_ALLOW.';
const STALLED = 'The receiver took too long, before anything was handed over.';
const DROPPED = 'The connection broke before anything was handed over.';

/** An open TCP connection to an address that may be reached. The host closes it. */
export interface OutboundConnection {
  socket: Socket;
  /** True only in BALLAST_OUTBOUND_ALLOW. Elsewhere, start verified TLS before anything private. */
  mayBePlain: boolean;
  /**
   * Call it just before the write that may take effect, and write only if it says true. From then on,
   * a failure counts as possibly sent.
   */
  commit: () => boolean;
}

/** What `context.outbound.exchange` takes: a call in another protocol than HTTP. */
export interface OutboundExchange<Answer> {
  /** Names the protocol in traces, such as `smtp`. */
  scheme: string;
  /** A name, or an address without brackets. */
  host: string;
  port: number;
  /** For everything: connecting, and all of `talk`. In its last quarter, `commit` says false. */
  timeoutMs: number;
  /** Asked by `commit`. */
  mayLeave?(): boolean;
  /** Speaks the protocol. It rejects if it got no answer. */
  talk(connection: OutboundConnection): Promise<Answer>;
}

/** What `context.outbound.exchange` gives. Tell the cases apart by `outcome`. */
export type ExchangeResult<Answer> = { outcome: 'answered'; answer: Answer } | OutboundFailure;

/** Runs one exchange on a connection of its own, which is in `sockets` while it is open. */
export function runExchange<Answer>(
  request: OutboundExchange<Answer>,
  allowed: readonly Network[],
  sockets: Set<Socket>,
): Promise<ExchangeResult<Answer>> {
  const { host, port } = request;
  // As for HTTPS: whether plain text is allowed depends on the address that answers.
  if (isIP(host) && !mayConnect(host, 'https:', allowed)) {
    return Promise.resolve(notSent('ADDRESS_REFUSED', PRIVATE));
  }
  const lookup = guardedLookup('https:', allowed);
  const socket = connect({ host, port, lookup, autoSelectFamily: true });
  sockets.add(socket);

  const { promise, resolve } = Promise.withResolvers<ExchangeResult<Answer>>();
  const commitBy = performance.now() + request.timeoutMs * COMMIT_WITHIN_SHARE;
  let stage: 'connecting' | 'talking' | 'committed' | 'ended' = 'connecting';

  const end = (result: ExchangeResult<Answer>): void => {
    if (stage === 'ended') return;
    stage = 'ended';
    clearTimeout(connectTimer);
    clearTimeout(timer);
    if (result.outcome === 'answered') setTimeout(() => socket.destroy(), LINGER_MS).unref();
    else socket.destroy();
    resolve(result);
  };
  const timeOut = (): void => {
    if (stage === 'committed') end(possiblySent('TIMEOUT'));
    else end(notSent('CONNECT_TIMEOUT', stage === 'talking' ? STALLED : undefined));
  };
  const breakOff = (): void => {
    if (stage === 'committed') end(possiblySent('BROKEN'));
    else end(notSent('CONNECTION_FAILED', stage === 'talking' ? DROPPED : undefined));
  };
  const commit = (): boolean => {
    if (socket.destroyed) breakOff();
    if (stage === 'talking' && performance.now() > commitBy) timeOut();
    if (stage === 'talking' && request.mayLeave?.() === false) end(notSent('WITHHELD'));
    if (stage === 'ended') return false;
    stage = 'committed';
    return true;
  };
  const talk = async (): Promise<void> => {
    clearTimeout(connectTimer);
    stage = 'talking';
    const { remoteAddress } = socket;
    const mayBePlain = remoteAddress !== undefined && mayConnect(remoteAddress, 'http:', allowed);
    end({ outcome: 'answered', answer: await request.talk({ socket, mayBePlain, commit }) });
  };

  const connectTimer = setTimeout(timeOut, CONNECT_TIMEOUT_MS);
  // After a pause of this process the reply may be waiting in the socket, so that is read first.
  const timer = setTimeout(() => setImmediate(timeOut), request.timeoutMs);
  socket.once('connect', () => void talk().catch(breakOff));
  socket.on('error', (error) => {
    if (!(error instanceof NotConnected)) return;
    end(notSent(error.reason, error.reason === 'ADDRESS_REFUSED' ? PRIVATE : undefined));
  });
  socket.once('close', () => {
    sockets.delete(socket);
    // An answer may have come with the close, and `talk` reads that first.
    setImmediate(breakOff);
  });
  return promise;
}
