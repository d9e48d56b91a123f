import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { bundledModules } from '../../modules/index.ts';
import { printConfigSchema } from '../../server/host/application.ts';
import { defineModule } from '../../server/index.ts';
import { depot } from '../support/depot-module.ts';

it('keeps ballast.schema.json current: `npm run generate` writes it', () => {
  const committed = readFileSync(new URL('../../ballast.schema.json', import.meta.url), 'utf8');
  expect(committed).toBe(printConfigSchema(bundledModules));
});

it('stops the start for sections that clash, or that come after each other', () => {
  const [tags] = depot.configuration!({ settings: { low: 1, high: 2 }, saved: 0 });
  const start = (change: object) => () =>
    printConfigSchema([
      depot,
      defineModule({
        name: 'other',
        create: () => ({}),
        configuration: () => [{ ...tags!, ...change }],
      }),
    ]);
  expect(start({})).toThrow('Both depot and other declare the configuration section tags');
  expect(start({ name: 'settings' })).toThrow('Rename the configuration section');
  expect(start({ name: 'ofAModuleThatIsOff', after: ['tags'] })).toThrow('come after each other');
});
