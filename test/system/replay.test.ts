import { once } from 'node:events';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ADMIN_TOKEN, type Reply, type Untyped } from '../support/client.ts';
import {
  anyDatabase,
  createStore,
  deploy,
  describeOnBoth,
  temporaryFolder,
} from '../support/deployment.ts';
import { cleanEnv, type Env, ROOT, startProgram } from '../support/process.ts';

const HEADER = 'booking,hotel,room_type,check_in,nights,status';
const BOOKINGS = [
  HEADER,
  '1,lake,A,2031-05-01,3,Canceled',
  '2,lake,A,2031-05-01,0,Check-Out',
  '3,lake,B,2031-05-02,2,No-Show',
  '4,lake,B,2031-05-02,1,Check-Out',
  // Further from the others than one calendar read reaches.
  '5,lake,A,2033-04-01,365,Check-Out',
  '6,town,A,2031-05-01,2,Check-Out',
  ...Array.from({ length: 70 }, (_, index) => `${index + 7},lake,A,2031-05-01,10,Check-Out`),
].join('\n');
const LAKE = 'The server has 1,066 room-nights, 71 on the fullest night (2031-05-02).';

/** Runs the command as npm does when it is typed in the file's folder. */
function replay(args: string[], content: string | Buffer = BOOKINGS, env: Env = {}) {
  const folder = temporaryFolder();
  const scratch = join(folder.path, 'scratch');
  mkdirSync(scratch);
  writeFileSync(join(folder.path, 'in.csv'), content);
  writeFileSync(join(folder.path, 'in.csv.gz'), gzipSync(content));
  const program = startProgram(process.execPath, ['scripts/replay/main.ts', ...args], {
    cwd: ROOT,
    env: cleanEnv({ INIT_CWD: folder.path, TMPDIR: scratch, ...env }),
  });
  onTestFinished(async () => {
    await program[Symbol.asyncDispose]();
    folder[Symbol.dispose]();
  });
  return { ...program, leftBehind: () => readdirSync(scratch) };
}

describeOnBoth('the replay with a server of its own', (kind) => {
  test('plays every hotel, agrees with the file, and leaves nothing behind', async () => {
    await using store = kind === 'PostgreSQL' ? await createStore(kind) : undefined;
    const run = replay(['in.csv.gz'], BOOKINGS, store?.env);
    const { code, output } = await run.exited;
    expect(output).toContain(kind);
    expect(output).toContain('1 with no night skipped');
    expect(output).toContain('100%  74 of 74 stays\n');
    expect(output).toMatch(/Held 74 and released 2 in .* 9 requests sent twice/);
    expect(output).toContain(LAKE);
    expect(output).toContain('The server has 2 room-nights');
    expect(output).toContain('ledgerCheck is clean');
    expect(code).toBe(0);
    expect(run.leftBehind()).toEqual([]);
  });
});

describe('the replay', () => {
  test('cleans up after Ctrl-C', async () => {
    const run = replay(['in.csv']);
    await run.printed(/Starting a server/);
    expect(run.leftBehind()).toHaveLength(1);
    expect((await run.kill('SIGINT')).code).toBe(130);
    expect(run.leftBehind()).toEqual([]);
  });

  test('reads a file with a byte order mark, and starts no server for a dry run', async () => {
    const { code, output } = await replay(['in.csv', '--dry-run'], `\uFEFF${BOOKINGS}`).exited;
    expect(output).toContain('The file gives 1,066 room-nights');
    expect(output).not.toContain('server');
    expect(code).toBe(0);
  });

  test.each([
    [['in.csv', '--hotel', 'sea'], /^The file has no hotel "sea": choose one of lake, town\.\n$/],
    [['other.csv.gz'], /^Cannot read .*other\.csv\.gz: there is no such file\.\n$/],
  ])('refuses %j with one sentence', async (args, sentence) => {
    const { code, output } = await replay(args).exited;
    expect(output).toMatch(sentence);
    expect(code).toBe(1);
  });
});

describe('the replay against a running server', () => {
  const deployment = deploy(anyDatabase());
  const against = (url: string, content = BOOKINGS, token = ADMIN_TOKEN) =>
    replay(['in.csv', '--hotel', 'Lake', '--url', url, '--token', token], content).exited;

  /** Passes requests on to the server, and changes its replies. */
  async function proxy(change: (reply: Reply, request: Untyped) => Reply) {
    const server = createServer((incoming, response) => {
      void json(incoming).then(async (request: Untyped) => {
        const reply = await deployment.a.send(request.query, request.variables);
        response.end(JSON.stringify(change(reply, request)));
      });
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  test('repeats requests whose answers were lost to a retryable fault', async () => {
    const seen = new Set<string>();
    const url = await proxy((reply, request) => {
      if (seen.has(JSON.stringify(request))) return reply;
      seen.add(JSON.stringify(request));
      return { errors: [{ message: '', extensions: { code: 'UNAVAILABLE', retryable: true } }] };
    });
    const { code, output } = await against(url);
    expect(output).toContain('76 retried');
    expect(output).toContain(LAKE);
    expect(output).not.toContain('town');
    expect(code).toBe(0);
  });

  test.each([
    ['duplicated', false, 'Booking 1 (line 2): its release was repeated, and did not answer'],
    ['0', { date: '2031-05-01', used: 69, held: 69 }, 'the file gives 70, the server has 69 used'],
    [
      'hold',
      { id: 'same', state: 'HELD' },
      'Booking 1 (line 2): its place answered HELD after the release',
    ],
    ['mismatchCount', 2, 'ledgerCheck finds 2 faults'],
  ])('fails when field %s of a result is %j', async (field, value, finding) => {
    const url = await proxy((reply) => {
      if (field in reply.data.result) reply.data.result[field] = value;
      return reply;
    });
    const { code, output } = await against(url);
    expect(output).toContain(finding);
    expect(code).toBe(1);
  });

  test('names a stay that it cannot hold, plays the rest, and fails', async () => {
    const content = `${BOOKINGS}\n99,lake,A,2031-05-01,366,Check-Out`;
    const { code, output } = await against(`${deployment.a.url}/graphql`, content);
    expect(output).toContain('Booking 99 (line 78) has 366 nights, and a hold takes at most 365.');
    expect(output).toContain(LAKE);
    expect(code).toBe(1);
  });

  test('stops at a wrong token, without a stack', async () => {
    const { code, output } = await against(deployment.a.url, BOOKINGS, 'wrong');
    expect(output).toMatch(/answered with UNAUTHENTICATED: .*\n$/);
    expect(code).toBe(1);
  });
});
