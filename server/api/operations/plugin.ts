import {
  type DocumentNode,
  type ExecutionResult,
  type FieldNode,
  type GraphQLField,
  Kind,
  type OperationDefinitionNode,
  type SelectionSetNode,
  type ValidatedExecutionArgs,
} from 'graphql';
import type { Plugin as YogaPlugin } from 'graphql-yoga';
import type { RequestContext } from '../request-context.ts';
import { type FieldRules, rulesOf } from '../schema/builder.ts';

export interface HttpExchange {
  /** `name` in lower case. */
  header(name: string): string | undefined;
  setHeader(name: string, value: string): void;
}

/** A caller's word that it may send a mutation again, which has no id of its own. */
export interface RepeatPlan {
  /** The same in each of its attempts. */
  readonly key: string;
  /** For how long the attempts may come. */
  readonly seconds: number;
  /** Set by the plugin that lets only one of them take effect. Otherwise the host runs none. */
  isCovered: boolean;
}

/** A mutation that is authenticated, valid and within the limits. None of its fields has run yet. */
export interface Mutation {
  readonly context: RequestContext;
  /** The same object for each request with the same text, while it is cached. */
  readonly document: DocumentNode;
  readonly operationName: string | undefined;
  /** Coerced, with their defaults. */
  readonly variables: Readonly<Record<string, unknown>>;
  readonly extensions: Readonly<Record<string, unknown>>;
  /** Undefined over graphql-ws. */
  readonly http: HttpExchange | undefined;
  /** From the request extension `repeat`. */
  readonly repeat: RepeatPlan | undefined;
  rootFields(): { name: string; rules: FieldRules<object> }[];
}

interface MutationHooks {
  /** `run` gives the response as the caller would get it. Throwing refuses the whole request. */
  aroundMutation?(
    mutation: Mutation,
    run: () => Promise<ExecutionResult>,
  ): Promise<ExecutionResult>;
}

/** What Yoga's hooks find in their context: the request's own, or nothing of it without a token. */
export type PluginContext = Partial<RequestContext>;

/** Any of Yoga's and Envelop's hooks, and Ballast's `aroundMutation`. */
export type Plugin = YogaPlugin<PluginContext, PluginContext> & MutationHooks;

/** As in Yoga's own list, a published plugin may be typed for a context of its own. */
export type AnyPlugin = Plugin | object;

interface RootSelection {
  field: GraphQLField<unknown, unknown>;
  node: FieldNode;
}

/** Once for each name in the response, and also those that a directive will skip. */
export function rootSelectionsOf(args: ValidatedExecutionArgs): RootSelection[] {
  const defined = args.schema.getMutationType()?.getFields() ?? {};
  const found = new Map<string, RootSelection>();
  const collect = (set: SelectionSetNode | undefined): void => {
    for (const node of set?.selections ?? []) {
      if (node.kind === Kind.INLINE_FRAGMENT) collect(node.selectionSet);
      else if (node.kind === Kind.FRAGMENT_SPREAD)
        collect(args.fragmentDefinitions[node.name.value]?.selectionSet);
      else {
        const field = defined[node.name.value];
        if (field) found.set((node.alias ?? node.name).value, { field, node });
      }
    }
  };
  collect(args.operation.selectionSet);
  return [...found.values()];
}

export function rootFieldsOf(args: ValidatedExecutionArgs): ReturnType<Mutation['rootFields']> {
  return rootSelectionsOf(args).map(({ field }) => ({ name: field.name, rules: rulesOf(field) }));
}

const commitsItselfByOperation = new WeakMap<OperationDefinitionNode, boolean>();

/** Whether every root field of a mutation does. */
export function commitsItself(args: ValidatedExecutionArgs): boolean {
  let known = commitsItselfByOperation.get(args.operation);
  if (known === undefined) {
    known = rootFieldsOf(args).every(({ rules }) => rules.commitsItself);
    commitsItselfByOperation.set(args.operation, known);
  }
  return known;
}
