// The allowance, pool and cycle of one card, or of all that match the filters.
import {
  Action,
  ChoiceFilter,
  changedOf,
  EditAction,
  type Form,
  figure,
  Loaded,
  Mention,
  mutate,
  type Outcome,
  outcome,
  STILL,
  Text,
  TYPING_PAUSE_MS,
  t,
  useDebouncedValue,
  useLoad,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import {
  allowanceFields,
  cycleFields,
  type FormWith,
  NO_TERMS,
  type TermValues,
  termsOf,
  termValuesOf,
  UsageBar,
  WouldStop,
} from './allowance-fields.tsx';
import { isReseller } from './customers.tsx';
import { graphql } from './generated/gql.ts';
import type { CardBulkUpdateInput, CardFilter, CardTermsFragment } from './generated/graphql.ts';

graphql(`
  fragment CardTerms on Card {
    iccid allowanceBytes cycleStartDay cycleTimeZone cycle { bytes } carrier { id }
    pool { id name usedBytes allowanceBytes }
  }
`);
const PREVIEW = graphql(`
  query AllowancePreview(
    $filter: CardFilter, $iccids: [String!], $allowanceBytes: Float, $poolId: ID
    $cycleStartDay: Int, $cycleTimeZone: String
  ) {
    preview: cardBulkUpdatePreview(
      filter: $filter, iccids: $iccids, allowanceBytes: $allowanceBytes, poolId: $poolId
      cycleStartDay: $cycleStartDay, cycleTimeZone: $cycleTimeZone
    ) { cardCount skippedCount stopCount stoppedCards(first: 10) { ...StoppedCards } }
  }
`);
const UPDATE = graphql(`
  mutation CardTermsUpdate($input: CardUpdateInput!) {
    result: cardUpdate(input: $input) { __typename ...Refusal }
  }
`);
const BULK_UPDATE = graphql(`
  mutation CardBulkUpdate($input: CardBulkUpdateInput!) {
    result: cardBulkUpdate(input: $input) {
      __typename ...Refusal ... on CardsUpdated { cardCount remaining }
    }
  }
`);

const SHARES = [50, 80, 90, 100];

interface Values extends TermValues {
  poolId: string;
}

interface BulkValues extends Values {
  sets: string[];
}

const inputOf = (values: Values) => ({ ...termsOf(values), poolId: values.poolId || null });

function Preview({ input }: { input: CardBulkUpdateInput }): ReactNode {
  const [typed] = useDebouncedValue(JSON.stringify(input), TYPING_PAUSE_MS);
  return (
    <Loaded load={useLoad(PREVIEW, JSON.parse(typed) as CardBulkUpdateInput, STILL)}>
      {({ preview }) => {
        const [changed, skipped] = [figure(preview.cardCount), figure(preview.skippedCount)];
        return (
          <>
            {input.filter && (
              <Text size="sm">
                {t(`Cards to change: ${changed}.`, `将修改 ${changed} 张卡。`)}{' '}
                {preview.skippedCount > 0 &&
                  t(
                    `Left out, as they are retired or with another carrier than the pool: ${skipped}.`,
                    `已退网或与流量池运营商不同而跳过：${skipped} 张。`,
                  )}
              </Text>
            )}
            <WouldStop {...preview} />
          </>
        );
      }}
    </Loaded>
  );
}

function poolField(form: FormWith<'poolId'>, carrierId?: string | null): ReactNode {
  const choices = { kind: 'cardPool', scope: carrierId ?? undefined };
  return form.choice('poolId', t('Pool', '流量池'), choices, {
    none: t('None', '无'),
    description: t("A card in a pool has the pool's cycle.", '池内的卡使用流量池的周期。'),
  });
}

/** The parts of a `CardFilter` that `AllowanceFilters` put in the URL. */
export function useAllowanceFilter(): Pick<CardFilter, 'poolId' | 'minAllowancePercent'> {
  const { pool, allowance } = useParams();
  return { poolId: pool, minAllowancePercent: SHARES.find((share) => String(share) === allowance) };
}

export function AllowanceFilters(): ReactNode {
  const shares = SHARES.map((share) => ({
    value: String(share),
    label: t(`${share}% or more`, `${share}% 及以上`),
  }));
  return (
    <>
      {isReseller() && (
        <ChoiceFilter name="pool" label={t('Pool', '流量池')} options={{ kind: 'cardPool' }} />
      )}
      <ChoiceFilter name="allowance" label={t('Allowance used', '额度已用')} options={shares} />
    </>
  );
}

export function allowanceFacts(card: CardTermsFragment): [string, ReactNode][] {
  const { allowanceBytes, pool } = card;
  return [
    [
      t('Allowance', '流量额度'),
      allowanceBytes !== null && (
        <UsageBar usedBytes={card.cycle.bytes} allowanceBytes={allowanceBytes} />
      ),
    ],
    [
      t('Pool', '流量池'),
      pool && (
        <>
          <Mention kind="cardPool" id={pool.id}>
            {pool.name}
          </Mention>{' '}
          · <UsageBar {...pool} />
        </>
      ),
    ],
  ];
}

export function EditAllowance({ card }: { card: CardTermsFragment }): ReactNode {
  const { iccid } = card;
  const initial = { ...termValuesOf(card), poolId: card.pool?.id ?? '' };
  const fields = (form: Form<Values>): ReactNode => {
    const changes = changedOf(inputOf(initial), inputOf(form.values));
    return (
      <>
        {allowanceFields(form)}
        {poolField(form, card.carrier?.id)}
        {!form.values.poolId && cycleFields(form)}
        {Object.keys(changes).length > 0 && <Preview input={{ iccids: [iccid], ...changes }} />}
      </>
    );
  };
  return (
    <EditAction
      needs="OPERATOR"
      label={t('Allowance and pool', '额度与流量池')}
      title={t(`Allowance and pool of ${iccid}`, `${iccid} 的额度与流量池`)}
      initial={initial}
      fields={fields}
      inputOf={inputOf}
      save={async (changes) => {
        await mutate(UPDATE, { iccid, ...changes });
        return outcome.done(t('Saved.', '已保存。'));
      }}
    />
  );
}

function bulkInputOf(filter: CardFilter, values: BulkValues): CardBulkUpdateInput {
  const { allowanceBytes, poolId, ...cycle } = inputOf(values);
  return {
    filter,
    ...(values.sets.includes('allowance') && { allowanceBytes }),
    ...(values.sets.includes('pool') && { poolId }),
    ...(values.sets.includes('cycle') && cycle),
  };
}

async function updateMany(input: CardBulkUpdateInput): Promise<Outcome> {
  const { cardCount, remaining } = await mutate(BULK_UPDATE, input);
  if (cardCount === 0) return outcome.unchanged(t('Nothing was changed.', '没有任何修改。'));
  const [count, rest] = [figure(cardCount), figure(remaining)];
  const text = t(`Cards changed: ${count}.`, `已修改 ${count} 张卡。`);
  return remaining > 0
    ? outcome.doubtful(
        `${text} ${t(`Left for another go: ${rest}.`, `需再操作一次：${rest} 张。`)}`,
      )
    : outcome.done(text);
}

export function SetAllowances({ filter }: { filter: CardFilter }): ReactNode {
  const terms = [
    { value: 'allowance', label: t('Allowance', '流量额度') },
    { value: 'pool', label: t('Pool', '流量池') },
    { value: 'cycle', label: t('Cycle', '周期') },
  ];
  const fields = (form: Form<BulkValues>): ReactNode => {
    const { sets } = form.values;
    return (
      <>
        {form.checks('sets', t('What to set', '设置项'), terms, { required: true })}
        {sets.includes('allowance') && allowanceFields(form)}
        {sets.includes('pool') && poolField(form, filter.carrierId)}
        {sets.includes('cycle') && cycleFields(form)}
        {sets.length > 0 && <Preview input={bulkInputOf(filter, form.values)} />}
      </>
    );
  };
  return (
    <Action<BulkValues>
      needs="OPERATOR"
      isRisky
      label={t('Set allowances…', '批量设置额度…')}
      title={t('Terms of all cards that match the filters', '设置符合筛选条件的所有卡')}
      consequence={t(
        'An empty field removes the term. A card that is past its new allowance is stopped.',
        '留空表示移除该项。用量已达新额度的卡将被停机。',
      )}
      confirm={t('Save', '保存')}
      initial={{ ...termValuesOf(NO_TERMS), poolId: '', sets: ['allowance'] }}
      fields={fields}
      run={(values) => updateMany(bulkInputOf(filter, values))}
    />
  );
}
