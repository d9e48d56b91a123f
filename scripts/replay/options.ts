import { resolve } from 'node:path';
import { Command } from 'commander';
import type { Target } from './api.ts';
import { COLUMNS } from './bookings.ts';
import { ReplayError } from './replay-error.ts';

export interface Options {
  path: string;
  hotel: string | undefined;
  /** Without it, the replay starts a server of its own. */
  target: Target | undefined;
  dryRun: boolean;
}

function targetOf(url: string, token: string | undefined): Target {
  const endpoint = URL.parse(url);
  if (!endpoint || !['http:', 'https:'].includes(endpoint.protocol)) {
    throw new ReplayError('--url must look like http://127.0.0.1:4000.');
  }
  endpoint.pathname = endpoint.pathname.replace(/(\/graphql)?\/?$/, '/graphql');
  if (!token) throw new ReplayError('With --url, also give --token or set BALLAST_ADMIN_TOKEN.');
  if (/[^!-~]/.test(token)) throw new ReplayError('The token must be ASCII without spaces.');
  return { endpoint, token };
}

export function readOptions(): Options {
  const command = new Command('npm run replay --')
    .description('Plays bookings through the API as concurrent holds, and checks every night.')
    .argument('<file>', `CSV, gzipped if named .gz, with the columns ${COLUMNS.join(', ')}`)
    .option('--hotel <name>', 'play only this hotel (default: all in the file)')
    .option('--url <url>', 'a running server (default: a throw-away one, on DATABASE_URL if set)')
    .option('--token <token>', 'an OPERATOR token for --url (default: BALLAST_ADMIN_TOKEN)')
    .option('--dry-run', 'only read the file, and print the counts to expect')
    .showHelpAfterError()
    .parse();
  const { hotel, url, token, dryRun } = command.opts<{
    hotel?: string;
    url?: string;
    token?: string;
    dryRun?: true;
  }>();
  if (token !== undefined && url === undefined) {
    throw new ReplayError('--token is for a running server: also give its --url.');
  }
  const { INIT_CWD = '.', BALLAST_ADMIN_TOKEN } = process.env;
  return {
    // npm runs scripts in the project's folder, wherever the command was typed.
    path: resolve(INIT_CWD, ...command.args),
    hotel,
    target: url === undefined ? undefined : targetOf(url, (token ?? BALLAST_ADMIN_TOKEN)?.trim()),
    dryRun: dryRun ?? false,
  };
}
