import { readFileSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { Command } from 'commander';
import { type Dispatcher, request } from 'undici';
import { readConfig } from '../config/config.ts';
import { addressFile, adminTokenFile, urlOf } from '../config/data-folder.ts';
import { messageOf } from '../core/errors/inspect.ts';
import { StartupError } from '../core/errors/startup-error.ts';
import { isPlainHttpUrl } from '../core/input-rules.ts';

/** The flags of every `remoteCommand`, which say where the server and its token are. */
export interface RemoteFlags {
  url?: string;
  token?: string;
  dataDir?: string;
}

/** A command that is a client of a running server. */
export function remoteCommand(name: string, description: string): Command {
  return new Command(name)
    .description(description)
    .option('--url <url>', "the server (default: BALLAST_URL, the data folder's, or HOST and PORT)")
    .option('--token <token>', "default: BALLAST_TOKEN, BALLAST_ADMIN_TOKEN, or the data folder's")
    .option('--data-dir <folder>', 'the data folder (default: BALLAST_DATA_DIR, or .ballast)');
}

function contentsOf(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8').trim();
  } catch {
    return undefined;
  }
}

/** The running server that a command talks to. Every failure is a `StartupError`. */
export class Remote {
  readonly #url: string;
  readonly #token: string;

  constructor(flags: RemoteFlags) {
    const config = readConfig(process.env);
    const { BALLAST_URL, BALLAST_TOKEN } = config.variables;
    const folder = flags.dataDir ?? config.dataDir;
    // A server on PostgreSQL has no data folder: one that lies about belongs to another.
    const stored = (path: string): string | undefined =>
      config.databaseUrl && !flags.dataDir ? undefined : contentsOf(path);
    const url =
      flags.url ?? BALLAST_URL ?? stored(addressFile(folder)) ?? urlOf(config.host, config.port);
    const token =
      flags.token ?? BALLAST_TOKEN ?? config.adminToken ?? stored(adminTokenFile(folder));
    if (!isPlainHttpUrl(url)) {
      throw new StartupError("The server's URL must look like http://127.0.0.1:4000.");
    }
    if (!token || !/^[!-~]+$/.test(token.trim())) {
      throw new StartupError(
        'There is no usable token: set BALLAST_TOKEN, or name the data folder with --data-dir.',
      );
    }
    this.#url = url.replace(/(\/graphql)?\/*$/, '');
    this.#token = token.trim();
  }

  /** The body of a reply with the status 200, or with one that is among `answers`. */
  async send(
    path: string,
    options: { query?: object; body?: string | Readable; type?: string; answers?: number[] },
  ): Promise<Dispatcher.ResponseData['body']> {
    const { query, body, type } = options;
    const reply = await request(this.#url + path, {
      method: body === undefined ? 'GET' : 'POST',
      headers: { authorization: `Bearer ${this.#token}`, 'content-type': type },
      query,
      body,
    }).catch((error: unknown) => {
      if (error instanceof StartupError) throw error;
      throw new StartupError(
        `Ballast did not answer at ${this.#url} (${messageOf(error)}): start it, or give --url.`,
      );
    });
    if (reply.statusCode === 200 || options.answers?.includes(reply.statusCode)) return reply.body;
    const refusal = (await reply.body.json().catch(() => null)) as {
      message?: string;
      errors?: { message: string }[];
    } | null;
    if (reply.statusCode === 404) {
      throw new StartupError(
        `${this.#url} has no ${path}: check the URL, and that the module is on.`,
      );
    }
    throw new StartupError(
      (refusal?.errors?.[0] ?? refusal)?.message ??
        `${this.#url} answered HTTP ${reply.statusCode}.`,
    );
  }

  async graphql<Data>(query: string, variables: object): Promise<Data> {
    const body = JSON.stringify({ query, variables });
    const reply = await this.send('/graphql', { body, type: 'application/json' });
    const { data, errors } = (await reply.json()) as { data: Data; errors?: { message: string }[] };
    if (errors) throw new StartupError(errors.map(({ message }) => message).join('\n'));
    return data;
  }
}
