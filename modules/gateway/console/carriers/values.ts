import { graphql } from '../generated/gql.ts';
import type { CarrierCreateInput, CarrierRowFragment } from '../generated/graphql.ts';
import { type ProtocolValues, protocolOf } from './protocol.ts';

graphql(`
  fragment CarrierRow on Carrier {
    id code name enabled safeOperations timeZone billingDay createdAt
    circuit { cause problem openedAt nextProbeAt awaitsCall }
    baseUrl @include(if: $isAdmin)
    protocol @include(if: $isAdmin) { strategy preset definition secretNames }
  }
`);

export type Carrier = CarrierRowFragment;

export interface Values extends ProtocolValues, Record<'code' | 'name' | 'baseUrl', string> {
  safeOperations: string[];
  timeZone: string;
  billingDay: string;
  enabled: boolean;
}

export function valuesOf(carrier?: Carrier): Values {
  const { protocol } = carrier ?? {};
  return {
    code: carrier?.code ?? '',
    name: carrier?.name ?? '',
    baseUrl: carrier?.baseUrl ?? '',
    safeOperations: carrier?.safeOperations ?? [],
    timeZone: carrier?.timeZone ?? 'Asia/Shanghai',
    billingDay: String(carrier?.billingDay ?? 1),
    enabled: carrier?.enabled ?? true,
    strategy: protocol?.strategy ?? '',
    preset: protocol?.preset ?? '',
    definition: protocol ? JSON.stringify(protocol.definition, null, 2) : '',
    storedSecrets: protocol?.secretNames ?? [],
    namedSecrets: protocol?.secretNames ?? [],
  };
}

export function inputOf(values: Values): CarrierCreateInput {
  const { code, name, safeOperations, timeZone, enabled } = values;
  const baseUrl = values.baseUrl.trim() || null;
  return {
    code,
    name,
    baseUrl,
    safeOperations,
    timeZone,
    billingDay: Number(values.billingDay),
    enabled,
    protocol: protocolOf(values),
  };
}
