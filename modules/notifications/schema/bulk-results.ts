import type { ObjectRef, SchemaKit, Types } from '../../../server/index.ts';
import type { BulkResult } from '../bulk-records.ts';
import type { Notifications } from '../service.ts';

export const DRY_RUN = { defaultValue: false, description: 'Only count them.' };
export const BULK_ID = 'The `target` of its audit events, of which each tenant has one.';

/** A type with the fields that the result of every bulk action has. */
export function addBulkResult(
  { builder }: SchemaKit<Notifications>,
  name: string,
  action: string,
): ObjectRef<Types, BulkResult> {
  return builder.objectRef<BulkResult>(name).implement({
    description: `What a bulk ${action} did or, in a dry run, would do.`,
    fields: (t) => ({
      bulkId: t.exposeID('bulkId', {
        nullable: true,
        description: `${BULK_ID} Null if it changed nothing.`,
      }),
      count: t.int({
        description: 'How many it takes: the oldest 10,000 at most.',
        resolve: ({ chosen }) => chosen.length,
      }),
      remaining: t.exposeInt('remaining', {
        description: 'How many more match, for another call.',
      }),
      to: t.field({
        type: 'DateTime',
        nullable: true,
        description:
          "Just after the newest that it takes. As the filter's `to`, it leaves out what is " +
          'reported after a dry run. Null if it takes none.',
        resolve({ chosen }) {
          const newest = chosen.at(-1);
          return newest && new Date(newest.createdAt.getTime() + 1);
        },
      }),
    }),
  });
}
