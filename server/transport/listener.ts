import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { codeOf, messageOf } from '../errors/inspect.ts';
import { StartupError } from '../errors/startup-error.ts';
import { urlOf } from '../host/data-folder.ts';
import type { Stoppable } from '../host/loop.ts';
import type { Endpoints } from './endpoints.ts';

// An import of node:http reads all its exports, which loads Node's own fetch: a twentieth of a start.
const { createServer } = process.getBuiltinModule('node:http');

// Longer than the minute for which load balancers usually keep an idle connection.
const KEEP_ALIVE_MS = 65_000;
// For files. Any other body has a minute.
const UPLOAD_TIMEOUT_MS = 3_600_000;

export interface Listener extends Stoppable {
  /** Without a path. */
  url: string;
}

/** Gives the endpoints an HTTP server of their own. */
export async function listen(endpoints: Endpoints, host: string, port: number): Promise<Listener> {
  const server = createServer(
    {
      keepAliveTimeout: KEEP_ALIVE_MS,
      requestTimeout: UPLOAD_TIMEOUT_MS,
      // Java's HTTP client offers to upgrade to h2c; such a request is an ordinary one here.
      shouldUpgradeCallback: ({ headers }) => headers.upgrade?.toLowerCase() === 'websocket',
    },
    (request, response) => endpoints.accept(request, response),
  ).on('upgrade', (request, stream, head) => endpoints.upgrade(request, stream, head));
  try {
    await once(server.listen({ host, port, backlog: 4096 }), 'listening');
  } catch (error) {
    throw new StartupError(
      codeOf(error) === 'EADDRINUSE'
        ? `Port ${port} on ${host} is in use: stop what listens there, or set PORT to another.`
        : `Cannot listen on ${host} port ${port} (${messageOf(error)}): correct HOST or PORT.`,
    );
  }
  return {
    url: urlOf(host, (server.address() as AddressInfo).port),
    async stop() {
      server.close();
      await endpoints.stop();
      server.closeAllConnections();
    },
  };
}
