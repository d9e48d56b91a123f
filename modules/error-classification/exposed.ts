import { pick } from '../../server/index.ts';
import type { ErrorClassification as Service } from './service.ts';

const MEMBERS = [
  'classify',
  'classifyFailure',
  'checkCarriersWith',
  'nameCarriersWith',
  'deleteRulesOf',
] as const;

/** `deps.errorClassification`: gives a failure its category. */
export type ErrorClassification = Readonly<Pick<Service, (typeof MEMBERS)[number]>>;

export function expose(service: Service): ErrorClassification {
  return pick(service, MEMBERS);
}
