// A mutation that shares its commit costs little else, so setting up graphql's executor is a seventh
// of its time. This calls the one root resolver itself, and completes a plain answer by a kept plan.
import { tracingChannel } from 'node:diagnostics_channel';
import {
  type ExecutionResult,
  executeRootSelectionSet,
  type FieldNode,
  type GraphQLField,
  type GraphQLObjectType,
  type GraphQLResolveInfo,
  getArgumentValues,
  type OperationDefinitionNode,
  type ValidatedExecutionArgs,
} from 'graphql';
import { ResolvedRoot } from '../../schema/resolved-root.ts';
import { commitsItself } from '../plugin.ts';
import { type Complete, collectFields, completerOf } from './results.ts';

interface Plan {
  parentType: GraphQLObjectType;
  key: string;
  field: GraphQLField<unknown, unknown>;
  nodes: FieldNode[];
  complete: Complete;
}

/** Monitoring agents subscribe to these, and would miss a mutation that passed them by. */
const CHANNELS = ['graphql:execute:rootSelectionSet', 'graphql:resolve'].map((name) =>
  tracingChannel(name),
);

const HELPERS: ReturnType<GraphQLResolveInfo['getAsyncHelpers']> = {
  promiseAll: (values) => Promise.all(values),
  track: (values) => void Promise.allSettled(values),
};

const plans = new WeakMap<OperationDefinitionNode, Plan | null>();

function planOf(args: ValidatedExecutionArgs): Plan | null {
  const { schema, fragmentDefinitions, operation } = args;
  const scope = { schema, fragmentDefinitions };
  const parentType = schema.getMutationType();
  if (!parentType || operation.directives?.length || !commitsItself(args)) return null;
  const [first, second] = collectFields(scope, parentType, operation.selectionSet.selections) ?? [];
  if (!first || second) return null;
  const [key, nodes] = first;
  const field = parentType.getFields()[nodes[0]?.name.value ?? ''];
  if (!field) return null;
  return { parentType, key, field, nodes, complete: completerOf(scope, field.type, nodes) };
}

function callResolver(
  { parentType, key, field, nodes }: Plan,
  args: ValidatedExecutionArgs,
  getAbortSignal: () => AbortSignal,
): unknown {
  const { schema, rootValue, operation, variableValues, contextValue } = args;
  const values = getArgumentValues(field, nodes[0] as FieldNode, variableValues);
  return field.resolve?.(rootValue, values, contextValue, {
    fieldName: field.name,
    fieldNodes: nodes,
    returnType: field.type,
    parentType,
    path: { prev: undefined, key, typename: parentType.name },
    schema,
    fragments: args.fragmentDefinitions,
    rootValue,
    operation,
    variableValues,
    getAbortSignal,
    getAsyncHelpers: () => HELPERS,
  });
}

function tryToComplete({ complete }: Plan, value: unknown): unknown {
  try {
    return complete(value);
  } catch {
    // graphql-js meets the same error, and reports it at the value's own place.
    return undefined;
  }
}

async function executePlan(plan: Plan, args: ValidatedExecutionArgs): Promise<ExecutionResult> {
  const ended = new AbortController();
  let isWatched = false;
  const getAbortSignal = (): AbortSignal => {
    isWatched = true;
    return ended.signal;
  };
  try {
    let outcome: unknown;
    try {
      outcome = await callResolver(plan, args, getAbortSignal);
      const completed = tryToComplete(plan, outcome);
      if (completed !== undefined) return { data: { [plan.key]: completed } };
    } catch (error) {
      return await executeRootSelectionSet({ ...args, rootValue: ResolvedRoot.failed(error) });
    }
    return await executeRootSelectionSet({ ...args, rootValue: ResolvedRoot.of(outcome) });
  } finally {
    // Its reason is an exception with a stack, which is slow to make.
    if (isWatched) ended.abort();
  }
}

/** Gives what `executeRootSelectionSet` would, unless a plugin has wrapped resolvers after the build. */
export function executeMutation(
  args: ValidatedExecutionArgs,
): Promise<ExecutionResult> | ExecutionResult {
  let plan = plans.get(args.operation);
  if (plan === undefined) plans.set(args.operation, (plan = planOf(args)));
  return plan && !CHANNELS.some(({ hasSubscribers }) => hasSubscribers)
    ? executePlan(plan, args)
    : executeRootSelectionSet(args);
}
