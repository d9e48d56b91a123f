import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Client } from './client.ts';
import { temporaryFolder } from './deployment.ts';
import { type Env, runBallast } from './process.ts';

/** A configuration file in a folder of its own, and the real command for it. */
export function configFile(text?: string | Buffer) {
  const folder = temporaryFolder();
  const path = join(folder.path, 'ballast.yaml');
  if (text !== undefined) writeFileSync(path, text);
  return {
    path,
    read: () => readFileSync(path, 'utf8'),
    write: (next: string) => writeFileSync(path, next),
    /** In the output, the file is called FILE. */
    async run({ url, token }: Client, command: string, env: Env = {}) {
      const args = ['config', ...command.split(' '), path];
      const ended = await runBallast(args, {
        BALLAST_URL: url,
        BALLAST_TOKEN: token ?? '',
        ...env,
      });
      return {
        code: ended.code,
        lines: ended.output.replaceAll(path, 'FILE').trimEnd().split('\n'),
      };
    },
    [Symbol.dispose]: folder[Symbol.dispose],
  };
}
