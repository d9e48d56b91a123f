import { expect } from 'vitest';
import { z } from '../../server/index.ts';
import type { Untyped } from './client.ts';

const OPERATION_KEYS =
  /^(operationId|tags|summary|description|security|parameters|requestBody|responses)$/;

export function operationsOf(document: Untyped): Untyped[] {
  return Object.entries<Untyped>(document.paths).flatMap(([path, item]) =>
    Object.entries<Untyped>(item).map(([method, operation]) => ({ path, method, operation })),
  );
}

function resolve(document: Untyped, value: Untyped): Untyped {
  if (!value?.$ref) return value;
  const [, ...steps] = value.$ref.split('/');
  return steps.reduce((part: Untyped, step: string) => part?.[step], document);
}

/** A validator made from the document alone. Unlike the document, it refuses undeclared fields. */
function validatorOf(document: Untyped, schema: object): z.ZodType {
  const text = JSON.stringify({ ...schema, $defs: document.components.schemas });
  return z.fromJSONSchema(
    JSON.parse(text.replaceAll('#/components/schemas/', '#/$defs/'), (_, value) =>
      value?.properties ? { additionalProperties: false, ...value } : value,
    ),
  );
}

/** The rules of OpenAPI 3.1 that bear on what Ballast writes. */
export function expectValidOpenApi(document: Untyped): void {
  const text = expect.stringMatching(/\S/);
  const expectUnique = (values: unknown[]) => expect(values).toEqual([...new Set(values)]);
  const expectSchemas = (holders: Untyped[]) => {
    for (const { schema } of holders) {
      expect(schema).toBeTypeOf('object');
      validatorOf(document, schema);
    }
  };
  expect(document).toMatchObject({ openapi: '3.1.0', info: { title: text, version: text } });
  JSON.stringify(document, (_, value) => {
    if (value?.$ref) expect(resolve(document, value), value.$ref).toBeTypeOf('object');
    return value;
  });
  for (const name of Object.values<object>(document.components).flatMap(Object.keys)) {
    expect(name).toMatch(/^[\w.-]+$/);
  }
  expectUnique(Object.keys(document.paths).map((path) => path.replaceAll(/\{.*?\}/g, '{}')));
  expectUnique(operationsOf(document).map(({ operation }) => operation.operationId));
  for (const { path, method, operation } of operationsOf(document)) {
    const { parameters = [], requestBody, responses, security, tags } = operation;
    expect(`${method} ${path}`).toMatch(/^(get|post|put|delete) \//);
    for (const key of Object.keys(operation)) expect(key).toMatch(OPERATION_KEYS);
    expect(document.tags).toContainEqual({ name: tags[0] });
    for (const scheme of security.flatMap(Object.keys)) {
      expect(document.components.securitySchemes).toHaveProperty(scheme);
    }
    expectUnique(parameters.map((one: Untyped) => `${one.in} ${one.name}`));
    expect(
      parameters
        .filter((one: Untyped) => one.in === 'path')
        .map(({ name, required }: Untyped) => required && `{${name}}`),
    ).toEqual(path.match(/\{.*?\}/g) ?? []);
    expectSchemas([...parameters, ...Object.values(requestBody?.content ?? {})]);
    expect(Object.keys(responses).join()).toMatch(/\b[23]/);
    for (const [status, response] of Object.entries(responses)) {
      const { description, content = {}, headers = {} } = resolve(document, response);
      expect(status).toMatch(/^([1-5](\d\d|XX)|default)$/);
      expect(description).toEqual(text);
      expectSchemas([...Object.values(content), ...Object.values(headers)]);
    }
  }
}

/** Checks a reply against what the document declares for its status and type, and gives its body. */
export async function declaredBody(
  document: Untyped,
  operation: Untyped,
  response: Response,
): Promise<Untyped> {
  const [type = ''] = response.headers.get('content-type')?.split(';') ?? [];
  const declared = resolve(document, operation.responses[response.status])?.content[type];
  expect(declared, `${operation.operationId} ${response.status} ${type}`).toBeDefined();
  const validator = validatorOf(document, declared.schema);
  const body = await response.text();
  if (!type.endsWith('json')) return validator.parse(body);
  const lines = body.trimEnd().split('\n');
  return lines.map((line) => validator.parse(JSON.parse(line))).at(-1);
}
