import type { SpawnOptions } from 'node:child_process';
import { join } from 'node:path';
import { cleanEnv, type Env, startProgram } from '../../server/testing/program.ts';

export { cleanEnv, type Env, startProgram };

export const ROOT = join(import.meta.dirname, '../..');
export const MAIN = join(ROOT, 'dist/lib/modules/main.js');

/** A test ends before optimising the embedded database's WebAssembly would pay. */
export const NODE_FLAGS = ['--liftoff-only'];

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
