import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ROOT } from '../support/process.ts';

const read = (path: string) => JSON.parse(readFileSync(join(ROOT, path), 'utf8'));
const manifest = read('package.json');
const dependencies: Record<string, string> = {
  ...manifest.dependencies,
  ...manifest.peerDependencies,
};
const { packages } = read('package-lock.json');

/** What Ballast relies on beyond each one's documented API, and so any release may change. */
const INTERNALS: Record<string, string> = {
  '@electric-sql/pglite': 'its file system, to add fsync',
  '@jmespath-community/jmespath': 'the types of its tokens',
  '@mikro-orm/core': 'its unit of work and transaction context',
  '@mikro-orm/pglite': 'the PGlite and Kysely inside its connection',
  '@mikro-orm/postgresql': 'its type parsers and schema comparison',
  '@opentelemetry/core': 'one release with the exporters, which pin their own copy',
  '@opentelemetry/exporter-trace-otlp-http': 'the status on its errors, and its compression names',
  '@opentelemetry/exporter-trace-otlp-proto': 'the status on its errors, and its compression names',
  '@opentelemetry/resources': 'one release with the exporters, which pin their own copy',
  '@opentelemetry/sdk-trace': 'when its batches leave its queue',
  '@pothos/core': 'its config store, and the options that it leaves on fields',
  '@whatwg-node/server': "how it sends Yoga's responses, so it must be Yoga's own copy",
  'alipay-sdk': 'the patch that its HTTP client makes to sockets',
  'graphql-ws': 'how its server drives and ends a subscription',
  'graphql-yoga': 'the order of its own plugins, and how it reads a request and a stream',
  iovalkey: 'its socket',
  kysely: 'what its drivers call on a pool, a client and PGlite',
  pg: "a client's socket and process id, and how a query sends the data of a COPY",
  'pg-boss': 'its tables and their columns',
  undici: 'the socket that its connector returns, and when it calls a handler',
};

/** These take fixes without a release of Ballast, and `graphql` must be shared with plugins. */
const PUBLIC_API_ONLY =
  `@exodus/bytes @opentelemetry/api commander cron-parser csv-parse csv-stringify dataloader fast-xml-parser graphql hucre ipaddr.js jose lru-cache
  nodemailer pino prom-client re2js sax ws yaml yauzl zod`.split(/\s+/);

it('says of every dependency whether Ballast reaches into it', () => {
  expect(Object.keys(dependencies).sort()).toEqual(
    [...Object.keys(INTERNALS), ...PUBLIC_API_ONLY].sort(),
  );
});

it.each(Object.entries(INTERNALS))('pins %s to the tested version, for %s', (name) => {
  expect(dependencies[name]).toBe(packages[`node_modules/${name}`].version);
});

// As plain dependencies, npm would give a plugin the newest version, and Ballast its own.
it('shares graphql and @pothos/core with plugins, as peers that an image installs too', () => {
  const peers = ['@pothos/core', 'graphql'];
  expect(Object.keys(manifest.peerDependencies)).toEqual(peers);
  const others = { ...manifest.dependencies, ...manifest.devDependencies };
  expect(peers.filter((name) => name in others || packages[`node_modules/${name}`].dev)).toEqual(
    [],
  );
});
