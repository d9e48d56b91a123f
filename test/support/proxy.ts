import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { listenOnLoopback } from './ports.ts';

type Mode = 'open' | 'refusing' | 'silent';

/** Stands between a server and its database, and can take the database away. */
export async function databaseProxy(databaseUrl: string) {
  const target = new URL(databaseUrl);
  const sockets = new Set<Socket>();
  const connections: { sent: string; silent: boolean }[] = [];
  let mode: Mode = 'open';
  let cutAfter: string | undefined;

  const server = createServer((near) => {
    if (mode === 'refusing') return void near.resetAndDestroy();
    const far = connect(Number(target.port || 5432), target.hostname);
    let deaf = false;
    for (const [one, other] of [
      [near, far],
      [far, near],
    ] as const) {
      sockets.add(one.setNoDelay());
      one
        .on('error', () => {})
        .on('close', () => {
          sockets.delete(one);
          other.destroy();
        });
    }
    const connection = { sent: '', silent: false };
    connections.push(connection);
    let marked = false;
    near.on('data', (chunk) => {
      if (mode !== 'open' || connection.silent) return;
      if (connection.sent.length < 1000) connection.sent += chunk.toString();
      marked ||= cutAfter !== undefined && chunk.includes(cutAfter);
      if (marked && chunk.includes('commit\0')) [deaf, cutAfter] = [true, undefined];
      far.write(chunk);
    });
    far.on('data', (chunk) => {
      if (deaf) near.destroy();
      else if (mode === 'open' && !connection.silent) near.write(chunk);
    });
  });
  const url = new URL(databaseUrl);
  url.host = `127.0.0.1:${await listenOnLoopback(server)}`;
  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };

  return {
    url: url.href,
    /** `silent` swallows all traffic, as a broken network does. */
    set(next: Mode) {
      // What was swallowed leaves a connection of no more use.
      if (next !== 'silent') cut();
      mode = next;
    },
    /** By the first that they sent. Setting `silent` on one swallows its traffic alone. */
    connectionsThatSent: (text: string) => connections.filter(({ sent }) => sent.includes(text)),
    /** Lets the next transaction that mentions `text` commit, and cuts off the answer. */
    loseCommitAnswerOf(text: string) {
      cutAfter = text;
    },
    async [Symbol.asyncDispose]() {
      cut();
      await once(server.close(), 'close');
    },
  };
}
