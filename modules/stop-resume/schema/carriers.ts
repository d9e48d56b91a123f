import { NotFoundError, type SchemaKit, ValidationError } from '../../../server/index.ts';
import { readLeastIntervals } from '../carriers.ts';
import type { StopResume } from '../service.ts';
import { READ, type StopResumeTypes } from './types.ts';

export function addCarrierSchema(
  { builder, platform, service }: SchemaKit<StopResume>,
  types: StopResumeTypes,
): void {
  builder.objectFields(types.Carrier, (t) => ({
    leastSwitchIntervalSeconds: t.int({
      nullable: true,
      description:
        'How long automatic requests wait after a switch of their card. Null: not at all.',
      access: READ,
      resolve: ({ id }, _, request) => request.load(readLeastIntervals, id),
    }),
  }));

  builder.queryField('cardCarriers', (t) =>
    t.field({
      type: types.CarrierConnection,
      description:
        'The carriers that a card can have, by code. Unlike `carriers`, it is open to a key that is limited to this module.',
      args: {
        id: t.arg.id({ required: false, description: 'Only the one with this id.' }),
        enabled: t.arg.boolean({ required: false, description: 'Only those that are on, or off.' }),
        ...platform.pageArgs,
      },
      access: READ,
      resolve: (_, { id, enabled, ...page }, { em }) =>
        service.carriers.list(em, { id, enabled }, page),
    }),
  );

  const Input = builder.inputType('CarrierSwitchIntervalSetInput', {
    description: "A carrier's least interval between two switches of one card.",
    fields: (t) => ({
      carrierId: t.id({ description: 'The carrier.' }),
      seconds: t.int({ required: false, description: 'Leave it out for none.' }),
    }),
  });

  builder.mutationField('carrierSwitchIntervalSet', (t) =>
    t.field({
      type: platform.result('CarrierSwitchIntervalSetResult', types.Carrier, [
        ValidationError,
        NotFoundError,
      ]),
      description: 'Sets how long automatic requests wait after a switch of their card. Audited.',
      args: platform.inputArg(Input),
      access: { role: 'ADMIN', tenants: 'none' },
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          service.carriers.setLeastInterval(transaction, request.caller, input),
        ),
    }),
  );
}
