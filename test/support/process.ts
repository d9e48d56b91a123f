import type { SpawnOptions } from 'node:child_process';
import { join } from 'node:path';
import { type Env, startProgram } from '../../server/testing/program.ts';

export { type Env, startProgram };

export const ROOT = join(import.meta.dirname, '../..');
export const MAIN = join(ROOT, 'dist/lib/modules/main.js');

/** A test ends before optimising the embedded database's WebAssembly would pay. */
export const NODE_FLAGS = ['--liftoff-only'];

/** This environment without what would configure Ballast, so that no test reaches real data. */
export function cleanEnv(env: Env = {}): Env {
  const ours = /^(BALLAST_(?!CACHE_DIR)|OTEL_|DATABASE_URL$|REDIS_URL$|HOST$|PORT$|npm_)/;
  const inherited = Object.entries(process.env).filter(([name]) => !ours.test(name));
  return { ...Object.fromEntries(inherited), BALLAST_DRAIN_SECONDS: '0', ...env };
}

/** Runs the built command to its end. */
export function runBallast(args: string[], env: Env) {
  return startProgram(process.execPath, [...NODE_FLAGS, MAIN, ...args], { env: cleanEnv(env) })
    .exited;
}

/** The built server as a process of its own, for tests that signal or kill it. */
export async function spawnBallast(
  env: Env,
  {
    nodeFlags = NODE_FLAGS,
    main = MAIN,
    ...options
  }: SpawnOptions & { nodeFlags?: string[]; main?: string } = {},
) {
  const server = startProgram(process.execPath, [...nodeFlags, main, 'serve'], {
    env: cleanEnv({ PORT: '0', ...env }),
    ...options,
  });
  const [, url] = await server.printed(/ready at (\S+)\/graphql/).catch(async (error) => {
    await server.kill('SIGKILL');
    throw error;
  });
  return { ...server, url: url! };
}
