import { z } from 'zod';

export const VARIABLE_NAME = /^[A-Z_][A-Z0-9_]{0,199}$/;
export const SECRET_FORM =
  'is a secret: write { env: NAME }, with the name of an environment variable in capitals';

/** A secret in a section's item. Only `reveal` gives its text, so no log, reply or audit row has it. */
export class ConfigSecret {
  readonly #text: string;
  readonly #asStored: ((given: string) => unknown) | undefined;

  /** `asStored` is for a secret that is stored in another spelling than it may be given in. */
  constructor(text: string, asStored?: (given: string) => unknown) {
    this.#text = text;
    this.#asStored = asStored;
  }

  /** Whether storing this text would give the same secret. */
  matches(given: string): boolean {
    return given === this.#text || this.#asStored?.(given) === this.#text;
  }

  /** Its text, for the service that stores it. */
  reveal(): string {
    return this.#text;
  }

  toJSON(): string {
    return '(secret)';
  }
}

/** A secret as a file has it, before the variable's value is put in its place. */
export class SecretReference extends ConfigSecret {
  readonly variable: string;

  constructor(variable: string) {
    super('');
    this.variable = variable;
  }

  override reveal(): never {
    throw new Error('A secret has no text until create or update: check it there.');
  }
}

const reference = z.strictObject({ env: z.string().regex(VARIABLE_NAME) });

/** The zod rule for a secret, at any depth of an item. A file has `{ env: NAME }` in its place. */
export const configSecret: z.ZodType<ConfigSecret> = z
  .unknown()
  .meta({
    type: 'object',
    properties: {
      env: {
        type: 'string',
        pattern: VARIABLE_NAME.source,
        description: 'The environment variable that holds the secret.',
      },
    },
    required: ['env'],
    additionalProperties: false,
    writeOnly: true,
  })
  .transform((given, context) => {
    if (given instanceof ConfigSecret) return given;
    const { data } = reference.safeParse(given);
    if (data) return new SecretReference(data.env);
    context.addIssue(given === undefined ? 'is required' : SECRET_FORM);
    return z.NEVER;
  });
