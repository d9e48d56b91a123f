import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { cataloguePage, catalogueSchema, eventLines } from '../../scripts/event-catalogue.ts';
import { z } from '../../server/index.ts';
import { jsonSchemaOf } from '../../server/services/events/form-schema.ts';
import { ROOT } from '../support/process.ts';

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');

it('is current: if not, run `npm run generate`', () => {
  expect(read('docs/event-catalogue.md')).toBe(cataloguePage());
  expect(read('events.schema.json')).toBe(catalogueSchema());
});

it('says what every field means', () => {
  expect(cataloguePage().match(/^.*\| (Values: .*)? \|$/gm)).toBeNull();
});

// surface.test.ts fails for a line of released.txt that is lost.
it('loses a released line if a field is removed or retyped, and none if one is added', () => {
  const linesOf = (changes: z.ZodRawShape) => {
    const item = z.object({ day: z.iso.date(), state: z.enum(['ON', 'OFF']), ...changes });
    const jsonSchema = jsonSchemaOf(z.object({ items: z.array(item) }));
    return eventLines([{ name: 'shop.sale', jsonSchema }]);
  };
  const released = linesOf({ qty: z.int() });
  const lost = (changes: z.ZodRawShape) =>
    released.filter((line) => !linesOf(changes).includes(line));
  expect(lost({})).toEqual(['event shop.sale items[].qty integer']);
  for (const qty of [z.string(), z.number(), z.int().nullable(), z.int().optional()])
    expect(lost({ qty })).toEqual(['event shop.sale items[].qty integer']);
  expect(lost({ qty: z.int(), day: z.iso.datetime() })).toHaveLength(1);
  expect(lost({ qty: z.int(), state: z.enum(['ON']) })).toHaveLength(1);
  expect(lost({ qty: z.int(), state: z.enum(['ON', 'OFF', 'NEW']), more: z.int() })).toEqual([]);
});
