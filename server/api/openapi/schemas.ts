import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';

export type JsonSchema = z.core.JSONSchema.JSONSchema;
export type Direction = 'input' | 'output';

interface Converted {
  schema: JsonSchema;
  definitions: Record<string, JsonSchema>;
}

function convert(rule: z.ZodType, io: Direction): Converted {
  // Inside an object, a rule that is named or refers to itself becomes a definition too.
  const { properties, $defs = {} } = z.toJSONSchema(z.object({ rule }), {
    io,
    unrepresentable: 'any',
    override: ({ zodSchema, jsonSchema }) => {
      if (zodSchema instanceof z.ZodDate) {
        Object.assign(jsonSchema, { type: 'string', format: 'date-time' });
      }
      // Generators choose a type by the format, and would take 32 bits for these bounds.
      if (jsonSchema.type === 'integer' && jsonSchema.maximum === Number.MAX_SAFE_INTEGER) {
        jsonSchema.format = 'int64';
        delete jsonSchema.maximum;
        if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      }
      // A generated client must not refuse a field that a later release adds.
      if (io === 'output' && jsonSchema.additionalProperties === false) {
        delete jsonSchema.additionalProperties;
      }
    },
  });
  return { schema: properties?.rule as JsonSchema, definitions: $defs };
}

/** Moves the definitions to the document's components, with `suffix` after each name. */
function renamed(converted: Converted, suffix: string): Converted {
  const nameOf = (name: string): string => name.replaceAll(/~[01]|[^\w.-]/g, '_') + suffix;
  const { schema, definitions } = JSON.parse(JSON.stringify(converted), (key, value: unknown) =>
    key === '$ref' && typeof value === 'string'
      ? value.replace(
          /^#\/\$defs\/(.*)/,
          (_, name: string) => `#/components/schemas/${nameOf(name)}`,
        )
      : value,
  ) as Converted;
  const named = Object.entries(definitions).map(([name, one]) => [nameOf(name), one] as const);
  return { schema, definitions: Object.fromEntries(named) };
}

/** Turns zod rules into JSON Schema, and collects the named schemas that they refer to. */
export class Schemas {
  readonly named: Record<string, JsonSchema> = {};

  of(rule: z.ZodType, io: Direction): JsonSchema {
    const converted = convert(rule, io);
    // Two modules may give one name to different schemas.
    for (let attempt = 1; ; attempt++) {
      const { schema, definitions } = renamed(converted, attempt === 1 ? '' : `_${attempt}`);
      const clashes = Object.entries(definitions).some(
        ([name, one]) =>
          Object.hasOwn(this.named, name) && !isDeepStrictEqual(this.named[name], one),
      );
      if (clashes) continue;
      Object.assign(this.named, definitions);
      return schema;
    }
  }

  /** A parameter arrives as text. A switch, a number or a choice is shown as what it is read as. */
  ofParameter(rule: z.ZodType): JsonSchema {
    const { schema } = convert(rule, 'output');
    const isScalar = ['boolean', 'integer', 'number'].includes(String(schema.type));
    return this.of(rule, isScalar || schema.enum ? 'output' : 'input');
  }
}
