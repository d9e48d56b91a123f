import { isUuid } from '../../../server/index.ts';
import { LockMode } from '../../../server/public/database.ts';
import type { ErrorClassification } from '../../error-classification/index.ts';
import { Carrier } from '../entities.ts';
import { carrierIdOf, readCarrierCodes } from './codes.ts';
import type { Configuration } from './configuration.ts';

/** A classification rule may name only a carrier that exists, and goes with it. */
export function bindRulesToCarriers(
  rules: ErrorClassification,
  configuration: Configuration,
): void {
  rules.checkCarriersWith(async ({ em }, id) => {
    const lockMode = LockMode.PESSIMISTIC_READ;
    const carrier = isUuid(id) && (await em.findOne(Carrier, id, { refresh: true, lockMode }));
    // The database finds an id in capitals too, but a rule compares it as text.
    return carrier ? carrier.id === id : false;
  });
  rules.nameCarriersWith({ read: readCarrierCodes, idOf: carrierIdOf });
  configuration.beforeCarrierDeletion.push((transaction, { id }, caller) =>
    rules.deleteRulesOf(transaction, caller, id),
  );
}
