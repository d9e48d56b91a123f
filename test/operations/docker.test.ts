import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readConfig } from '../../server/index.ts';
import { SECRETS } from '../support/client.ts';
import { ROOT } from '../support/process.ts';

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');
const [dockerfile, compose] = [read('Dockerfile'), read('compose.yaml')];
const dotEnv: Record<string, string> = { ...SECRETS, POSTGRES_PASSWORD: 'a1b2' };

function variablesIn(text: string, pattern: RegExp): Record<string, string> {
  const filled = text.replaceAll(
    /\$\{(\w+):([?-])(.*?)\}/g,
    (_, name, kind, fallback) => dotEnv[name] ?? (kind === '-' ? fallback : expect.fail(name)),
  );
  return Object.fromEntries([...filled.matchAll(pattern)].map(([, name, value]) => [name, value]));
}

const { PATH: _, NODE_ENV: __, ...ofImage } = variablesIn(dockerfile, /^(?:ENV|   ) (\w+)=(\S+)/gm);
const ofInstances = variablesIn(compose.split('\nservices:')[0]!, /^ {4}([A-Z_]+): ?(.*)$/gm);
const env = { ...ofImage, ...ofInstances };

describe('the Dockerfile and the compose file', () => {
  it('configure a server on both stores, at the port that they publish', () => {
    const config = readConfig(env);
    expect(config).toMatchObject({
      host: '0.0.0.0',
      databaseUrl: 'postgres://ballast:a1b2@postgres:5432/ballast',
      redis: { host: 'valkey' },
      adminToken: SECRETS.BALLAST_ADMIN_TOKEN,
      secretKey: SECRETS.BALLAST_SECRET_KEY,
    });
    for (const store of ['postgres', 'valkey']) expect(compose).toContain(`\n  ${store}:\n`);
    expect(dockerfile).toContain(`EXPOSE ${config.port}\n`);
    const published = [...compose.matchAll(/ports: \["127\.0\.0\.1:\d+:(\d+)"\]/g)];
    expect(published.map(([, port]) => Number(port))).toEqual([config.port, config.port]);
  });

  it.each(Object.keys(env))('set %s, which Ballast reads', (name) => {
    const outcome = (value: string | undefined) => {
      try {
        return { ...readConfig({ ...env, [name]: value }), variables: null };
      } catch (error) {
        return String(error);
      }
    };
    expect(outcome('something else')).not.toEqual(outcome(env[name as keyof typeof env]));
  });

  it("run the package's own command, from files that exist and without local secrets", () => {
    const [command] = Object.keys(JSON.parse(read('package.json')).bin);
    expect(dockerfile).toContain(`ENTRYPOINT ["${command}"]\nCMD ["serve"]`);
    const copied = /^COPY (package.*) \.\/$/m.exec(dockerfile)![1]!.split(' ');
    expect(globSync(copied, { cwd: ROOT }).sort()).toEqual(copied.sort());
    expect(read('.dockerignore').split('\n')).toEqual(
      expect.arrayContaining(['**/.ballast', '**/.env*', '**/node_modules']),
    );
  });
});
