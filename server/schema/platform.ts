import type { ArgumentRef, InputFieldRef, InputObjectRef, ObjectRef } from '@pothos/core';
import type { Page } from '../database/page.ts';
import { LIMITS } from '../host/limits.ts';
import type { Builder, Types } from './builder.ts';
import { addResults, type Results } from './results.ts';
import { addScalars } from './scalars.ts';

type Optional<Value> = Value | null | undefined;

/** The shared types, and helpers that keep every module to the schema's conventions. */
export interface Platform extends Results {
  IdInput: InputObjectRef<Types, { id: string }>;
  /** Makes `<Node>Connection`, the type of a `Page`. */
  connection<Node>(node: ObjectRef<Types, Node>): ObjectRef<Types, Page<Node>>;
  readonly pageArgs: {
    first: ArgumentRef<Types, Optional<number>>;
    after: ArgumentRef<Types, Optional<string>>;
  };
  inputArg<Shape>(type: InputObjectRef<Types, Shape>): { input: ArgumentRef<Types, Shape> };
  filterArg<Shape>(type: InputObjectRef<Types, Shape>): {
    filter: ArgumentRef<Types, Optional<Shape>>;
  };
  /** The `from` and `to` of a filter, for `during`. */
  timeRangeFields(
    t: PothosSchemaTypes.InputFieldBuilder<Types, 'InputObject'>,
  ): Record<'from' | 'to', InputFieldRef<Types, Optional<Date>>>;
}

export function addPlatformTypes(builder: Builder): Platform {
  addScalars(builder);

  const PageInfo = builder.objectRef<Page<unknown>['pageInfo']>('PageInfo').implement({
    description: 'Where a page ends.',
    fields: (t) => ({
      hasNextPage: t.exposeBoolean('hasNextPage', { description: 'Whether more follows.' }),
      endCursor: t.exposeString('endCursor', {
        nullable: true,
        description: 'Pass it as `after` for the next page. Null on an empty page.',
      }),
    }),
  });

  return {
    ...addResults(builder),

    IdInput: builder.inputType('IdInput', {
      description: 'Names one thing.',
      fields: (t) => ({ id: t.id({ description: 'Its id.' }) }),
    }),

    connection: <Node>(node: ObjectRef<Types, Node>) =>
      builder.objectRef<Page<Node>>(`${node.name}Connection`).implement({
        description: `One page of a list of ${node.name}.`,
        fields: (t) => ({
          nodes: t.field({
            type: [node as ObjectRef<Types, unknown>],
            description: 'What is on this page.',
            // The field that takes `first` is charged for the size of the page.
            cost: { items: 1 },
            resolve: (page) => page.nodes,
          }),
          pageInfo: t.field({
            type: PageInfo,
            description: 'Where this page ends.',
            resolve: (page) => page.pageInfo,
          }),
        }),
      }),

    get pageArgs() {
      return builder.args((t) => ({
        first: t.int({
          required: false,
          description: `The size of the page: ${LIMITS.defaultPageSize} by default, ${LIMITS.pageSize} at most.`,
        }),
        after: t.string({ required: false, description: 'The `endCursor` of the page before.' }),
      }));
    },

    inputArg: <Shape>(type: InputObjectRef<Types, Shape>) =>
      builder.args((t) => ({ input: t.field({ type, description: 'What to do.' }) })) as {
        input: ArgumentRef<Types, Shape>;
      },

    filterArg: <Shape>(type: InputObjectRef<Types, Shape>) =>
      builder.args((t) => ({
        filter: t.field({ type, required: false, description: 'Narrows the list.' }),
      })) as { filter: ArgumentRef<Types, Optional<Shape>> },

    timeRangeFields: (t) => ({
      from: t.field({ type: 'DateTime', required: false, description: 'Only from this time on.' }),
      to: t.field({ type: 'DateTime', required: false, description: 'Only before this time.' }),
    }),
  };
}
