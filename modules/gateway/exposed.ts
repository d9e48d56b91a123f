import { pick } from '../../server/index.ts';
import type { Gateway as Service } from './service.ts';

const MEMBERS = [
  'call',
  'acquire',
  'observe',
  'protocols',
  'carriers',
  'refreshCarriers',
  'findCarrier',
  'listCarriers',
  'readCarriers',
  'carrierIdOf',
  'presetOf',
  'keepCarrier',
  'operations',
  'needsLookUp',
  'statesOf',
  'capacityOf',
  'quotaAllowancesOf',
  'holdOf',
  'offerProbes',
  'beforeCarrierDeletion',
  'onPresetChosen',
  'onBillingChange',
  'readBillings',
  'guardApiCalls',
] as const;

/** `deps.gateway`: calls carriers, and takes protocols and observers. */
export type Gateway = Readonly<Pick<Service, (typeof MEMBERS)[number]>>;

export function expose(service: Service): Gateway {
  return pick(service, MEMBERS);
}
