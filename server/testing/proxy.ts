import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { AutocommitWatch } from './autocommit-watch.ts';
import { listenOnLoopback } from './ports.ts';

type Mode = 'open' | 'refusing' | 'silent';

/** `before`: the COMMIT never reaches the server. `after`: it does, and its answer is lost. */
export type CommitCut = 'before' | 'after';

type ChooseCut = () => CommitCut | undefined;

/** ReadyForQuery, outside any transaction. */
const IDLE = 'Z\0\0\0\x05I';

interface Connection {
  /** The first that it sent. */
  sent: string;
  silent: boolean;
  /** It has sent something since it went silent. */
  isUnanswered: boolean;
  /** At the client's end. */
  isOpen: boolean;
}

export interface DatabaseProxy extends AsyncDisposable {
  url: string;
  /** `silent` swallows all traffic, and its connections stay so for good, with no reset. */
  set(mode: Mode): void;
  /** For new connections alone, as a change of DNS is. */
  routeTo(otherUrl: string): void;
  /** Resets every connection. */
  cut(): void;
  /** By the first that they sent. Setting `silent` on one swallows its traffic alone. */
  connectionsThatSent(text: string): Connection[];
  /** Lets the next transaction that mentions `text` commit, and cuts off the answer. */
  loseCommitAnswerOf(text: string): void;
  /**
   * Asks `choose` at every COMMIT whether to cut its connection, and `chooseForAutocommit` at every
   * write outside a transaction, until called without them.
   */
  cutCommits(choose?: ChooseCut, chooseForAutocommit?: ChooseCut): void;
  /** `after` counts only those that the server confirmed. */
  commitsCut: Record<CommitCut, number>;
}

/** Stands between a server and its database, and can take the database away. */
export async function databaseProxy(databaseUrl: string): Promise<DatabaseProxy> {
  let target = new URL(databaseUrl);
  const sockets = new Set<Socket>();
  const connections: Connection[] = [];
  let mode: Mode = 'open';
  let cutAfter: string | undefined;
  let chooseCut: ChooseCut | undefined;
  let chooseAutocommitCut: ChooseCut | undefined;
  const commitsCut = { before: 0, after: 0 };

  const server = createServer((near) => {
    if (mode === 'refusing') return void near.resetAndDestroy();
    const far = connect(Number(target.port || 5432), target.hostname);
    let deaf = false;
    const connection = { sent: '', silent: mode === 'silent', isUnanswered: false, isOpen: true };
    connections.push(connection);
    near.on('close', () => {
      connection.isOpen = false;
    });
    for (const [one, other] of [
      [near, far],
      [far, near],
    ] as const) {
      sockets.add(one.setNoDelay());
      one
        .on('error', () => {})
        .on('close', () => {
          sockets.delete(one);
          if (!connection.silent) other.destroy();
        });
    }
    let marked = false;
    const autocommits = new AutocommitWatch();
    let isAutocommit = false;
    near.on('data', (chunk) => {
      connection.isUnanswered = connection.silent;
      if (connection.silent) return;
      if (connection.sent.length < 1000) connection.sent += chunk.toString();
      marked ||= cutAfter !== undefined && chunk.includes(cutAfter);
      if (marked && chunk.includes('commit\0')) [deaf, cutAfter] = [true, undefined];
      if (!deaf) isAutocommit = autocommits.writesIn(chunk);
      const choose = chunk.includes('commit\0') ? chooseCut : isAutocommit && chooseAutocommitCut;
      const side = choose && !deaf ? choose() : undefined;
      if (side === 'before') {
        commitsCut.before++;
        near.destroy();
        return;
      }
      deaf ||= side === 'after';
      far.write(chunk);
    });
    far.on('data', (chunk) => {
      if (deaf && chunk.includes(isAutocommit ? IDLE : 'COMMIT\0')) commitsCut.after++;
      if (deaf) near.destroy();
      else if (!connection.silent) near.write(chunk);
    });
  });
  const url = new URL(databaseUrl);
  url.host = `127.0.0.1:${await listenOnLoopback(server)}`;
  const cut = (): void => {
    for (const socket of sockets) socket.destroy();
  };

  return {
    url: url.href,
    set(next) {
      if (next === 'refusing') cut();
      if (next === 'silent') for (const connection of connections) connection.silent = true;
      mode = next;
    },
    routeTo(otherUrl) {
      target = new URL(otherUrl);
    },
    cut,
    connectionsThatSent: (text) => connections.filter(({ sent }) => sent.includes(text)),
    loseCommitAnswerOf(text) {
      cutAfter = text;
    },
    cutCommits(choose, chooseForAutocommit) {
      chooseCut = choose;
      chooseAutocommitCut = chooseForAutocommit;
    },
    commitsCut,
    async [Symbol.asyncDispose]() {
      cut();
      await once(server.close(), 'close');
    },
  };
}
