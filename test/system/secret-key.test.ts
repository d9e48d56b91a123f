import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, it } from 'vitest';
import { defineModule } from '../../server/index.ts';
import { SECRETS } from '../support/client.ts';
import { createStore, startInstance } from '../support/deployment.ts';
import { auditEvents } from '../support/platform-api.ts';
import { type Env, runBallast } from '../support/process.ts';

const [OLD, NEW] = [SECRETS.BALLAST_SECRET_KEY, 'c3'.repeat(32)];

const keeper = defineModule({
  name: 'keeper',
  create: ({ vault }) => vault.cipher('keeper.secret'),
});

async function start(env: Env) {
  const server = await startInstance(env, [keeper]);
  return { ...server, cipher: server.application.serviceOf(keeper) };
}

describe('rotating the secret key', () => {
  it.skipIf(!inject('postgresUrl'))(
    'lets instances restart with either key until the old one is retired, on PostgreSQL',
    async () => {
      await using store = await createStore('PostgreSQL');
      const [withOld, withNew] = [store.env, { ...store.env, BALLAST_SECRET_KEY: NEW }];
      await using running = await start(withOld);
      const sealed = running.cipher.encrypt('a secret');
      await expect(start(withNew)).rejects.toThrow('BALLAST_SECRET_KEY is not the key');

      const rotated = await runBallast(['secret-key', 'rotate'], {
        ...withOld,
        BALLAST_NEW_SECRET_KEY: NEW,
      });
      expect(rotated).toMatchObject({ code: 0, output: expect.stringContaining('Both the old') });
      const premature = runBallast(['secret-key', 'retire'], withOld);
      for (const env of [withOld, withNew]) {
        await using restarted = await start(env);
        expect(restarted.cipher.decrypt(sealed)).toBe('a secret');
      }
      expect(await premature).toMatchObject({
        code: 1,
        output: expect.stringContaining('one of the keys to be retired'),
      });

      expect(await runBallast(['secret-key', 'retire'], withNew)).toMatchObject({ code: 0 });
      await expect(start(withOld)).rejects.toThrow('BALLAST_SECRET_KEY is not the key');
      const trail = await auditEvents(running.client, { actor: 'command line' });
      expect(trail.map(({ action }) => action)).toEqual(['secretKeyRetire', 'secretKeyRotate']);
      expect(JSON.stringify([trail, rotated])).not.toMatch(new RegExp(`${OLD}|${NEW}`));
    },
  );

  it("renews the data folder's key while the embedded server runs", async () => {
    await using store = await createStore('embedded');
    const env = { ...store.env, BALLAST_SECRET_KEY: undefined };
    const file = join(store.env.BALLAST_DATA_DIR!, 'secret-key');
    writeFileSync(file, OLD);
    await using running = await start(env);
    const sealed = running.cipher.encrypt('a secret');

    const { code, output } = await runBallast(['secret-key', 'rotate'], env);
    expect([code, output]).toEqual([0, expect.stringContaining(file)]);
    expect(output).not.toContain(readFileSync(file, 'utf8').trim());
    expect(statSync(file).mode & 0o777).toBe(0o600);
    await expect
      .poll(() => auditEvents(running.client, { action: 'secretKeyRetire' }))
      .toMatchObject([{ after: { workingKeys: 1 } }]);
    await running.stop();

    await using restarted = await start(env);
    expect(restarted.cipher.decrypt(sealed)).toBe('a secret');
  });
});
