// `ballast/graphql`. Types, fields and plugins.

export type {
  /** A GraphQL enum, as `refs` passes it on. */
  EnumRef,
  /** A GraphQL input type, as `refs` passes it on. */
  InputObjectRef,
} from '@pothos/core';
export {
  /** A parsed GraphQL document. */
  type DocumentNode,
  /** A GraphQL response, as a plugin sees it. */
  type ExecutionResult,
  /** An error in a response. One that a plugin throws reaches the caller as it is. */
  GraphQLError,
  /** A `GraphQLError` in its JSON form. */
  type GraphQLFormattedError,
  /** A resolver's fourth argument. */
  type GraphQLResolveInfo,
  /** Defines a scalar of your own, for `platform.scalar`. */
  GraphQLScalarType,
  /** Writes a parsed document as text, in one standard form. */
  print,
} from 'graphql';
export type { Mutation, Plugin, PluginContext, RepeatPlan } from '../api/operations/plugin.ts';
export { didNothing } from '../api/operations/repeats.ts';
export type { RootOutcome } from '../api/request-context.ts';
export { type FieldRules, rulesOf } from '../api/schema/builder.ts';
export { asResult, errorClassesOf } from '../api/schema/results.ts';
