import { z } from 'zod';

export type JsonSchema = z.core.JSONSchema.BaseSchema;

/** It throws for what JSON cannot hold, such as a date. */
export function jsonSchemaOf(form: z.ZodType): JsonSchema {
  const { $schema: _, ...schema } = z.toJSONSchema(form, {
    override({ jsonSchema }) {
      // A later release may add fields, and must not fail a receiver that validates.
      if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      // These say again, at length, what `format` and `integer` say.
      if (jsonSchema.format) delete jsonSchema.pattern;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return schema;
}
