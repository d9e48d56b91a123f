import SchemaBuilder, {
  type FieldNullability,
  type InputFieldMap,
  type InputShapeFromFields,
  type SchemaTypes,
  type TypeParam,
} from '@pothos/core';
import type { Access } from '../../core/caller.ts';
import type { RequestContext } from '../request-context.ts';

/** What a field adds to the cost of a request, where one value of the reply costs about 1. */
export interface FieldCost<Args> {
  /** The cost of resolving it once. Default: 1,000 for a root field, else 1. A function is for a scan that its arguments size. */
  own?: number | ((args: Args) => number);
  /**
   * The most rows that these arguments ask for. Each costs at least 1, and a list has that many
   * items. The arguments have their types, but nothing else about them has been checked.
   */
  rows?(args: Args): number;
  /** The most items of a list. `'rows'`: together, those that a field above it has declared. */
  items?: number | 'rows';
}

/** What Ballast adds to the options of a Pothos field. */
export interface FieldRules<Args> {
  /** Required on a root field. A nested field may ask for more than its root did. */
  access?: Access<Args>;
  /** Lets in keys that are limited to other modules than this field's. */
  forAnyModule?: boolean;
  cost?: FieldCost<Args>;
  /** Its resolver refuses NUL, lone surrogates and impossible dates itself, with `check`. */
  checksOwnInput?: boolean;
  /**
   * For a mutation that is more than the request's transaction, such as a group commit or an outside
   * call: no plugin wraps it in one. `repeatable` if running it twice does no harm, else `once`.
   */
  commitsItself?: 'once' | 'repeatable';
  /**
   * For a mutation whose input names the operation, so that a repeat changes nothing.
   * `ballast/client` then repeats it without a key. A function is for an optional id.
   */
  hasOwnId?: boolean | ((args: Args) => boolean);
}

declare global {
  namespace PothosSchemaTypes {
    // Merging needs Pothos's own list of type parameters, used or not.
    interface FieldOptions<
      Types extends SchemaTypes = SchemaTypes,
      ParentShape = unknown,
      Type extends TypeParam<Types> = TypeParam<Types>,
      Nullable extends FieldNullability<Type> = FieldNullability<Type>,
      Args extends InputFieldMap = InputFieldMap,
      ResolveShape = unknown,
      ResolveReturnShape = unknown,
    > extends FieldRules<InputShapeFromFields<Args>> {}
  }
}

interface BallastTypes {
  Context: RequestContext;
  DefaultFieldNullability: false;
  DefaultInputFieldRequiredness: true;
  Scalars: {
    ID: { Input: string; Output: string };
    Date: { Input: string; Output: string };
    DateTime: { Input: Date; Output: Date };
    JSON: { Input: unknown; Output: unknown };
  };
}

/** Ballast's Pothos schema types: the first argument of `ObjectRef` and its like. */
export type Types = PothosSchemaTypes.ExtendDefaultTypes<BallastTypes>;
/** The Pothos builder that all modules share. */
export type Builder = PothosSchemaTypes.SchemaBuilder<Types>;

/** `options` are those of `pothos` in the configuration. Their getters are kept. */
export function createBuilder(options: object, plugins: string[]): Builder {
  const own = { plugins, defaultFieldNullability: false, defaultInputFieldRequiredness: true };
  const all = Object.defineProperties(
    {},
    { ...Object.getOwnPropertyDescriptors(options), ...Object.getOwnPropertyDescriptors(own) },
  );
  // Their type depends on which plugins a project imports.
  const builder = new SchemaBuilder<BallastTypes>(all as never);
  builder.queryType({ description: 'Reads.' });
  builder.mutationType({ description: 'Changes.' });
  builder.subscriptionType({ description: 'Live changes, over graphql-ws or server-sent events.' });
  return builder;
}

/** The `FieldRules` that a field was declared with. */
export function rulesOf(field: {
  extensions: Readonly<Record<string, unknown>>;
}): FieldRules<object> {
  return field.extensions.pothosOptions ?? {};
}
