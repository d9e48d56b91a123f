import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import type { Untyped } from './client.ts';
import { listenOnLoopback } from './ports.ts';

export interface Received {
  url: URL;
  headers: IncomingHttpHeaders;
  body: string;
  json: Untyped;
  /** On `performance.now()`. */
  at: number;
}

/** `count` includes this request. One that never ends the response hangs. */
export type Respond = (response: ServerResponse, received: Received, count: number) => void;

export function answer(status: number, body: unknown = '', headers = {}): Respond {
  return (response) =>
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
}

/** A local outside party that keeps every request. Assign `respond` to change how it answers. */
export async function startReceiver(respond: Respond = answer(200)) {
  const server = createServer((request, response) => {
    const keep = (body: string) => {
      const received = {
        url: new URL(request.url!, receiver.url),
        headers: request.headers,
        body,
        get json() {
          return JSON.parse(body);
        },
        at: performance.now(),
      };
      receiver.respond(response, received, receiver.requests.push(received));
    };
    text(request).then(keep, () => {});
  });
  const receiver = {
    url: `http://127.0.0.1:${await listenOnLoopback(server)}`,
    requests: [] as Received[],
    respond,
    server,
    async [Symbol.asyncDispose]() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
  return receiver;
}
