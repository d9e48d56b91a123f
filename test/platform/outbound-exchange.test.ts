import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import { readConfig } from '../../server/index.ts';
import type { OutboundConnection, OutboundExchange } from '../../server/public/http.ts';
import { Outbound } from '../../server/services/outbound/outbound.ts';
import { ALLOW_LOOPBACK } from '../support/client.ts';
import { freePort, listenOnLoopback } from '../support/ports.ts';

const notSent = (reason: string) => ({ outcome: 'not-sent', reason });
const possiblySent = (reason: string) => ({ outcome: 'possibly-sent', reason });
const forever = new Promise<never>(() => {});
const allowed = readConfig(ALLOW_LOOPBACK).outboundAllow;

async function listen(serve: (socket: Socket) => void = () => {}) {
  const sockets: Socket[] = [];
  const server = createServer((socket) => {
    sockets.push(socket.on('error', () => {}).resume());
    serve(socket);
  });
  onTestFinished(() => void server.close());
  return { port: await listenOnLoopback(server), sockets };
}

function exchange(
  request: Pick<OutboundExchange<unknown>, 'port' | 'talk'> & Partial<OutboundExchange<unknown>>,
  outbound = new Outbound(allowed),
) {
  onTestFinished(() => outbound.close());
  return outbound.exchange({ scheme: 'echo', host: '127.0.0.1', timeoutMs: 20_000, ...request });
}

describe('an exchange in another protocol', () => {
  it('gives the answer, and may be plain in an allowed network', async () => {
    const { port } = await listen((socket) => socket.end('hello'));
    const talk = async ({ socket, mayBePlain }: OutboundConnection) =>
      `${(await once(socket, 'data'))[0]} ${mayBePlain}`;
    expect(await exchange({ host: 'localhost', port, talk })).toEqual({
      outcome: 'answered',
      answer: 'hello true',
    });
  });

  it('never connects to loopback unless that is allowed, however it is named', async () => {
    const { port, sockets } = await listen();
    for (const host of ['127.0.0.1', 'localhost', '2130706433', '::ffff:127.0.0.1']) {
      const result = await exchange({ host, port, talk: () => forever }, new Outbound([]));
      expect(result, host).toMatchObject(notSent('ADDRESS_REFUSED'));
    }
    expect(sockets).toEqual([]);
  });

  it('knows that nothing left without a name or a connection', async () => {
    const request = { port: await freePort(), talk: () => forever };
    expect(await exchange(request)).toMatchObject(notSent('CONNECTION_FAILED'));
    // A label this long is refused before any resolver is asked.
    const host = `${'a'.repeat(70)}.invalid`;
    expect(await exchange({ ...request, host })).toMatchObject(notSent('DNS'));
  });

  it.for([
    [false, notSent('CONNECTION_FAILED'), notSent('CONNECT_TIMEOUT')],
    [true, possiblySent('BROKEN'), possiblySent('TIMEOUT')],
  ] as const)('is in doubt only after its commit: %s', async ([commits, broken, late]) => {
    const talking = (then: () => Promise<never>) => (connection: OutboundConnection) => {
      if (commits) connection.commit();
      return then();
    };
    const [mute, rude] = [await listen(), await listen((socket) => socket.end())];
    const talk = talking(() => forever);
    expect(await exchange({ port: rude.port, talk })).toMatchObject(broken);
    expect(await exchange({ port: mute.port, talk, timeoutMs: 500 })).toMatchObject(late);
    const throwing = talking(() => Promise.reject(new Error('a bug')));
    expect(await exchange({ port: mute.port, talk: throwing })).toMatchObject(broken);
    await expect.poll(() => mute.sockets.map(({ closed }) => closed)).toEqual([true, true]);
  });

  it('lets nothing commit so late that its answer has no time', async () => {
    const { port } = await listen();
    const talk = async ({ commit }: OutboundConnection) => {
      await setTimeout(160);
      return commit();
    };
    expect(await exchange({ port, talk, timeoutMs: 200 })).toMatchObject(
      notSent('CONNECT_TIMEOUT'),
    );
  });

  it('lets nothing commit whose turn has passed, or that it has called not sent', async () => {
    const { port } = await listen();
    const commits: boolean[] = [];
    const talk = async ({ commit }: OutboundConnection) => commits.push(commit());
    expect(await exchange({ port, talk, mayLeave: () => false })).toMatchObject(
      notSent('WITHHELD'),
    );
    let kept: OutboundConnection | undefined;
    const givingUp = (connection: OutboundConnection) => {
      kept = connection;
      return Promise.reject(new Error('no answer'));
    };
    expect(await exchange({ port, talk: givingUp })).toMatchObject({ outcome: 'not-sent' });
    expect([...commits, kept!.commit()]).toEqual([false, false]);
  });
});
