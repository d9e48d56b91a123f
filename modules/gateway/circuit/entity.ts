import { column, defineEntity, type InferEntity, p } from '../../../server/index.ts';

export type CircuitCause = 'FAULTS' | 'ACCOUNT';

/** A carrier's circuit as of its latest opening. A carrier without a row has never had one. */
export const Circuit = defineEntity({
  name: 'CarrierCircuit',
  tableName: 'gateway_circuit',
  properties: {
    carrierId: p.uuid().primary(),
    /** Null while it is closed. */
    cause: p.text().$type<CircuitCause>().nullable(),
    problem: p.text(),
    openedAt: column.timestamp(),
    closedAt: column.timestamp().nullable(),
    /** Counts openings that were less than a day apart. */
    openingNumber: p.integer(),
    /** How often in a row it has opened again soon after closing. */
    relapseCount: p.integer(),
    /** The last that people heard is that it is open. */
    isAnnounced: p.boolean(),
    /** Safe calls, made from those that opened it. Encrypted, as parameters may be secret. */
    sealedProbes: p.text(),
    probeCount: p.integer(),
    nextProbeAt: column.timestamp().nullable(),
    /** No safe call can tell, so the next real one is let through. */
    awaitsCall: p.boolean(),
  },
});
export type Circuit = InferEntity<typeof Circuit>;
