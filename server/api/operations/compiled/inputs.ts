// graphql-js works out what a type is again for every value: a fifth of a large mutation's time.
// These do that once. They take only values that are plainly valid, and leave all errors to it.
import { tracingChannel } from 'node:diagnostics_channel';
import {
  coerceInputValue,
  type ExecutionArgs,
  type GraphQLInputObjectType,
  type GraphQLInputType,
  isInputObjectType,
  isListType,
  isNonNullType,
  type OperationDefinitionNode,
  type ValidatedExecutionArgs,
} from 'graphql';

/** Monitoring agents subscribe to this, and would miss a request that passed it by. */
const COERCION = tracingChannel('graphql:execute:variableCoercion');

/** Like graphql's `coerceInputValue`, it gives undefined for a value that it does not take. */
type Coerce = (value: unknown) => unknown;

const byType = new WeakMap<GraphQLInputObjectType, Coerce>();

/** V8 makes `Object.create(null)` a hash table, which is slower to fill and to read. */
function bareObject<Value>(): Record<string, Value> {
  return Object.setPrototypeOf({}, null);
}

function objectCoercer(type: GraphQLInputObjectType): Coerce {
  const definitions = Object.values(type.getFields());
  if (type.isOneOf || definitions.some((field) => field.default !== undefined))
    return (value) => coerceInputValue(value, type);
  let fields: { name: string; defaultValue: unknown; isRequired: boolean; coerce: Coerce }[];
  return (value) => {
    if (typeof value !== 'object' || Array.isArray(value)) return undefined;
    // Only now, as a type may contain itself.
    fields ??= definitions.map(({ name, defaultValue, type: own }) => {
      return { name, defaultValue, isRequired: isNonNullType(own), coerce: coercerOf(own) };
    });
    const given = value as Record<string, unknown>;
    const coerced = bareObject();
    let known = 0;
    for (const { name, defaultValue, isRequired, coerce } of fields) {
      const sent = given[name];
      const part = sent === undefined ? defaultValue : coerce(sent);
      if (sent !== undefined) known++;
      if (part !== undefined) coerced[name] = part;
      else if (isRequired || sent !== undefined) return undefined;
    }
    return known === Object.keys(given).length ? coerced : undefined;
  };
}

/** For a value that is not null. It may throw. */
function presentCoercer(type: GraphQLInputType): Coerce {
  if (isNonNullType(type)) return presentCoercer(type.ofType);
  if (isListType(type)) {
    const coerce = coercerOf(type.ofType);
    return (value) => {
      const items = Array.isArray(value) ? value.map(coerce) : [coerce(value)];
      return items.includes(undefined) ? undefined : items;
    };
  }
  if (!isInputObjectType(type)) return (value) => type.coerceInputValue(value);
  const coerce = byType.get(type) ?? objectCoercer(type);
  byType.set(type, coerce);
  return coerce;
}

function coercerOf(type: GraphQLInputType): Coerce {
  const coerce = presentCoercer(type);
  const ofNull = isNonNullType(type) ? undefined : null;
  return (value) => (value == null ? ofNull : coerce(value));
}

type Rebuild = (given: ExecutionArgs) => ValidatedExecutionArgs | undefined;

/** It keeps nothing of the request that `first` came with. */
function rebuilderOf(first: ValidatedExecutionArgs): Rebuild {
  const defaults = (first.operation.variableDefinitions ?? [])
    .filter(({ defaultValue }) => defaultValue)
    .map(({ variable }) => variable.name.value);
  const variables = Object.values(first.variableValues.sources).map(({ signature }) => ({
    signature,
    coerce: coercerOf(signature.type),
    mayBeAbsent: !isNonNullType(signature.type) && !defaults.includes(signature.name),
  }));
  const fixed = {
    ...first,
    contextValue: undefined,
    rawVariableValues: undefined,
    variableValues: undefined,
  };
  return ({ contextValue, variableValues: rawVariableValues }) => {
    const sent = rawVariableValues ?? {};
    const sources = bareObject<ValidatedExecutionArgs['variableValues']['sources'][string]>();
    const coerced = bareObject();
    for (const { signature, coerce, mayBeAbsent } of variables) {
      const { name } = signature;
      const value = Object.hasOwn(sent, name) ? sent[name] : undefined;
      sources[name] = value === undefined ? { signature } : { signature, value };
      if (value === undefined && mayBeAbsent) continue;
      coerced[name] = value === undefined ? undefined : coerce(value);
      if (coerced[name] === undefined) return undefined;
    }
    return { ...fixed, contextValue, rawVariableValues, variableValues: { sources, coerced } };
  };
}

/** Makes the execution arguments of operations that have run before. */
export class CompiledInputs {
  readonly #byOperation = new WeakMap<OperationDefinitionNode, Rebuild>();

  /**
   * Gives what `validate` would, and calls it for an operation's first request and for any that may
   * be wrong. Requests of one `operation` must differ only in their context and variables.
   */
  argsOf(
    operation: OperationDefinitionNode,
    given: ExecutionArgs,
    validate: (given: ExecutionArgs) => ValidatedExecutionArgs,
  ): ValidatedExecutionArgs {
    const rebuild = this.#byOperation.get(operation);
    try {
      const args = COERCION.hasSubscribers ? undefined : rebuild?.(given);
      if (args) return args;
    } catch {
      // A scalar has refused its value. `validate` meets that too, and says where.
    }
    const args = validate(given);
    if (!rebuild) this.#byOperation.set(operation, rebuilderOf(args));
    return args;
  }
}
