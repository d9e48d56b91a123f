// A customer is a caller that is limited to tenants. The reseller is any other.
import { type Caller, visibleTenants } from '../../../server/index.ts';
import type { SwitchOrigin } from '../states.ts';

interface Tenanted {
  tenantId?: string | null;
}

export function isCustomer({ tenantIds }: Caller): boolean {
  return tenantIds !== null;
}

/** A card, or a row that carries its card's tenant, if the caller may see it. */
export function visibleTo<Row extends Tenanted>(caller: Caller, row: Row | null): Row | null {
  if (!caller.tenantIds) return row;
  return row?.tenantId != null && caller.tenantIds.includes(row.tenantId) ? row : null;
}

/** A filter of cards, limited to the caller's. Asking for another tenant is FORBIDDEN. */
export function narrowedTo<Given extends object>(
  caller: Caller,
  filter: Given & Tenanted,
): Given & { tenantIds: string[] | null } {
  return { ...filter, tenantIds: visibleTenants(caller, filter.tenantId) };
}

/** Whether the caller may know who asked for something that it sees, why, and under which id. */
export function knowsAuthor(
  caller: Caller,
  deed: Tenanted & { origin?: SwitchOrigin | null },
): boolean {
  // A card's former customer is a stranger to its present one.
  return !isCustomer(caller) || (deed.origin === 'CUSTOMER' && visibleTo(caller, deed) !== null);
}
