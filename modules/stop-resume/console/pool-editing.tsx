import {
  Action,
  atItsField,
  change,
  EditAction,
  type Form,
  Loaded,
  mutate,
  outcome,
  REQUIRED,
  STILL,
  TYPING_PAUSE_MS,
  t,
  useDebouncedValue,
  useLoad,
} from 'ballast/console';
import type { ReactNode } from 'react';
import {
  allowanceFields,
  cycleFields,
  NO_TERMS,
  type Terms,
  type TermValues,
  termsOf,
  termValuesOf,
  WouldStop,
} from './allowance-fields.tsx';
import { graphql } from './generated/gql.ts';
import type { PoolFragment, PoolPreviewQueryVariables } from './generated/graphql.ts';

const CREATE = graphql(`
  mutation PoolCreate($input: CardPoolCreateInput!) {
    result: cardPoolCreate(input: $input) { __typename ...Refusal ... on CardPool { id } }
  }
`);
const UPDATE = graphql(`
  mutation PoolUpdate($input: CardPoolUpdateInput!) {
    result: cardPoolUpdate(input: $input) { __typename ...Refusal }
  }
`);
const DELETE = graphql(`
  mutation PoolDelete($input: IdInput!) {
    result: cardPoolDelete(input: $input) { __typename ...Refusal }
  }
`);
const PREVIEW = graphql(`
  query PoolPreview($id: ID!, $allowanceBytes: Float, $cycleStartDay: Int, $cycleTimeZone: String) {
    preview: cardPoolPreview(
      id: $id, allowanceBytes: $allowanceBytes, cycleStartDay: $cycleStartDay, cycleTimeZone: $cycleTimeZone
    ) { stopCount stoppedCards(first: 10) { ...StoppedCards } }
  }
`);

interface Values extends TermValues {
  name: string;
}

const inputOf = (values: Values) => ({ name: values.name, ...termsOf(values) });

function refuse(error: unknown): never {
  throw atItsField(error, { name: /this name/ });
}

function Preview(props: Terms & { id: string }): ReactNode {
  const [typed] = useDebouncedValue(JSON.stringify(props), TYPING_PAUSE_MS);
  const load = useLoad(PREVIEW, JSON.parse(typed) as PoolPreviewQueryVariables, STILL);
  return <Loaded load={load}>{({ preview }) => <WouldStop {...preview} />}</Loaded>;
}

export function AddPool({ carrierId = '' }: { carrierId?: string }): ReactNode {
  return (
    <Action<Values & { carrierId: string }>
      needs="OPERATOR"
      isPrimary
      label={t('Add a pool', '添加流量池')}
      title={t('Add a pool', '添加流量池')}
      confirm={t('Save', '保存')}
      initial={{ name: '', carrierId, ...termValuesOf(NO_TERMS) }}
      fields={(form) => (
        <>
          {form.text('name', t('Name', '名称'), REQUIRED)}
          {form.choice('carrierId', t('Carrier', '运营商'), { kind: 'carrier' }, REQUIRED)}
          {allowanceFields(form)}
          {cycleFields(form)}
        </>
      )}
      run={async (values) => {
        const input = { ...inputOf(values), carrierId: values.carrierId };
        change({ openPool: (await mutate(CREATE, input).catch(refuse)).id });
        return outcome.done(t(`Added the pool ${values.name}.`, `已添加流量池 ${values.name}。`));
      }}
    />
  );
}

export function EditPool({ pool }: { pool: PoolFragment }): ReactNode {
  const { id, name } = pool;
  const fields = (form: Form<Values>): ReactNode => (
    <>
      {form.text('name', t('Name', '名称'), REQUIRED)}
      {allowanceFields(form)}
      {cycleFields(form)}
      <Preview id={id} {...termsOf(form.values)} />
    </>
  );
  return (
    <EditAction
      needs="OPERATOR"
      title={t(`Edit the pool ${name}`, `编辑流量池 ${name}`)}
      initial={{ name, ...termValuesOf(pool) }}
      fields={fields}
      inputOf={inputOf}
      save={async (changes) => {
        await mutate(UPDATE, { id, ...changes }).catch(refuse);
        return outcome.done(t('Saved.', '已保存。'));
      }}
    />
  );
}

export function DeletePool({ pool: { id, name } }: { pool: PoolFragment }): ReactNode {
  return (
    <Action<object>
      needs="OPERATOR"
      isRisky
      label={t('Delete', '删除')}
      title={t(`Delete the pool ${name}`, `删除流量池 ${name}`)}
      consequence={t('Only a pool with no cards can be deleted.', '只能删除没有卡的流量池。')}
      run={async () => {
        await mutate(DELETE, { id });
        change({ openPool: undefined });
        return outcome.done(t(`Deleted the pool ${name}.`, `已删除流量池 ${name}。`));
      }}
    />
  );
}
