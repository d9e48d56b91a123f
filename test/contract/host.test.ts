import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { bundledModules, demo } from '../../modules/index.ts';
import { ROOT } from '../support/process.ts';

// The module that `ballast module new` writes is an outside one, and requires a bundled one.
const TEMPLATES = /^server\/cli\/scaffold\/[\w-]+-files\.ts$/;
// Words of JavaScript, pg, OpenTelemetry and Standard Webhooks that happen to be a module's too.
const HOMONYMS =
  /\bconsole\.\w+\(|'notification'|['`]console['`]|Standard Webhooks?|standard-webhooks|'webhook-\w+'/g;
const DOMAIN_WORDS = ['hotel', 'carrier', 'ledger', 'deduct', 'opId', 'relay file', 'limiter'];

const names = [...bundledModules, demo].flatMap(
  ({ name, errorCodes = [], exposedHeaders, variables }) => [
    name.replace(/s$/, '').replaceAll('-', '.?'),
    ...errorCodes.map(({ code }) => code),
    ...Object.keys({ ...exposedHeaders, ...variables }),
  ],
);
const MENTION = new RegExp(`\\b(?:${[...names, ...DOMAIN_WORDS].join('|')})s?\\b`, 'gi');

const mentionsIn = (source: string) => source.replaceAll(HOMONYMS, '').match(MENTION) ?? [];

it('keeps the names, codes, headers and variables of modules out of the host', () => {
  const mentions = globSync('{server,migrations/platform}/**/!(*.test).ts', { cwd: ROOT })
    .filter((path) => !TEMPLATES.test(path))
    // The client and the fault tests are callers, and no part of the host.
    .filter((path) => !/^server\/(client|testing\/faults)\//.test(path))
    .flatMap((path) =>
      mentionsIn(readFileSync(join(ROOT, path), 'utf8')).map((word) => `${path}: ${word}`),
    );
  expect(mentions).toEqual([]);
});

it.each(['stopResume', 'payments', 'KEY_REUSED', 'Idempotent-Replayed', 'Console'])(
  'would find %s there',
  (word) => {
    expect(mentionsIn(`console.log('${word}');`)).toEqual([word]);
  },
);
