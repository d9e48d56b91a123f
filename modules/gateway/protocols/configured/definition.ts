// The shape of a configured protocol. docs/carrier-protocols.md explains each part.
import { wholeNumber, z } from '../../../../server/index.ts';
import { knownCharset } from '../../../../server/public/http.ts';
import { baseUrl } from '../../config/rules.ts';
import { operationName } from '../../operations.ts';
import { categories } from './categories.ts';
import { expression } from './expressions.ts';
import { isTimeFormat, TIME_FORMAT_RULE } from './times.ts';

const MAX_TOKEN_VALUES = 8;

// The HTTP client sets these itself, or refuses them.
const RESERVED_HEADERS =
  /^(host|content-length|connection|keep-alive|transfer-encoding|upgrade|expect)$/;

export const headerName: z.ZodType<string> = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]+$/, 'must be the name of a header')
  .toLowerCase()
  .refine((name) => !RESERVED_HEADERS.test(name), 'is a header that cannot be set');

const template = z.string('must be a text');
const fields = z.record(z.string(), template);
const headers = z.record(headerName, template, {
  error: (issue) => (issue.code === 'invalid_key' ? issue.issues[0]?.message : undefined),
});
const jsonObject = z.record(z.string(), z.unknown());

const method = z.enum(['GET', 'POST', 'PUT', 'PATCH', 'DELETE']);

const request = {
  method: method.default('POST'),
  path: template.refine(
    (path) => /^(\/[^?#\\\s]*)?$/.test(path.replaceAll(/\{\{[^{}]*\}\}/g, 'x')),
    'must be empty or begin with /, and have no space, ? or #: put a query under "query"',
  ),
  query: fields.optional(),
  headers: headers.optional(),
  json: z.union([jsonObject, z.array(z.unknown())], 'must be an object or a list').optional(),
  form: fields.optional(),
};

const variant = z.strictObject({ ...request, method }).partial();

const verdict = z.strictObject({
  format: z.enum(['JSON', 'XML']).optional(),
  success: expression.optional(),
  code: expression.optional(),
  message: expression.optional(),
  categories: categories.optional(),
});

const placed = { in: z.enum(['HEADER', 'QUERY', 'BODY']), name: z.string().min(1) };

const signature = {
  ...placed,
  algorithm: z.enum(['MD5', 'SHA1', 'SHA256', 'SHA512', 'SM3']),
  encoding: z.enum(['HEX', 'UPPER_HEX', 'BASE64']).default('HEX'),
  text: template.default('{{sorted}}'),
  pairWith: z.string().default('='),
  joinWith: z.string().default('&'),
  skipEmpty: z.boolean().default(false),
};

const signatures = [
  z.strictObject({ kind: z.literal('HMAC'), key: template, ...signature }),
  z.strictObject({ kind: z.literal('DIGEST'), ...signature }),
] as const;

const fixedAuths = [
  z.strictObject({ kind: z.literal('HEADER'), name: headerName, value: template }),
  z.strictObject({ kind: z.literal('BASIC'), user: template, password: template }),
  ...signatures,
] as const;

const tokenValues = z
  .record(z.string().regex(/^[A-Za-z]\w{0,63}$/), expression, {
    error: (issue) =>
      issue.code === 'invalid_key'
        ? 'must be a letter and up to 63 letters, digits or _'
        : undefined,
  })
  .refine(
    (all) => Object.keys(all).length <= MAX_TOKEN_VALUES,
    `must be at most ${MAX_TOKEN_VALUES}`,
  );

const tokenAuth = z.strictObject({
  kind: z.literal('TOKEN'),
  ...placed,
  value: template.default('{{token}}'),
  rejected: expression.optional(),
  signature: z.discriminatedUnion('kind', signatures).optional(),
  fetch: z.strictObject({
    ...request,
    baseUrl: baseUrl.optional(),
    auth: z.discriminatedUnion('kind', fixedAuths).optional(),
    reply: verdict.extend({
      token: expression,
      values: tokenValues.optional(),
      expiresInSeconds: expression.optional(),
    }),
  }),
});

const operation = z.strictObject({
  ...request,
  byState: z.record(z.string(), variant).optional(),
  reply: verdict
    .extend({
      state: expression.optional(),
      states: z.record(z.string(), z.enum(['ACTIVE', 'STOPPED', 'CHANGING']).nullable()).optional(),
      pending: expression.optional(),
      usedBytes: expression.optional(),
      verified: expression.optional(),
      reference: expression.optional(),
      phoneNumber: expression.optional(),
      data: expression.optional(),
    })
    .default({}),
});

export const definitionShape = z.strictObject({
  timestamp: z
    .strictObject({
      format: z.string(TIME_FORMAT_RULE).refine(isTimeFormat, TIME_FORMAT_RULE).default('SECONDS'),
      utcOffset: z
        .string()
        .regex(/^[+-](0\d|1[0-4]):[0-5]\d$/, 'must be written as +08:00')
        .optional(),
    })
    .prefault({}),
  replyCharset: z
    .string()
    .refine(knownCharset, 'must be a charset, such as UTF-8 or GBK')
    .optional(),
  requestNumberDigits: wholeNumber(6, 32).default(16),
  auth: z.discriminatedUnion('kind', [...fixedAuths, tokenAuth]).optional(),
  common: z
    .strictObject({
      query: fields.optional(),
      headers: headers.optional(),
      json: jsonObject.optional(),
      form: fields.optional(),
    })
    .default({}),
  reply: verdict.default({}),
  operations: z
    .record(operationName, operation, {
      error: (issue) => (issue.code === 'invalid_key' ? issue.issues[0]?.message : undefined),
    })
    .refine((all) => Object.keys(all).length > 0, 'must have an operation'),
});

export type Definition = z.output<typeof definitionShape>;
export type Auth = NonNullable<Definition['auth']>;
export type TokenAuth = z.output<typeof tokenAuth>;
export type Operation = z.output<typeof operation>;
export type RequestTemplate = Omit<Operation, 'reply' | 'byState'>;
export type Variant = z.output<typeof variant>;
export type SuccessRules = z.output<typeof verdict>;
