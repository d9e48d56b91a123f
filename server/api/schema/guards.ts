import {
  defaultFieldResolver,
  type GraphQLField,
  type GraphQLFieldResolver,
  type GraphQLSchema,
  isIntrospectionType,
  isObjectType,
} from 'graphql';
import { authorize, requireModule } from '../../core/caller.ts';
import { StartupError } from '../../core/errors/startup-error.ts';
import type { RequestContext, RootOutcome } from '../request-context.ts';
import { assertStorableArguments } from './arguments.ts';
import { rulesOf } from './builder.ts';
import type { Owners } from './owners.ts';
import { withPacing } from './pacing.ts';
import { asResult, errorClassesOf } from './results.ts';
import { withResumption } from './resumption.ts';

type Field = GraphQLField<unknown, RequestContext, object>;
type Resolver = GraphQLFieldResolver<unknown, RequestContext, object>;

/** Access comes first, so that a caller without it learns nothing, not even what is valid. */
function withChecks(field: Field, owner: string | undefined, resolve: Resolver): Resolver {
  const { access, checksOwnInput, forAnyModule } = rulesOf(field);
  const module = forAnyModule ? undefined : owner;
  const checksInput = field.args.length > 0 && !checksOwnInput;
  if (!access && !module && !checksInput) return resolve;
  return (source, args, context, info) => {
    if (module) requireModule(context.caller, module);
    if (access) authorize(context.caller, access, args);
    if (checksInput) assertStorableArguments(field.args, args);
    return resolve(source, args, context, info);
  };
}

/** For a mutation it also notes what came of it, which the response need not show. */
function withTypedErrors(field: Field, resolve: Resolver, isMutation: boolean): Resolver {
  const errorClasses = errorClassesOf(field.type) ?? [];
  if (errorClasses.length === 0 && !isMutation) return resolve;
  return async (source, args, context, info) => {
    const outcome: RootOutcome = { field: field.name, failed: false, answer: undefined };
    if (isMutation) context.rootOutcomes.push(outcome);
    const { commits } = context;
    try {
      if (isMutation && context.isInTransaction) await context.beginEnclosedField();
      const value = await resolve(source, args, context, info);
      outcome.answer = value;
      return Array.isArray(value)
        ? value.map((item) => asResult(item, errorClasses))
        : asResult(value, errorClasses);
    } catch (error) {
      const result = asResult(error, errorClasses);
      outcome.answer = error;
      outcome.threwAfterCommit = context.commits > commits;
      // An error about a whole list is no item of it.
      outcome.failed = result === error || String(field.type).startsWith('[');
      if (outcome.failed) throw error;
      return result;
    }
  };
}

/** Whether a mutation's reply reads the field from the property of its name, and checks nothing. */
export function isPlainProperty({ extensions }: GraphQLField<unknown, unknown>): boolean {
  return extensions.isPlainProperty === true;
}

/** Puts the access rules, input checks, typed errors and pacing around every field's own resolver. */
export function guardFields(schema: GraphQLSchema, owners: Owners): void {
  const roots = [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()];
  for (const type of Object.values(schema.getTypeMap())) {
    if (!isObjectType(type) || isIntrospectionType(type)) continue;
    for (const field of Object.values<Field>(type.getFields())) {
      const { access } = rulesOf(field);
      if (roots.includes(type) && !(access?.role && access.tenants)) {
        throw new StartupError(
          `${type.name}.${field.name} does not say who may call it: add access: { role, tenants }.`,
        );
      }
      const owner = owners.moduleBehind(type.name, field.name);
      if (field.subscribe)
        field.subscribe = withChecks(field, owner, withResumption(field, field.subscribe));
      const guarded = withTypedErrors(
        field,
        withChecks(field, owner, field.resolve ?? defaultFieldResolver),
        type === schema.getMutationType(),
      );
      const isPlain = guarded === defaultFieldResolver && field.args.length === 0;
      field.extensions = { ...field.extensions, isPlainProperty: isPlain };
      field.resolve = withPacing(field, guarded, type === schema.getQueryType());
    }
  }
}
