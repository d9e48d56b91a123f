import { ChoiceFilter, caller, t, useOptions } from 'ballast/console';
import type { ReactNode } from 'react';
import { PLATFORM, tenantNameOf } from './kinds.ts';

/** Offers Ballast's own tenant too, unless the caller is limited to tenants. */
export function TenantFilter(): ReactNode {
  const { data = [] } = useOptions('tenant');
  const own = { value: PLATFORM, label: tenantNameOf({ tenantId: PLATFORM }) };
  const options = caller()?.tenantIds ? data : [own, ...data];
  return <ChoiceFilter name="tenant" label={t('Tenant', '租户')} options={options} />;
}
