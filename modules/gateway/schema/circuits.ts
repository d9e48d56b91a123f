import { ConflictError, NotFoundError, type SchemaKit } from '../../../server/index.ts';
import type { Circuit, CircuitCause } from '../circuit/entity.ts';
import type { CircuitChange } from '../circuit/store.ts';
import type { Gateway } from '../service.ts';
import { type GatewayTypes, READ } from './types.ts';

const STATES = {
  CLOSED: 'Calls go.',
  OPEN: 'Automatic work waits, and callers are refused where their group enforces.',
};

const CAUSES: Record<CircuitCause, string> = {
  FAULTS: 'Calls met timeouts, failed connections or faults of the carrier.',
  ACCOUNT: 'The carrier refused the account, or its address is not allowed.',
};

function stateOf({ cause }: Partial<Circuit>): keyof typeof STATES {
  return cause ? 'OPEN' : 'CLOSED';
}

export function addCircuitSchema(
  { builder, platform, service }: SchemaKit<Gateway>,
  types: GatewayTypes,
): void {
  const { circuits } = service;
  const State = platform.enumOf('CircuitState', 'Whether a carrier is called.', STATES);
  const Cause = platform.enumOf('CircuitCause', 'Why a circuit is open.', CAUSES);
  const cause = {
    type: Cause,
    nullable: true,
    description: 'Why it is open. Null if it is not.',
  } as const;

  const CircuitType = builder.objectRef<Partial<Circuit>>('CarrierCircuit').implement({
    description:
      'Keeps work from a carrier that fails, until a probe succeeds. All instances share it.',
    fields: (t) => ({
      state: t.field({ type: State, description: 'Whether it is open.', resolve: stateOf }),
      cause: t.expose('cause', cause),
      problem: t.string({
        nullable: true,
        description: 'What the last failed call or probe met. Null while it is closed.',
        resolve: (circuit) => circuit.cause && circuit.problem,
      }),
      openedAt: t.expose('openedAt', {
        type: 'DateTime',
        nullable: true,
        description: 'When it last opened. Null if it never has.',
      }),
      closedAt: t.expose('closedAt', {
        type: 'DateTime',
        nullable: true,
        description: 'When it closed after that. Null if it has not.',
      }),
      nextProbeAt: t.field({
        type: 'DateTime',
        nullable: true,
        description: 'The latest time of its next probe. Null while it is closed.',
        resolve: (circuit) => circuit.cause && circuit.nextProbeAt,
      }),
      awaitsCall: t.boolean({
        description: 'True if no safe call can tell, so that the next real call is the probe.',
        resolve: ({ awaitsCall }) => awaitsCall ?? false,
      }),
    }),
  });

  builder.objectField(types.Carrier, 'circuit', (t) =>
    t.field({
      type: CircuitType,
      description: 'Its circuit. A change on another instance shows within 2 s.',
      access: READ,
      resolve: ({ id }) => circuits.mirror.value.get(id) ?? {},
    }),
  );

  builder.mutationField('carrierProbe', (t) =>
    t.field({
      type: platform.result('CarrierProbeResult', types.Carrier, [NotFoundError, ConflictError]),
      description:
        'Has an open circuit probed within a second, and lets work try again that waits because the ' +
        'carrier said that its quota was used up. Audited.',
      args: platform.inputArg(platform.IdInput),
      access: { role: 'OPERATOR', tenants: 'none' },
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          service.configuration.probeCarrier(transaction, request.caller, input),
        ),
    }),
  );

  const Change = platform.feedEvent<CircuitChange>('CarrierCircuitChange', {
    description: 'A circuit has opened or closed, or is now open for another cause.',
    fields: (t) => ({
      carrierId: t.id({ description: 'Whose it is.', resolve: ({ data }) => data.carrierId }),
      state: t.field({
        type: State,
        description: 'Its new state.',
        resolve: ({ data }) => stateOf(data),
      }),
      cause: t.field({ ...cause, resolve: ({ data }) => data.cause }),
    }),
  });

  builder.subscriptionField('carrierCircuitChanged', (t) =>
    t.field({
      type: Change,
      description: 'Every opening and closing of a circuit, on any instance, in order, each once.',
      args: platform.feedArgs,
      access: READ,
      subscribe: (_, { after }, { signal }) =>
        circuits.changes.subscribe({ tenantIds: null, after, signal }),
      resolve: (event) => event,
    }),
  );
}
