import type {
  ArgumentRef,
  EnumRef,
  InputFieldRef,
  InputObjectRef,
  ObjectFieldsShape,
  ObjectRef,
} from '@pothos/core';
import type { Weekday } from '../../core/weekdays.ts';
import type { FeedEvent } from '../../services/events/tail.ts';
import type { Builder, Types } from './builder.ts';
import { addConnections, type Connections } from './connections.ts';
import { addResults, type Results } from './results.ts';
import { addScalars, type Scalars } from './scalars.ts';

type Optional<Value> = Value | null | undefined;

const WEEKDAY_VALUES: Record<Weekday, string> = {
  MONDAY: 'Monday.',
  TUESDAY: 'Tuesday.',
  WEDNESDAY: 'Wednesday.',
  THURSDAY: 'Thursday.',
  FRIDAY: 'Friday.',
  SATURDAY: 'Saturday.',
  SUNDAY: 'Sunday.',
};

/** The shared types, and helpers that keep every module to the schema's conventions. */
export interface Platform extends Results, Connections, Scalars {
  IdInput: InputObjectRef<Types, { id: string }>;
  /** It joins the schema when a module first asks for it. */
  readonly Weekday: EnumRef<Types, Weekday>;
  /** Makes an enum from its values and their descriptions. */
  enumOf<Value extends string>(
    name: string,
    description: string,
    values: Record<Value, string>,
  ): EnumRef<Types, Value>;
  /** The argument of a subscription to the event feed. */
  readonly feedArgs: { after: ArgumentRef<Types, Optional<string>> };
  /** Makes the type of an event of the feed, with `cursor` and `at` beside its own fields. */
  feedEvent<Data>(
    name: string,
    options: { description: string; fields: ObjectFieldsShape<Types, FeedEvent<Data>> },
  ): ObjectRef<Types, FeedEvent<Data>>;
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
  const connections = addConnections(builder);
  let WeekdayType: EnumRef<Types, Weekday> | undefined;
  return {
    ...addScalars(builder),
    ...addResults(builder),

    IdInput: builder.inputType('IdInput', {
      description: 'Names one thing.',
      fields: (t) => ({ id: t.id({ description: 'Its id.' }) }),
    }),

    enumOf<Value extends string>(name: string, description: string, values: Record<Value, string>) {
      const described = Object.entries(values).map(([value, text]) => [
        value,
        { description: text },
      ]);
      const type = builder.enumType(name, { description, values: Object.fromEntries(described) });
      return type as unknown as EnumRef<Types, Value>;
    },

    get Weekday(): EnumRef<Types, Weekday> {
      return (WeekdayType ??= this.enumOf('Weekday', 'A day of the week.', WEEKDAY_VALUES));
    },

    ...connections,
    // An argument belongs to one field, so each use makes new ones.
    get pageArgs() {
      return connections.pageArgs;
    },

    get feedArgs() {
      return builder.args((t) => ({
        after: t.string({
          required: false,
          description: "An event's `cursor`, or one from `eventCursor`. Default: from now on.",
          extensions: { isFeedCursor: true },
        }),
      }));
    },

    feedEvent<Data>(
      name: string,
      options: { description: string; fields: ObjectFieldsShape<Types, FeedEvent<Data>> },
    ) {
      const type = builder.objectRef<FeedEvent<Data>>(name);
      builder.objectType(type, options);
      builder.objectFields(type, (t) => ({
        cursor: t.string({
          description: 'Pass it as `after` to resume behind this event.',
          resolve: ({ cursor }) => cursor,
        }),
        at: t.field({
          type: 'DateTime',
          description: 'When it happened.',
          resolve: ({ at }) => at,
        }),
      }));
      return type;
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
