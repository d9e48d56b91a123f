// A thread of its own, so that the floods do not delay the administrator's client.
import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import type { Flood } from './anonymous-floods.ts';

const PART_PAUSE_MS = 50;

const { port, floods, connected } = workerData as {
  port: number;
  floods: Flood[];
  connected: Int32Array;
};

async function sendParts(socket: Socket, parts: Flood['parts']) {
  Atomics.add(connected, 0, 1);
  for (const part of parts) {
    if (!socket.destroyed) socket.write(part);
    await sleep(PART_PAUSE_MS);
  }
}

function keepOpen(parts: Flood['parts']) {
  const socket = connect(port, '127.0.0.1', () => void sendParts(socket, parts));
  socket.on('error', () => {}).on('close', () => keepOpen(parts));
}

for (const { connections, parts } of floods) {
  for (let count = 0; count < connections; count++) keepOpen(parts);
}
parentPort!.postMessage('begun');
