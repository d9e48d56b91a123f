import { Action, mutate, outcome, t } from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from './generated/gql.ts';
import type { HoldRowFragment } from './generated/graphql.ts';

const EXTEND = graphql(`
  mutation HoldExtend($input: HoldExtendInput!) {
    result: holdExtend(input: $input) { __typename ...Refusal ... on HoldChange { duplicated } }
  }
`);

export function ExtendHold({ hold }: { hold: HoldRowFragment }): ReactNode {
  const { hotelId, key, round, state, expiresAt } = hold;
  if (state !== 'HELD' || !expiresAt) return null;
  return (
    <Action
      needs="OPERATOR"
      label={t('Give more time', '延长')}
      title={t(`Give the hold “${key}” more time`, `延长占用“${key}”`)}
      initial={{ minutes: '30' }}
      fields={(form) =>
        form.text('minutes', t('Minutes from now', '从现在起的分钟数'), {
          type: 'number',
          required: true,
          min: 1,
          max: 525_600,
        })
      }
      run={async ({ minutes }) => {
        const ttlSeconds = Number(minutes) * 60;
        const { duplicated } = await mutate(EXTEND, { hotelId, key, round, ttlSeconds });
        return duplicated
          ? outcome.unchanged(
              t(`“${key}” has that much time already.`, `“${key}”的剩余时间已不少于此。`),
            )
          : outcome.done(t(`“${key}” has more time.`, `“${key}”已延长。`));
      }}
    />
  );
}
