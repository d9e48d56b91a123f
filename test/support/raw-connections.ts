import { once } from 'node:events';
import { connect } from 'node:net';
import { WebSocket } from 'ws';

/** A request's head as it is on the wire. */
export function head(line: string, headers: Record<string, string | number> = {}) {
  const lines = Object.entries({ host: 'test', ...headers }).map((pair) => pair.join(': '));
  return [`${line} HTTP/1.1`, ...lines, '', ''].join('\r\n');
}

/** A TCP connection that sends only what it is told to. */
export async function openConnection(url: string, text = '') {
  const socket = connect(Number(new URL(url).port), '127.0.0.1');
  const connection = {
    socket,
    received: '',
    isClosed: false,
    [Symbol.dispose]: () => void socket.destroy(),
  };
  socket.on('data', (chunk) => (connection.received += chunk.toString()));
  socket.on('close', () => (connection.isClosed = true)).on('error', () => {});
  await once(socket, 'connect');
  socket.write(text);
  return connection;
}

/** A graphql-ws socket that sends only what it is told to. */
export async function openSocket(url: string) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws');
  const peer = {
    messages: [] as { type: string; id?: string; payload?: unknown }[],
    closeCode: undefined as number | undefined,
    send: (message: object) => socket.send(JSON.stringify(message)),
    /** Resolves when the server has acknowledged it, or closed the socket. */
    async init(payload: object) {
      peer.send({ type: 'connection_init', payload });
      await Promise.race([once(socket, 'message'), once(socket, 'close')]);
      return peer;
    },
    [Symbol.dispose]: () => socket.terminate(),
  };
  socket.on('message', (data: Buffer) => peer.messages.push(JSON.parse(data.toString())));
  socket.on('close', (code) => (peer.closeCode = code)).on('error', () => {});
  await once(socket, 'open');
  return peer;
}
