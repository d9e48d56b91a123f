import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { WebSocketServer } from 'ws';
import { bundledModules } from '../../modules/index.ts';
import { type Module, type MountOptions, mountServer, readConfig } from '../../server/index.ts';
import { anyDatabase, createStore } from './deployment.ts';
import { listenOnLoopback } from './ports.ts';

const shouldUpgradeCallback = ({ headers }: IncomingMessage) =>
  headers.upgrade?.toLowerCase() === 'websocket';

/** Somebody's own server with Ballast in it. It echoes the requests that are left to it. */
export async function startHostApplication(
  options?: MountOptions,
  modules: Module[] = bundledModules,
) {
  await using started = new AsyncDisposableStack();
  const { env } = started.use(await createStore(anyDatabase()));
  const config = readConfig({ ...env, BALLAST_LOG_LEVEL: 'silent' });
  const ballast = await mountServer(config, modules, options);
  const sockets = new WebSocketServer({ noServer: true });
  const server = createServer({ shouldUpgradeCallback }, (request, response) => {
    if (ballast.handleRequest(request, response)) return;
    void text(request).then((body) => response.end(`host ${request.url} ${body}`.trim()));
  }).on('upgrade', (request, stream, head) => {
    if (ballast.handleUpgrade(request, stream, head)) return;
    sockets.handleUpgrade(request, stream, head, (socket) =>
      socket.on('message', (message: Buffer) => socket.send(`host ${message.toString()}`)),
    );
  });
  const origin = `http://127.0.0.1:${await listenOnLoopback(server)}`;
  started.defer(async () => {
    await ballast.stop();
    for (const socket of sockets.clients) socket.terminate();
    server.close().closeAllConnections();
    await once(server, 'close');
  });
  return Object.assign(started.move(), { origin, ballast });
}
