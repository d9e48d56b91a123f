import { type SchemaKit, visibleTenants } from '../../../server/index.ts';
import { type CardCounts, countCards, countsByCarrier, totalOf } from '../counts/counts.ts';
import type { StopResume } from '../service.ts';
import { READ, READ_OWN, type StopResumeTypes } from './types.ts';

export function addCountSchema({ builder }: SchemaKit<StopResume>, types: StopResumeTypes): void {
  const Counts = builder.objectRef<CardCounts>('CardCounts').implement({
    description: 'Exact counts of cards by state, without retired ones.',
    fields: (t) => ({
      total: t.int({ description: 'All.', resolve: totalOf }),
      active: t.exposeInt('ACTIVE', { description: 'Those in service.' }),
      stopped: t.exposeInt('STOPPED', { description: 'Those cut off.' }),
      unknown: t.exposeInt('UNKNOWN', { description: 'Those whose state is not known.' }),
    }),
  });

  builder.objectField(types.Carrier, 'cardCounts', (t) =>
    t.field({
      type: Counts,
      description: 'How many cards it has.',
      access: READ,
      // All carriers of a request share one query.
      cost: { own: 50 },
      resolve: ({ id }, _, request) => request.load(countsByCarrier, id),
    }),
  );

  builder.queryField('cardCounts', (t) =>
    t.field({
      type: Counts,
      description: 'How many cards there are in each state. A customer counts its own.',
      args: {
        carrierId: t.arg.id({ required: false, description: "Only this carrier's." }),
        tenantId: t.arg.id({ required: false, description: "Only this customer's." }),
      },
      access: READ_OWN,
      resolve: (_, { carrierId, tenantId }, { em, caller }) =>
        countCards(em, { carrierId, tenantIds: visibleTenants(caller, tenantId) }),
    }),
  );
}
