import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, it } from 'vitest';
import { query } from '../../server/index.ts';
import { readCompressed } from '../kept/files.ts';
import { Client, SECRETS } from '../support/client.ts';
import { createStore, startInstance } from '../support/deployment.ts';
import { Hotel } from '../support/hotel.ts';
import { fragileDisk } from '../support/power-cut.ts';
import { type Env, ROOT, runBallast, spawnBallast } from '../support/process.ts';

const NO_RELAY = { BALLAST_FAILURE_NOTIFICATION_FILE: SECRETS.BALLAST_FAILURE_NOTIFICATION_FILE };
const read = (...path: string[]) => readFileSync(join(...path), 'utf8').trim();

async function run(args: string[], env: Env) {
  const { code, output } = await runBallast(args, env);
  expect(code, output).toBe(0);
}

describe.skipIf(process.platform !== 'linux')('a power cut, on the embedded database', () => {
  it('loses nothing that a first start acknowledged, nor its secrets, nor a new key', async () => {
    using disk = fragileDisk();
    const BALLAST_DATA_DIR = join(disk.root, 'new/data');
    const env = { ...disk.env, ...NO_RELAY, BALLAST_DATA_DIR };
    await using server = await spawnBallast(env);
    const token = read(BALLAST_DATA_DIR, 'admin-token');
    const hotel = await Hotel.stocked(new Client(server.url, token), 100);
    for (let count = 0; count < 10; count++) await hotel.deduct();
    const early = disk.afterPowerCut();
    await run(['secret-key', 'rotate'], env);
    await Promise.all(Array.from({ length: 30 }, () => hotel.deduct()));
    await server.kill('SIGKILL');

    for (const [left, used] of [
      [early, 10],
      [disk.afterPowerCut(), 40],
    ] as const) {
      await using again = await startInstance({
        ...NO_RELAY,
        BALLAST_DATA_DIR: join(left, 'new/data'),
      });
      const same = hotel.via(again.client.as(token));
      expect(await same.used()).toEqual([used]);
      expect(await same.check()).toMatchObject({ mismatchCount: 0 });
    }
  });

  it('loses nothing in a folder that 0.1.0 left unsynced', async () => {
    using disk = fragileDisk();
    const BALLAST_DATA_DIR = join(disk.root, 'data');
    mkdirSync(BALLAST_DATA_DIR);
    const input = readCompressed(join(ROOT, 'test/kept/0.1.0/embedded.tar.br'));
    execFileSync('tar', ['-x', '-f', '-', '-C', BALLAST_DATA_DIR], { input });
    const { BALLAST_ADMIN_TOKEN: _, ...secrets } = SECRETS;
    const token = 'a-token-from-a-file-that-was-copied-here';
    writeFileSync(join(BALLAST_DATA_DIR, 'admin-token'), token);
    await using server = await spawnBallast({ ...disk.env, ...secrets, BALLAST_DATA_DIR });
    const hotel = await Hotel.stocked(new Client(server.url, token), 5);
    await hotel.deduct();
    await server.kill('SIGKILL');

    const left = join(disk.afterPowerCut(), 'data');
    await using again = await startInstance({ ...secrets, BALLAST_DATA_DIR: left });
    expect(await hotel.via(again.client.as(token)).used()).toEqual([1]);
  });

  it('keeps a backup, a restore and an export once their commands have ended', async () => {
    await using source = await createStore('embedded');
    using disk = fragileDisk();
    let hotel: Hotel;
    {
      await using server = await startInstance(source.env);
      hotel = await Hotel.stocked(server.client, 5);
      await hotel.deduct();
      const remote = ['--url', server.url, join(disk.root, 'stock.csv')];
      await run(['stock', 'export', ...remote], { ...disk.env, ...source.env });
    }
    expect(read(disk.afterPowerCut(), 'stock.csv')).toContain(hotel.id);
    await run(['backup', join(disk.root, 'backup')], { ...disk.env, ...source.env });
    await run(['restore', join(disk.afterPowerCut(), 'backup')], {
      ...disk.env,
      ...SECRETS,
      BALLAST_DATA_DIR: join(disk.root, 'restored'),
    });

    const BALLAST_DATA_DIR = join(disk.afterPowerCut(), 'restored');
    await using again = await startInstance({ ...SECRETS, BALLAST_DATA_DIR });
    expect(await hotel.via(again.client).used()).toEqual([1]);
    expect(again.application.outsideCalls.isPaused).toBe(true);
  });

  it('acknowledges nothing once fsync fails, and ends with the reason', async () => {
    using disk = fragileDisk();
    const env = { ...SECRETS, BALLAST_DATA_DIR: join(disk.root, 'data') };
    cpSync(inject('embeddedTemplate'), env.BALLAST_DATA_DIR, { recursive: true });
    await using server = await spawnBallast({ ...disk.env, ...env });
    const hotel = await Hotel.stocked(new Client(server.url), 5);
    await hotel.deduct();
    disk.fail();
    await expect(hotel.deduct()).rejects.toThrow('fetch failed');
    const { code, output } = await server.exited;
    expect(output).toMatch(/The embedded database in .* has failed \(.*I\/O error\)/);
    expect(code).toBe(1);

    const refused = await runBallast(['serve'], { ...disk.env, ...env, PORT: '0' });
    expect(refused).toMatchObject({ code: 1, output: expect.stringContaining('EIO') });
    expect(refused.output.trim().split('\n')).toHaveLength(1);

    const BALLAST_DATA_DIR = join(disk.afterPowerCut(), 'data');
    await using again = await startInstance({ ...env, BALLAST_DATA_DIR });
    expect(await hotel.via(again.client).used()).toEqual([1]);
  });
});

describe('the embedded database', () => {
  it('checkpoints while it runs, so that its log and a recovery stay short', async () => {
    await using store = await createStore('embedded');
    await using server = await startInstance(store.env);
    const sql = (text: string) => query<{ mb: number }>(server.application.database.fork(), text);
    const megabytesToReplay = async () => {
      const [row] = await sql(
        'select (pg_current_wal_insert_lsn() - redo_lsn)::float8 / 1e6 as mb from pg_control_checkpoint()',
      );
      return row?.mb;
    };
    await sql(
      `select count(pg_logical_emit_message(true, 'filler', repeat('x', 1000000)))
       from generate_series(1, 100)`,
    );
    await expect.poll(megabytesToReplay).toBeLessThan(10);
  });

  it('is the one version of PGlite whose insides were read', () => {
    const manifest = (folder: string) => JSON.parse(read(ROOT, folder, 'package.json'));
    const name = '@electric-sql/pglite';
    const { version } = manifest(`node_modules/${name}`);
    expect(manifest('.').dependencies[name]).toBe(version);
    expect(manifest('node_modules/@mikro-orm/pglite').dependencies[name]).toBe(version);
  });
});
