// What is asked of a card's carrier.

import { Action, mutate, QuickAction, t } from 'ballast/console';
import type { ReactNode } from 'react';
import { isReseller } from './customers.tsx';
import { graphql } from './generated/gql.ts';
import type { CardChecksFragment, CardReasonsFragment } from './generated/graphql.ts';
import { refreshOutcome, switchOutcome } from './outcomes.ts';
import { resumeConsequence } from './reasons.tsx';

const STOP = graphql(`
  mutation CardStop($input: CardSwitchInput!) {
    result: cardStop(input: $input) { __typename ...Refusal ...SwitchStanding }
  }
`);
const RESUME = graphql(`
  mutation CardResume($input: CardSwitchInput!) {
    result: cardResume(input: $input) { __typename ...Refusal ...SwitchStanding }
  }
`);
const REFRESH = graphql(`
  mutation CardRefresh($input: CardRefreshInput!) {
    result: cardRefresh(input: $input) { __typename ...Refusal ...CardChecks }
  }
`);

export function CardActions({
  card,
}: {
  card: CardChecksFragment & CardReasonsFragment & { iccid: string };
}): ReactNode {
  const { iccid } = card;
  const switching =
    (document: typeof STOP | typeof RESUME) =>
    async (values: { scene: string }, requestId: string) => {
      const scene = values.scene.trim() || undefined;
      return switchOutcome(await mutate(document, { iccid, requestId, scene, source: 'MANUAL' }));
    };
  const why = t('Why, for the record', '原因（记入历史）');
  return (
    <>
      <Action
        needs="OPERATOR"
        isRisky
        label={t('Stop', '停机')}
        title={t(`Stop the card ${iccid}`, `将 ${iccid} 停机`)}
        consequence={t('Its device loses its connection.', '其设备将断网。')}
        initial={{ scene: '' }}
        fields={(form) => form.text('scene', why)}
        run={switching(STOP)}
      />
      <Action
        needs="OPERATOR"
        label={t('Resume', '复机')}
        title={t(`Resume the card ${iccid}`, `将 ${iccid} 复机`)}
        consequence={resumeConsequence(card)}
        initial={{ scene: '' }}
        fields={(form) => form.text('scene', why)}
        run={switching(RESUME)}
      />
      {isReseller() && (
        <QuickAction
          needs="OPERATOR"
          label={t('Refresh from the carrier', '从运营商刷新')}
          run={async () => refreshOutcome(card, await mutate(REFRESH, { iccid }))}
        />
      )}
    </>
  );
}
