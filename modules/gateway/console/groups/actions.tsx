import {
  Action,
  AddAction,
  atItsField,
  DeleteAction,
  EditAction,
  mutate,
  type Outcome,
  outcome,
  t,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from '../generated/gql.ts';
import { Fields, inputOf, type LimitGroup, valuesOf } from './form.tsx';

const CREATE = graphql(`
  mutation GroupCreate($input: LimitGroupCreateInput!) {
    result: limitGroupCreate(input: $input) { __typename ...Refusal ...GroupRow }
  }
`);
const UPDATE = graphql(`
  mutation GroupUpdate($input: LimitGroupUpdateInput!) {
    result: limitGroupUpdate(input: $input) { __typename ...Refusal ...GroupRow }
  }
`);
const DELETE = graphql(`
  mutation GroupDelete($input: IdInput!) {
    result: limitGroupDelete(input: $input) { __typename ...Refusal ... on LimitGroup { name } }
  }
`);

function effectOf({ enabled, modeInForce, maxQps, quotas }: LimitGroup): string {
  if (!enabled) return t('It is off, and limits nothing.', '当前已停用，不限制任何调用。');
  if (modeInForce === 'OBSERVE' && quotas.length > 0) {
    return t(
      'It refuses no caller, but automatic work keeps to its quotas.',
      '当前不会拒绝调用方，但自动任务会遵守其配额。',
    );
  }
  return modeInForce === 'ENFORCE'
    ? t(`It enforces ${maxQps} QPS.`, `已强制限流为 ${maxQps} QPS。`)
    : t('It only observes, and refuses nothing.', '当前为观察模式，不会拒绝调用。');
}

async function saved(saving: Promise<LimitGroup>): Promise<Outcome> {
  const group = await saving.catch((error: unknown) => {
    throw atItsField(error, { code: /^That is the code/, operations: /out there first\.$/ });
  });
  const [name, effect] = [group.name, effectOf(group)];
  return outcome.done(t(`Saved the group ${name}. ${effect}`, `已保存分组 ${name}。${effect}`));
}

export function AddGroup({ carrierId }: { carrierId: string | undefined }): ReactNode {
  return (
    <AddAction
      label={t('Add a group', '添加分组')}
      title={t('Add a limit group', '添加限流分组')}
      initial={valuesOf(undefined, carrierId)}
      fields={(form) => (
        <>
          {form.choice(
            'carrierId',
            t('Carrier', '运营商'),
            { kind: 'carrier' },
            { none: t('All carriers', '全部运营商') },
          )}
          <Fields form={form} />
        </>
      )}
      run={(values) =>
        saved(mutate(CREATE, { ...inputOf(values), carrierId: values.carrierId || null }))
      }
    />
  );
}

export function EnforceAction(props: { id: string; name: string; verdict: string }): ReactNode {
  const { id, name, verdict } = props;
  return (
    <Action
      needs="ADMIN"
      isRisky
      label={t('Enforce', '开启强制')}
      title={t(`Enforce ${name}`, `对 ${name} 开启强制模式`)}
      consequence={verdict}
      run={() => saved(mutate(UPDATE, { id, mode: 'ENFORCE' }))}
    />
  );
}

export function GroupActions({ group }: { group: LimitGroup }): ReactNode {
  const { id, name, operations } = group;
  return (
    <>
      <EditAction
        title={t(`Edit the group ${name}`, `编辑分组 ${name}`)}
        initial={valuesOf(group)}
        fields={(form) => <Fields form={form} />}
        inputOf={inputOf}
        save={(changes) => saved(mutate(UPDATE, { id, ...changes }))}
      />
      <DeleteAction
        title={t(`Delete the group ${name}`, `删除分组 ${name}`)}
        consequence={t(
          `It will no longer limit ${operations.join(', ')}.`,
          `${operations.join('、')} 将不再受此分组限制。`,
        )}
        run={async () => {
          const { name: gone } = await mutate(DELETE, { id });
          return outcome.done(t(`Deleted the group ${gone}.`, `已删除分组 ${gone}。`));
        }}
      />
    </>
  );
}
