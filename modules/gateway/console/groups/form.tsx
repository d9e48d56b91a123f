import { FieldRow, type Form, oneOf, optionsOf, plainOptions, REQUIRED, t } from 'ballast/console';
import { type ReactNode, useEffect } from 'react';
import { graphql } from '../generated/gql.ts';
import type { GroupRowFragment, LimitGroupCreateInput } from '../generated/graphql.ts';
import { MODES } from '../labels.ts';
import { QuotaFields, type QuotaValues, quotasOf, quotaValuesOf } from '../quotas/fields.tsx';

const MAX_QPS = 1_000_000;

graphql(`
  fragment GroupRow on LimitGroup {
    id code name carrier { id name } maxQps reservedQps operations highPriorityOperations
    qpsInForce closedUntil mode modeInForce strict enabled quotas { ...QuotaRow }
  }
`);

export type LimitGroup = GroupRowFragment;

export type Values = Record<
  'carrierId' | 'code' | 'name' | 'maxQps' | 'reservedQps' | 'mode',
  string
> &
  Record<'operations' | 'highPriorityOperations', string[]> &
  Record<'strict' | 'enabled', boolean> &
  QuotaValues;

export function valuesOf(group?: LimitGroup, carrierId = group?.carrier?.id ?? ''): Values {
  return {
    carrierId,
    code: group?.code ?? '',
    name: group?.name ?? '',
    maxQps: String(group?.maxQps ?? 10),
    reservedQps: String(group?.reservedQps ?? 0),
    operations: group?.operations ?? [],
    highPriorityOperations: group?.highPriorityOperations ?? [],
    mode: group?.mode ?? '',
    strict: group?.strict ?? false,
    enabled: group?.enabled ?? true,
    ...quotaValuesOf(group?.quotas),
  };
}

export function inputOf(values: Values): Omit<LimitGroupCreateInput, 'carrierId'> {
  const { code, name, operations, highPriorityOperations, strict, enabled } = values;
  return {
    code,
    name,
    operations,
    highPriorityOperations,
    strict,
    enabled,
    maxQps: Number(values.maxQps),
    reservedQps: Number(values.reservedQps),
    mode: oneOf(MODES, values.mode) ?? null,
    quotas: quotasOf(values),
  };
}

export function Fields({ form }: { form: Form<Values> }): ReactNode {
  const { carrierId, operations, highPriorityOperations } = form.values;
  // An operation that is taken out loses its priority too.
  useEffect(() => {
    const kept = highPriorityOperations.filter((name) => operations.includes(name));
    if (kept.length < highPriorityOperations.length) form.set({ highPriorityOperations: kept });
  });
  const count = { type: 'number', required: true, max: MAX_QPS } as const;
  return (
    <>
      <FieldRow>
        {form.text('code', t('Code', '编码'), REQUIRED)}
        {form.text('name', t('Name', '名称'), REQUIRED)}
      </FieldRow>
      <FieldRow>
        {form.text('maxQps', t('Most calls a second', '每秒最大调用数'), { ...count, min: 1 })}
        {form.text('reservedQps', t('Reserved for high priority', '高优先级预留'), count)}
      </FieldRow>
      {form.tags(
        'operations',
        t('Operations', '适用操作'),
        { kind: 'operation', scope: carrierId || undefined },
        { required: true, placeholder: t('Choose, or type a new one', '请选择，或输入新的操作名') },
      )}
      {operations.length > 0 &&
        form.checks(
          'highPriorityOperations',
          t('Those with high priority', '其中的高优先级操作'),
          plainOptions(operations),
        )}
      <QuotaFields form={form} />
      {form.choice('mode', t('Mode', '模式'), optionsOf(MODES), {
        none: t('As the setting says', '跟随全局设置'),
      })}
      {form.check(
        'strict',
        t('Strict: exact from a cold start, but slower', '严格：冷启动也不超限，但吞吐较低'),
      )}
      {form.check('enabled', t('On', '启用'))}
    </>
  );
}
