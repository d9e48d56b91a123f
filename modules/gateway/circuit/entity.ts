import { column, defineEntity, type InferEntity, p } from '../../../server/index.ts';

export type CircuitCause = 'FAULTS' | 'ACCOUNT';

/** A carrier's circuit as of its latest opening. A carrier without a row has had no trouble. */
export const Circuit = defineEntity({
  name: 'CarrierCircuit',
  tableName: 'gateway_circuit',
  properties: {
    carrierId: p.uuid().primary(),
    /** Null while it is closed. */
    cause: p.text().$type<CircuitCause>().nullable(),
    problem: p.text(),
    openedAt: column.timestamp().nullable(),
    closedAt: column.timestamp().nullable(),
    /** Counts openings that were less than a day apart. */
    openingNumber: p.integer(),
    /** How often in a row it has opened again soon after closing. */
    relapseCount: p.integer(),
    /** Why people last heard that it is open. Null if they have since heard of its closing. */
    announcedCause: p.text().$type<CircuitCause>().nullable(),
    /** A sign-in was refused, and nothing named the account: it may be a notice of maintenance. */
    isUnexplained: p.boolean(),
    /** Safe calls, made from those that opened it. Encrypted, as parameters may be secret. */
    sealedProbes: p.text(),
    probeCount: p.integer(),
    nextProbeAt: column.timestamp().nullable(),
    /** No safe call can tell, so the next real one is let through. */
    awaitsCall: p.boolean(),
    /** Set from a refusal of the account until another call confirms it or works. */
    refusedAt: column.timestamp().nullable(),
    /** A digest of the card that met that refusal, if it named one. */
    refusedCard: p.text().nullable(),
    /** Its words, until people have been told. */
    untoldRefusal: p.text().nullable(),
    /** When such a refusal was last found not to be the whole account's. */
    loneRefusalAt: column.timestamp().nullable(),
  },
});
export type Circuit = InferEntity<typeof Circuit>;
