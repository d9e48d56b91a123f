import {
  AddAction,
  atItsField,
  DeleteAction,
  EditAction,
  FieldRow,
  type Form,
  mutate,
  type Outcome,
  outcome,
  REQUIRED,
  t,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from '../generated/gql.ts';
import { reworded } from '../refusals.ts';
import { DraftPreview } from './draft-preview.tsx';
import { placeIssues } from './protocol.ts';
import { ProtocolFields } from './protocol-fields.tsx';
import { type Carrier, inputOf, type Values, valuesOf } from './values.ts';

const CREATE = graphql(`
  mutation CarrierCreate($input: CarrierCreateInput!) {
    result: carrierCreate(input: $input) { __typename ...Refusal ... on Carrier { name enabled baseUrl } }
  }
`);
const UPDATE = graphql(`
  mutation CarrierUpdate($input: CarrierUpdateInput!) {
    result: carrierUpdate(input: $input) { __typename ...Refusal ... on Carrier { name enabled baseUrl } }
  }
`);
const DELETE = graphql(`
  mutation CarrierDelete($input: IdInput!) {
    result: carrierDelete(input: $input) { __typename ...Refusal ... on Carrier { name } }
  }
`);

function fields(form: Form<Values>, carrierId?: string): ReactNode {
  return (
    <>
      <FieldRow>
        {form.text('code', t('Code', '编码'), REQUIRED)}
        {form.text('name', t('Name', '名称'), REQUIRED)}
      </FieldRow>
      {form.text('baseUrl', t('Base URL', '接口地址'), {
        type: 'url',
        description: t('Without one, it only gives permits.', '不填则只发放调用许可。'),
      })}
      <ProtocolFields form={form} />
      {form.tags(
        'safeOperations',
        t('Operations that may be sent twice', '可重复发送的操作'),
        { kind: 'operation', scope: carrierId },
        {
          description: t(
            'They are tried again after a fault, as the built-in queries are.',
            '与内置查询一样，遇到故障会自动重试。',
          ),
        },
      )}
      {form.text('timeZone', t('Time zone', '时区'), {
        required: true,
        suggests: { kind: 'time-zone' },
        description: t('Its quotas begin again by this clock.', '其配额按此时区重置。'),
      })}
      {form.text('billingDay', t('Billing day', '账单日'), {
        type: 'number',
        required: true,
        min: 1,
        max: 31,
        description: t(
          'The day of the month on which it starts to count data again.',
          '每月从这一天起重新计算流量。',
        ),
      })}
      {form.check('enabled', t('On', '启用'))}
      <DraftPreview carrierId={carrierId} draft={form} />
    </>
  );
}

function saved(carrier: { name: string; enabled: boolean; baseUrl: string | null }): Outcome {
  const { name, enabled, baseUrl } = carrier;
  const permitsOnly = t(
    ' With no base URL, it only gives permits.',
    '未填接口地址，只发放调用许可。',
  );
  const off = t(' It is off, and gets no calls.', '当前已停用，不会被调用。');
  const note = enabled ? (baseUrl ? '' : permitsOnly) : off;
  return outcome.done(t(`Saved the carrier ${name}.${note}`, `已保存运营商 ${name}。${note}`));
}

/** Puts a refusal beside the fields of the form that had these values. */
function refuse(error: unknown, values: Values): never {
  const { protocol } = inputOf(values);
  const placed = reworded(error, (issues) => placeIssues(issues, values, protocol));
  throw atItsField(placed, { code: /with this code/ });
}

function create(values: Values): Promise<Outcome> {
  return mutate(CREATE, inputOf(values)).then(saved, (error) => refuse(error, values));
}

function update(
  { id, protocol: stored }: Carrier,
  changes: Partial<ReturnType<typeof inputOf>>,
  values: Values,
): Promise<Outcome> {
  const { protocol, baseUrl } = inputOf(values);
  // A stored secret that nothing uses would keep the address from moving.
  const dropsSecrets = changes.baseUrl && protocol?.secrets?.some(({ value }) => value === null);
  // A new preset needs its address said, even one that stays.
  const isNewPreset = values.preset !== '' && values.preset !== stored?.preset;
  const input = {
    id,
    ...changes,
    ...(dropsSecrets ? { protocol } : {}),
    ...(isNewPreset && { baseUrl }),
  };
  return mutate(UPDATE, input).then(saved, (error) => refuse(error, values));
}

export function AddCarrier(): ReactNode {
  return (
    <AddAction
      isWide
      label={t('Add a carrier', '添加运营商')}
      initial={valuesOf()}
      fields={(form) => fields(form)}
      run={create}
    />
  );
}

export function CarrierActions({ carrier }: { carrier: Carrier }): ReactNode {
  const { id, name } = carrier;
  return (
    <>
      <EditAction
        isWide
        title={t(`Edit the carrier ${name}`, `编辑运营商 ${name}`)}
        initial={valuesOf(carrier)}
        fields={(form) => fields(form, id)}
        inputOf={inputOf}
        save={(changes, values) => update(carrier, changes, values)}
      />
      <DeleteAction
        title={t(`Delete the carrier ${name}`, `删除运营商 ${name}`)}
        consequence={t(
          'Its limit groups and classification rules go with it, and calls that wait for it are refused.',
          '其限流分组和分类规则将一并删除，等待中的调用会被拒绝。',
        )}
        run={async () => {
          const { name: gone } = await mutate(DELETE, { id });
          return outcome.done(t(`Deleted the carrier ${gone}.`, `已删除运营商 ${gone}。`));
        }}
      />
    </>
  );
}
