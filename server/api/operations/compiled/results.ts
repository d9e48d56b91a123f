// Completes a value whose selected fields are only properties, without running any resolver.
// Whatever else it meets, it gives up on: graphql-js then completes the whole value.
import {
  type FieldNode,
  type GraphQLObjectType,
  type GraphQLOutputType,
  isAbstractType,
  isLeafType,
  isListType,
  isNonNullType,
  isObjectType,
  isUnionType,
  Kind,
  type SelectionNode,
  type ValidatedExecutionArgs,
} from 'graphql';
import { isPlainProperty } from '../../schema/guards.ts';
import { hasPluginWrappers } from '../../schema/pothos-plugins.ts';
import { errorClassesOf } from '../../schema/results.ts';

/** Undefined, or an exception, if it gives up. */
export type Complete = (value: unknown) => unknown;

export type Scope = Pick<ValidatedExecutionArgs, 'schema' | 'fragmentDefinitions'>;

const giveUp: Complete = () => undefined;

function appliesTo(
  { schema }: Scope,
  condition: string | undefined,
  type: GraphQLObjectType,
): boolean {
  const named = condition === undefined ? type : schema.getType(condition);
  return named === type || (isAbstractType(named) && schema.isSubType(named, type));
}

/** The fields by their names in the response. Undefined if a directive could change them. */
export function collectFields(
  scope: Scope,
  type: GraphQLObjectType,
  selections: readonly SelectionNode[],
): Map<string, FieldNode[]> | undefined {
  const fields: FieldNode[] = [];
  const spread = new Set<string>();
  const add = (node: SelectionNode): boolean => {
    if (node.directives?.length) return false;
    if (node.kind === Kind.FIELD) return fields.push(node) > 0;
    if (node.kind === Kind.FRAGMENT_SPREAD) {
      if (spread.has(node.name.value)) return true;
      spread.add(node.name.value);
    }
    const fragment =
      node.kind === Kind.INLINE_FRAGMENT ? node : scope.fragmentDefinitions[node.name.value];
    if (!fragment || !appliesTo(scope, fragment.typeCondition?.name.value, type)) return true;
    return fragment.selectionSet.selections.every(add);
  };
  if (!selections.every(add)) return undefined;
  return Map.groupBy(fields, ({ alias, name }) => (alias ?? name).value);
}

function propertyCompleter(scope: Scope, type: GraphQLObjectType, nodes: FieldNode[]): Complete {
  const name = nodes[0]?.name.value ?? '';
  if (name === '__typename') return () => type.name;
  const field = type.getFields()[name];
  if (!field || !isPlainProperty(field)) return giveUp;
  const complete = completerOf(scope, field.type, nodes);
  return (source) => complete((source as Record<string, unknown>)[name]);
}

function objectCompleter(scope: Scope, type: GraphQLObjectType, nodes: FieldNode[]): Complete {
  const selections = nodes.flatMap(({ selectionSet }) => selectionSet?.selections ?? []);
  const selected = collectFields(scope, type, selections);
  if (!selected || selected.has('__proto__') || type.isTypeOf) return giveUp;
  const fields = [...selected].map(([key, own]) => ({
    key,
    complete: propertyCompleter(scope, type, own),
  }));
  return (value) => {
    if (typeof value !== 'object') return undefined;
    const result: Record<string, unknown> = {};
    for (const { key, complete } of fields) {
      const part = complete(value);
      if (part === undefined) return undefined;
      result[key] = part;
    }
    return result;
  };
}

/** Only for the unions of `platform.result`, whose `resolveType` looks at nothing but the value. */
function unionCompleter(scope: Scope, type: GraphQLOutputType, nodes: FieldNode[]): Complete {
  if (!isUnionType(type) || !errorClassesOf(type) || hasPluginWrappers(scope.schema)) return giveUp;
  const typeNameOf = type.resolveType as (value: unknown) => string;
  const members = new Map(
    type.getTypes().map((member) => [member.name, objectCompleter(scope, member, nodes)]),
  );
  return (value) => members.get(typeNameOf(value))?.(value);
}

function presentCompleter(scope: Scope, type: GraphQLOutputType, nodes: FieldNode[]): Complete {
  if (isNonNullType(type)) return presentCompleter(scope, type.ofType, nodes);
  if (isLeafType(type)) return (value) => type.coerceOutputValue(value) ?? undefined;
  if (isObjectType(type)) return objectCompleter(scope, type, nodes);
  if (!isListType(type)) return unionCompleter(scope, type, nodes);
  const complete = completerOf(scope, type.ofType, nodes);
  return (value) => {
    const items = Array.isArray(value) ? value.map(complete) : undefined;
    return items?.includes(undefined) ? undefined : items;
  };
}

/** Whether graphql-js would call it, await it or throw it. */
function isSpecial(value: NonNullable<unknown>): boolean {
  if (typeof value !== 'object') return typeof value === 'function';
  return value instanceof Error || 'then' in value;
}

export function completerOf(scope: Scope, type: GraphQLOutputType, nodes: FieldNode[]): Complete {
  const ofNull = isNonNullType(type) ? undefined : null;
  // Made at its first value, so that it grows with replies, and not with all that a document could ask.
  let complete: Complete | undefined;
  return (value) => {
    if (value == null) return ofNull;
    complete ??= presentCompleter(scope, type, nodes);
    return isSpecial(value) ? undefined : complete(value);
  };
}
