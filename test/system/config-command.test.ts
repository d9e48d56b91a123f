import { existsSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Client } from '../support/client.ts';
import { configFile } from '../support/config-command.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { depot } from '../support/depot-module.ts';

const AS_SAVED = `\uFEFF# A comment
x-small: &small
  capacity: 2
shelves:
  - <<: *small
    code: 007
    label: no
    lock:
      pin: { env: FRONT_PIN }
  - { <<: *small, code: 1.10, capacity: 10, layout: { b: "007", a: [true, null] } }
tags:
settings:
  depot.level.low: 4
  depot.level.high: 5
`.replaceAll('\n', '\r\n');

const EXPORTED = `# yaml-language-server: $schema=ballast.schema.json

shelves:
  - code: "007"
    label: "no"
    capacity: 2
    lock:
      pin: { env: FRONT_PIN }
  - code: "1.10"
    layout:
      b: "007"
      a:
        - true
        - null

tags: []

settings:
  depot.level.high: 5
  depot.level.low: 4
`;

const FLAWED = `shelves:
  - code: a
    capcity: 3
  - code: b
    capacity: many
  - code: a
  - code: c
    lock: { pin: hunter2 }
  - { code: d, label: one, label: two, layout: { ok: 0000 } }
  - label: nameless
carriers: []
settings:
  depot.level.lo: 3
`;

describe('ballast config', () => {
  const staging = deploy(anyDatabase(), [depot]);
  const production = deploy('embedded', [depot]);
  const env = { FRONT_PIN: 'hunter2' };

  it('applies a file as people save it, and exports it for another deployment', async () => {
    using file = configFile(AS_SAVED);
    expect(await file.run(staging.a, 'apply', env)).toMatchObject({ code: 0 });
    expect((await file.run(staging.a, 'export')).lines).toContain(
      '  FRONT_PIN  (shelves: 007, lock.pin)',
    );
    expect(file.read()).toBe(EXPORTED);
    expect(await file.run(production.a, 'diff', env)).toMatchObject({ code: 1 });
    expect((await file.run(production.a, 'apply', env)).lines.at(-1)).toBe('Changes applied: 4.');
    expect(await file.run(production.a, 'diff --prune', env)).toEqual({
      code: 0,
      lines: ['No differences.'],
    });

    file.write('shelves:\n  - { code: 007, label: no, lock: { pin: { env: FRONT_PIN } } }');
    expect(await file.run(production.a, 'diff', { FRONT_PIN: 'hunter3' })).toEqual({
      code: 1,
      lines: [
        '~ shelves: 007',
        '    capacity: 2 -> 10',
        '    lock.pin: (secret) -> (another secret)',
        'Not in the file, and left as they are without --prune:',
        '  shelves: 1.10',
        'Differences: 1.',
      ],
    });
  }, 120_000);

  it('names every error with its line, and repeats no secret', async () => {
    using file = configFile(FLAWED);
    expect(await file.run(staging.a, 'apply')).toEqual({
      code: 1,
      lines: [
        'FILE:3: shelves[0].capcity: is not a known key: did you mean capacity?',
        'FILE:5: shelves[1].capacity: must be a whole number from 1 to 100',
        'FILE:6: shelves[2]: is a duplicate: shelves[0] is a too',
        'FILE:8: shelves[3].lock.pin: is a secret: write { env: NAME }, with the name of an environment variable in capitals',
        'FILE:9: shelves[4].label: is there twice',
        'FILE:9: shelves[4].layout.ok: would change if it were read as a number: put it in quotes if it is text',
        'FILE:10: shelves[5].code: is required',
        'FILE:11: carriers: is no section of a module that is on: turn its module on, or take it out. This server has shelves, tags, settings',
        'FILE:13: settings.depot.level.lo: is no setting of a module that is on: did you mean depot.level.low?',
        'Nothing was changed.',
      ],
    });
    file.write('tags:\n  - text: top\n    shelf: nowhere');
    expect((await file.run(staging.a, 'diff')).lines).toContain(
      'FILE:3: tags[0].shelf: must be the code of a shelf',
    );
  }, 120_000);

  it('exits 2 from a diff that could not compare everything', async () => {
    using file = configFile(EXPORTED);
    const unset = await file.run(staging.a, 'diff');
    expect(unset.code).toBe(2);
    expect(unset.lines.slice(-2)).toEqual([
      'FILE:8: shelves[0].lock.pin: needs the variable FRONT_PIN, which is not set or is empty',
      'The comparison is not complete.',
    ]);
    expect(await file.run(staging.a, 'diff --prun', env)).toMatchObject({ code: 2 });
    expect(await file.run(new Client(staging.a.url, 'wrong'), 'diff', env)).toMatchObject({
      code: 2,
    });
  }, 120_000);

  it('does not export over a file that it cannot read, and writes the schema', async () => {
    using file = configFile('shelves: [');
    expect(await file.run(staging.a, 'export')).toMatchObject({ code: 1 });
    expect(file.read()).toBe('shelves: [');
    expect(await file.run(staging.a, 'schema')).toMatchObject({ code: 0 });
    expect(Object.keys(JSON.parse(file.read()).properties)).toEqual([
      'shelves',
      'tags',
      'settings',
    ]);
    expect(existsSync(`${file.path}.part`)).toBe(false);
  }, 120_000);
});
