// Whose a card is, and what it is found by.
import { caller, Group, Link, Tag, TextFilter, t } from 'ballast/console';
import type { ReactNode } from 'react';

/** A customer sees its own cards, and none of the reseller's controls. */
export function isReseller(): boolean {
  return !caller()?.tenantIds;
}

/** Whether the caller's cards can differ in their tenant. */
export function hasManyTenants(): boolean {
  return caller()?.tenantIds?.length !== 1;
}

export function tenantLink(tenant: string | null): ReactNode {
  return tenant && <Link to={{ page: 'cards', tenant }}>{tenant}</Link>;
}

export function labelTags(labels: string[]): ReactNode {
  return (
    labels.length > 0 && (
      <Group gap={4}>
        {labels.map((label) => (
          <Tag key={label}>{label}</Tag>
        ))}
      </Group>
    )
  );
}

export function NameFilters(): ReactNode {
  return (
    <>
      <TextFilter name="phone" label={t('Phone number', '号码')} width={140} />
      {hasManyTenants() && <TextFilter name="tenant" label={t('Tenant', '租户')} width={120} />}
      <TextFilter name="label" label={t('Label', '标签')} width={120} />
    </>
  );
}
