import {
  type FieldNode,
  type GraphQLField,
  type GraphQLFieldResolver,
  type GraphQLResolveInfo,
  type GraphQLScalarType,
  getNamedType,
  getNullableType,
  isListType,
  isScalarType,
  Kind,
  type SelectionSetNode,
} from 'graphql';
import { currentShare, type Share } from '../../core/sharing/share.ts';
import type { RequestContext } from '../request-context.ts';
import { rulesOf } from './builder.ts';
import type { ReplySize } from './reply-size.ts';

type Field = GraphQLField<unknown, RequestContext, object>;
type Resolver = GraphQLFieldResolver<unknown, RequestContext, object>;
type Finish = (value: unknown, context: RequestContext, info: GraphQLResolveInfo) => unknown;

const TEXT_TYPES = new Set(['String', 'ID', 'JSON']);
const SHORT_TYPES = new Set(['Int', 'Float', 'Boolean', 'Date', 'DateTime']);
/** A list of no more values, such as an ordinary page, is completed in one step. */
const FEW_VALUES = 2000;
const VALUE_MS = 0.001;
/** A field that costs this much is taken to run a statement. */
const STATEMENT_COST = 100;
/** About what it takes to build one, which the ORM does only after the resolver has returned. */
const STATEMENT_MS = 0.25;

/** The fields that are asked of one item, and the length of their names. */
interface Width {
  values: number;
  characters: number;
}

const widths = new WeakMap<FieldNode, Width>();

function widthOf(node: FieldNode, fragments: GraphQLResolveInfo['fragments']): Width {
  const known = widths.get(node);
  if (known) return known;
  const width = { values: 0, characters: 0 };
  const add = (set: SelectionSetNode | undefined): void => {
    for (const one of set?.selections ?? []) {
      if (one.kind === Kind.FIELD) {
        width.values++;
        width.characters += (one.alias ?? one.name).value.length;
      }
      add((one.kind === Kind.FRAGMENT_SPREAD ? fragments[one.name.value] : one)?.selectionSet);
    }
  };
  add(node.selectionSet);
  widths.set(node, width);
  return width;
}

/** GraphQL completes the items of an async list one by one, so it can stop between any two. */
function inSlices(items: unknown[], share: Share): AsyncIterable<unknown> {
  const rest = items.values();
  const next = (): Promise<IteratorResult<unknown>> =>
    share.isSpent ? share.nextStep().then(() => rest.next()) : Promise.resolve(rest.next());
  return { [Symbol.asyncIterator]: () => ({ next }) };
}

// Once a reply is too large it will be refused whole, so these give as little as their types allow.

const finishList: Finish = (items, { replySize }, { fieldNodes, fragments }) => {
  if (!Array.isArray(items)) return items;
  let values = 0;
  for (const node of fieldNodes) {
    const width = widthOf(node, fragments);
    values += items.length * width.values;
    replySize.add(items.length * width.values, items.length * width.characters);
  }
  // Such as a loader's. A promise that is left waiting could fail with nobody listening.
  if (items.some((item) => item instanceof Promise))
    return replySize.isTooLarge ? Promise.allSettled(items).then(() => []) : items;
  if (replySize.isTooLarge) return [];
  const share = currentShare();
  if (!share || values === 0) return items;
  if (values > FEW_VALUES) return inSlices(items, share);
  if (share.isSpent) return share.nextStep().then(() => items);
  share.charge(values * VALUE_MS);
  return items;
};

const finishText: Finish = (value, { replySize }) => {
  if (value == null) return value;
  if (replySize.isTooLarge) return Array.isArray(value) ? [] : '';
  replySize.add(0, (typeof value === 'string' ? value : JSON.stringify(value)).length);
  return value;
};

/** A module's scalar may hold any value, which only its own type can write. */
function finishScalar(type: GraphQLScalarType): Finish {
  const count = (value: unknown, replySize: ReplySize): void => {
    if (value == null || value instanceof Promise) return;
    try {
      replySize.add(0, JSON.stringify(type.coerceOutputValue(value)).length);
    } catch {
      // GraphQL meets the same error, and reports it at the value's own place.
    }
  };
  return (value, { replySize }, { returnType }) => {
    const isList = isListType(getNullableType(returnType)) && Array.isArray(value);
    for (const item of isList ? value : [value]) if (!replySize.isTooLarge) count(item, replySize);
    // An error would only be dropped with the reply, so null serves for any type.
    return replySize.isTooLarge ? null : value;
  };
}

function finishing(resolve: Resolver, finish: Finish): Resolver {
  return (source, args, context, info) => {
    const value = resolve(source, args, context, info);
    if (info.operation.operation === 'mutation') return value;
    return value instanceof Promise
      ? value.then((resolved) => finish(resolved, context, info))
      : finish(value, context, info);
  };
}

function startingInSlice(resolve: Resolver): Resolver {
  return (source, args, context, info) => {
    const share = info.operation.operation === 'mutation' ? undefined : currentShare();
    if (share?.isSpent) return share.nextStep().then(() => resolve(source, args, context, info));
    share?.charge(STATEMENT_MS);
    return resolve(source, args, context, info);
  };
}

/**
 * Makes a read run within its caller's time slices, and counts its reply. A mutation is left alone:
 * it may hold locks, and cannot be refused once it has committed.
 */
export function withPacing(field: Field, resolve: Resolver, isQueryRoot: boolean): Resolver {
  const own = rulesOf(field).cost?.own ?? 0;
  const isCostly = isQueryRoot || typeof own === 'function' || own >= STATEMENT_COST;
  const started = isCostly ? startingInSlice(resolve) : resolve;
  const type = getNamedType(field.type);
  if (TEXT_TYPES.has(type.name)) return finishing(started, finishText);
  if (isScalarType(type) && !SHORT_TYPES.has(type.name))
    return finishing(started, finishScalar(type));
  return isListType(getNullableType(field.type)) ? finishing(started, finishList) : started;
}
