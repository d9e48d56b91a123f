// Makes docs/event-catalogue.md and events.schema.json from the modules' public topics.
import { bundledModules } from '../modules/index.ts';
import { createLogger } from '../server/core/logger.ts';
import { Application } from '../server/host/application.ts';
import type { JsonSchema } from '../server/services/events/form-schema.ts';
import type { EventTopic } from '../server/services/events/public-events.ts';
import { code, table } from './markdown.ts';

interface FormField {
  /** Such as `nights[].date`. */
  path: string;
  /** JSON's type, or a string's format, with `[]` for a list. */
  type: string;
  isNullable: boolean;
  isOptional: boolean;
  values: string[];
  description: string;
}

function bundledTopics(): EventTopic[] {
  return new Application(bundledModules, createLogger('silent')).publicEvents.topics;
}

/** The schema without its null, which zod writes in either of two ways. */
function withoutNull(schema: JsonSchema): { own: JsonSchema; isNullable: boolean } {
  const choices = schema.anyOf ?? [schema.type].flat().map((type) => ({ ...schema, type }));
  const [own, ...others] = choices.filter(({ type }) => type !== 'null');
  if (!own?.type || others.length > 0) {
    throw new Error(`Give each field of a public form one type: ${JSON.stringify(schema)}`);
  }
  return { own, isNullable: choices.length > 1 };
}

function fieldsOf({ properties = {}, required = [] }: JsonSchema, prefix = ''): FormField[] {
  return Object.entries(properties as Record<string, JsonSchema>).flatMap(([name, schema]) => {
    const { own, isNullable } = withoutNull(schema);
    const item = (own.items ?? own) as JsonSchema;
    const list = own.items ? '[]' : '';
    const field = {
      path: prefix + name,
      type: `${item.format ?? String(item.type)}${list}`,
      isNullable,
      isOptional: !required.includes(name),
      values: item.enum?.map(String) ?? [],
      description: schema.description ?? '',
    };
    return [field, ...fieldsOf(item, `${field.path}${list}.`)];
  });
}

/** For released.txt. A field's line changes with its type, and if it may become null or be left out. */
export function eventLines(topics: Pick<EventTopic, 'name' | 'jsonSchema'>[]): string[] {
  return topics.flatMap(({ name, jsonSchema }) => [
    `event ${name}`,
    ...fieldsOf(jsonSchema).flatMap(({ path, type, isNullable, isOptional, values }) => [
      `event ${name} ${path}${isOptional ? '?' : ''} ${type}${isNullable ? '|null' : ''}`,
      ...values.map((value) => `event ${name} ${path} = ${value}`),
    ]),
  ]);
}

function sectionOf({ name, description, access, jsonSchema }: EventTopic): string[] {
  const rows = fieldsOf(jsonSchema).map((field) => [
    code(field.path),
    `${field.type}${field.isNullable ? ' or null' : ''}${field.isOptional ? ', optional' : ''}`,
    [field.description, field.values.map(code).join(', ')].filter(Boolean).join(' Values: '),
  ]);
  const tenants =
    access.tenants === 'none'
      ? 'Its events have no tenant, so the key must not be limited to tenants.'
      : 'A key that is limited to tenants gets only theirs.';
  return [
    `## ${name}`,
    `${description}\nIt needs the role ${access.role}. ${tenants}`,
    table(['Field of `data`', 'Type', 'Meaning'], rows),
  ];
}

export function cataloguePage(): string {
  const blocks = [
    '# Event catalogue',
    '`npm run generate` writes this page from the declarations in the code: edit those.\n' +
      '[Events for other services](events.md) says how to get these events, and what later releases keep.\n' +
      '[`events.schema.json`](../events.schema.json) has the same as a JSON Schema.',
    ...bundledTopics().flatMap(sectionOf),
  ];
  return `${blocks.join('\n\n')}\n`;
}

/** One JSON Schema for any public event, with each topic's `data` in `$defs`. */
export function catalogueSchema(): string {
  const topics = bundledTopics();
  const schema = {
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    title: 'A public event of Ballast',
    type: 'object',
    required: ['id', 'type', 'timestamp', 'tenantId', 'data'],
    properties: {
      id: { type: 'string', description: 'The same whenever the event is pulled or sent.' },
      type: { type: 'string', description: "Its topic's name." },
      timestamp: { type: 'string', format: 'date-time', description: 'When it happened.' },
      tenantId: { type: ['string', 'null'], description: 'Null if it has no tenant.' },
      data: { type: 'object' },
    },
    oneOf: topics.map(({ name }) => ({
      type: 'object',
      properties: { type: { const: name }, data: { $ref: `#/$defs/${name}` } },
    })),
    $defs: Object.fromEntries(
      topics.map(({ name, description, jsonSchema }) => [name, { description, ...jsonSchema }]),
    ),
  };
  return `${JSON.stringify(schema, null, 2)}\n`;
}
