import { type SchemaKit, type Types, ValidationError } from '../../../server/index.ts';
import type { InputObjectRef } from '../../../server/public/graphql.ts';
import { madeBy } from '../customers/lookups.ts';
import type { StopResume } from '../service.ts';
import { type ListFilter, requestsListed } from '../switches/lookups.ts';
import { type Retried, retryFailed } from '../switches/retry.ts';
import { OPERATE_OWN } from './types.ts';

export function addRetrySchema(
  { builder, platform, service }: SchemaKit<StopResume>,
  Filter: InputObjectRef<Types, ListFilter>,
): void {
  const Input = builder.inputType('SwitchRequestBulkRetryInput', {
    description: 'Failed requests to send again.',
    fields: (t) => ({
      filter: t.field({ type: Filter, description: 'Which, of those that are FAILED.' }),
      dryRun: t.boolean({ defaultValue: false, description: 'Only counts, and changes nothing.' }),
    }),
  });
  const Result = builder.objectRef<Retried>('SwitchRequestsRetried').implement({
    description: 'What a retry of failed requests did, or in a dry run would do.',
    fields: (t) => ({
      count: t.exposeInt('count', { description: 'How many are QUEUED again: 10,000 at most.' }),
      stopCount: t.exposeInt('stopCount', { description: 'How many of those are stops.' }),
      skippedCount: t.exposeInt('skippedCount', {
        description: "How many stay FAILED, as they are no longer their card's last wish.",
      }),
      remaining: t.exposeInt('remaining', { description: 'How many are left for another call.' }),
    }),
  });

  builder.mutationField('switchRequestBulkRetry', (t) =>
    t.field({
      type: platform.result('SwitchRequestBulkRetryResult', Result, [ValidationError]),
      description:
        "Queues failed requests again, where they are still their card's last wish. They are " +
        'paced as a bulk is. A customer retries only its own. Audited.',
      args: platform.inputArg(Input),
      access: OPERATE_OWN,
      cost: { own: 100_000 },
      resolve: (_, { input: { filter, dryRun } }, request) =>
        request.transaction(async (transaction) => {
          const { caller } = request;
          const listed = await requestsListed(transaction.em, caller, service.gateway, filter);
          const order = { where: [...listed, madeBy(caller)], filter, dryRun };
          return retryFailed(service.switches.requests, transaction, caller, order);
        }),
    }),
  );
}
