import type { GraphQLSchema } from 'graphql';

/** The root value of a mutation whose one resolver has run already, and must not run again. */
export class ResolvedRoot {
  /** Returns or throws what the resolver did. */
  readonly outcome: () => unknown;

  private constructor(outcome: () => unknown) {
    this.outcome = outcome;
  }

  static of(value: unknown): ResolvedRoot {
    return new ResolvedRoot(() => value);
  }

  static failed(error: unknown): ResolvedRoot {
    return new ResolvedRoot(() => {
      throw error;
    });
  }
}

/** It must be the outermost wrapper of the mutations' resolvers. */
export function acceptResolvedRoots(schema: GraphQLSchema): void {
  for (const field of Object.values(schema.getMutationType()?.getFields() ?? {})) {
    const { resolve } = field;
    field.resolve = (source, args, context, info) =>
      source instanceof ResolvedRoot ? source.outcome() : resolve?.(source, args, context, info);
  }
}
