import {
  caller,
  Detail,
  Empty,
  FieldRow,
  oneOf,
  optionsOf,
  TYPING_PAUSE_MS,
  t,
  useDebouncedValue,
  useForm,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { PLATFORM } from '../kinds.ts';
import { ORIGINS, REASONS, SEVERITIES } from '../labels.ts';
import { TrialResult } from './trial-result.tsx';

/** Shows where a sample report would go. */
export function Trial({ tenantId = '' }: { tenantId?: string }): ReactNode {
  const ownTenants = caller()?.tenantIds;
  const isOfPlatform = tenantId === PLATFORM;
  const form = useForm({
    origin: isOfPlatform ? 'ALERT' : 'FAILURE',
    tenantId: isOfPlatform ? '' : tenantId || (ownTenants?.[0] ?? ''),
    severity: 'WARNING',
    reason: 'TIMEOUT',
  });
  const { origin, severity, reason } = form.values;
  const [typedTenant] = useDebouncedValue(form.values.tenantId, TYPING_PAUSE_MS);
  const tenant = origin === 'ALERT' ? PLATFORM : typedTenant;
  const origins = optionsOf(ORIGINS).filter(
    ({ value }) => value !== 'TEST' && !(value === 'ALERT' && ownTenants),
  );
  return (
    <Detail title={t('Try a report', '试算上报')} params={['trying']}>
      <FieldRow>
        {form.choice('origin', t('Origin', '来源'), origins)}
        {origin !== 'ALERT' &&
          form.text('tenantId', t('Tenant', '租户'), { suggests: { kind: 'tenant' } })}
      </FieldRow>
      <FieldRow>
        {form.choice('severity', t('Severity', '级别'), optionsOf(SEVERITIES))}
        {origin === 'FAILURE' && form.choice('reason', t('Reason', '原因'), optionsOf(REASONS))}
      </FieldRow>
      {tenant ? (
        <TrialResult
          tenantId={tenant}
          origin={oneOf(ORIGINS, origin)}
          severity={oneOf(SEVERITIES, severity)}
          reason={origin === 'FAILURE' ? oneOf(REASONS, reason) : undefined}
        />
      ) : (
        <Empty>
          {t(
            'Choose a tenant to see where its report would go. Nothing is sent.',
            '选择租户，查看其上报会发往何处。不会真正发送。',
          )}
        </Empty>
      )}
    </Detail>
  );
}
