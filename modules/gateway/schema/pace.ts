import type { ObjectRef, SchemaKit, Types } from '../../../server/index.ts';
import type { Pace } from '../limiter/paces.ts';
import type { Gateway } from '../service.ts';
import { type GatewayTypes, READ } from './types.ts';

/** Gives a type that stands for a limit the fields of its pace. */
export function addPaceFields<Shape>(
  { builder }: Pick<SchemaKit<Gateway>, 'builder'>,
  type: ObjectRef<Types, Shape>,
  paceOf: (limit: Shape) => Pace,
): void {
  builder.objectFields(type, (t) => ({
    qpsInForce: t.int({
      description: 'Its calls a second now: fewer than configured after the carrier has throttled.',
      resolve: (limit) => paceOf(limit).qpsInForce,
    }),
    closedUntil: t.field({
      type: 'DateTime',
      nullable: true,
      description: "The end of the wait that the carrier's `Retry-After` asked for. Null if none.",
      resolve: (limit) => paceOf(limit).closedUntil,
    }),
  }));
}

export function addPaceSchema(kit: SchemaKit<Gateway>, types: GatewayTypes): void {
  const { builder, service } = kit;
  const DefaultLimit = builder.objectRef<Pace>('DefaultLimit').implement({
    description: "The limit that a carrier's operations share when no enabled group has them.",
    fields: (t) => ({
      maxQps: t.exposeInt('maxQps', { description: 'The setting `gateway.limiter.default_qps`.' }),
    }),
  });
  addPaceFields(kit, DefaultLimit, (pace) => pace);
  addPaceFields(kit, types.LimitGroup, (group) => service.paceOfGroup(group));
  builder.objectField(types.Carrier, 'defaultLimit', (t) =>
    t.field({
      type: DefaultLimit,
      description: 'The limit of its operations that are in no enabled group.',
      access: READ,
      resolve: ({ id }) => service.paceOfDefault(id),
    }),
  );
}
