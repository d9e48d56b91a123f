// The commands' way to a running server.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { PassThrough, Readable } from 'node:stream';
import { expect, it } from 'vitest';
import { idempotency } from '../../modules/idempotency/index.ts';
import { inventory } from '../../modules/inventory/index.ts';
import { StartupError } from '../../server/index.ts';
import { Remote } from '../../server/public/cli.ts';
import { ADMIN_TOKEN } from '../support/client.ts';
import { cuttingProxy } from '../support/cutting-proxy.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { freePort, listenOnLoopback } from '../support/ports.ts';
import { ADD, tallies } from './tallies-module.ts';

const on = deploy(anyDatabase(), [idempotency, inventory, tallies]);
const remoteAt = (url: string, token = ADMIN_TOKEN) => new Remote({ url, token });

it("makes a command's mutation take effect once when its answer is lost", async () => {
  using proxy = await cuttingProxy(on.a.url);
  const name = randomUUID();
  proxy.loseAnswers('tallyAdd');
  expect(await remoteAt(proxy.url).graphql(ADD, { name })).toEqual({ tallyAdd: 1 });
  expect(await on.sql('select from tallies_mark where name = $1', [name])).toHaveLength(1);
});

it('does not wait for a server that has never answered', async () => {
  using proxy = await cuttingProxy(on.a.url);
  const remote = remoteAt(proxy.url);
  proxy.loseAnswers('caller');
  const asking = () => remote.graphql('{ caller { role } }', {});
  await expect(asking()).rejects.toThrow(/did not answer at .*: start it, or give --url\.$/);
  expect(await asking()).toEqual({ caller: { role: 'ADMIN' } });
  const nobody = remoteAt(`http://127.0.0.1:${await freePort()}`);
  await expect(nobody.send('/exports/stock', {})).rejects.toThrow(/ECONNREFUSED.*start it/);
});

it("reports a refusal in the server's words, and a file that cannot be read in its own", async () => {
  const upload = (body: Readable, remote = remoteAt(on.a.url)) =>
    remote.send('/imports/stock', { query: { mode: 'SET' }, body });
  await expect(upload(Readable.from(['x']), remoteAt(on.a.url, 'wrong'))).rejects.toThrow(/token/);
  await expect(remoteAt(on.a.url).send('/exports/none', {})).rejects.toThrow(
    'has no /exports/none',
  );
  await expect(remoteAt(on.a.url).graphql('{ one two }', {})).rejects.toThrow(/"one".*\n.*"two"/);
  const unreadable = new Readable({
    read: () => unreadable.destroy(new StartupError('Cannot read it.')),
  });
  await expect(upload(unreadable)).rejects.toThrow(/^Cannot read it\.$/);
});

it('streams both bodies of a route', async () => {
  await using echo = createServer((request, response) => request.pipe(response));
  const remote = remoteAt(`http://127.0.0.1:${await listenOnLoopback(echo)}`);
  const body = new PassThrough();
  body.write('first');
  const reply = await remote.send('/echo', { body });
  expect(String(await once(reply, 'data'))).toBe('first');
  body.end();
  await once(reply, 'end');
  expect(await (await remote.send('/echo', { body: '{"a":1}' })).json()).toEqual({ a: 1 });
});

it('says that an upload may have taken effect, unless it never connected', async () => {
  await using resetting = createServer((request) =>
    request.resume().on('end', () => request.socket.resetAndDestroy()),
  );
  const upload = (port: number) =>
    remoteAt(`http://127.0.0.1:${port}`).send('/imports/stock', { body: Readable.from(['x']) });
  await expect(upload(await listenOnLoopback(resetting))).rejects.toThrow(
    /\)\.\nIt may have taken/,
  );
  await expect(upload(await freePort())).rejects.toThrow(/start it, or give --url\.$/);
});
