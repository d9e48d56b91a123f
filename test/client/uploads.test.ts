import { createServer } from 'node:http';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, it } from 'vitest';
import { BallastClient } from '../../server/client/index.ts';
import { listenOnLoopback } from '../support/ports.ts';

const MIB = 2 ** 20;

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc') as () => void;

function heldBytes(): number {
  collectGarbage();
  return process.memoryUsage().arrayBuffers;
}

it('keeps no copy of an upload that the client has sent', async () => {
  await using sink = createServer((request, response) => {
    request.resume().on('end', () => response.end());
  });
  const url = `http://127.0.0.1:${await listenOnLoopback(sink)}`;
  const before = heldBytes();
  let sent = 0;
  const body = new ReadableStream({
    async pull(stream) {
      if (sent++ < 64) return stream.enqueue(new Uint8Array(MIB));
      await expect.poll(() => heldBytes() - before).toBeLessThan(32 * MIB);
      stream.close();
    },
  });
  const reply = await new BallastClient({ url, token: 'any' }).route('/', { body });
  expect([reply.status, sent]).toEqual([200, 65]);
});
