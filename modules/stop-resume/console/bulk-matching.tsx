// A bulk of all the cards that the list's filters match.
import { Action, type Form, type Outcome, optionsOf, Refusal, t } from 'ballast/console';
import type { ReactNode } from 'react';
import { startBulk } from './bulk-form.tsx';
import { BulkPreview, skipLabel } from './bulk-preview.tsx';
import type { CardFilter, SwitchAction } from './generated/graphql.ts';
import { ACTIONS } from './labels.ts';

interface Values {
  action: SwitchAction;
  skipAlreadyInState: boolean;
  allCards: boolean;
  scene: string;
}

function isEmpty(filter: CardFilter): boolean {
  return Object.values(filter).every((value) => value == null || value === '');
}

function Fields({ form, filter }: { form: Form<Values>; filter: CardFilter }): ReactNode {
  const { action, skipAlreadyInState } = form.values;
  return (
    <>
      {form.choice('action', t('Action', '动作'), optionsOf(ACTIONS))}
      {form.check('skipAlreadyInState', skipLabel())}
      {isEmpty(filter) &&
        form.check(
          'allCards',
          t('No filter is set: I mean every card', '未设筛选条件：确认操作全部卡'),
        )}
      {form.text('scene', t('Why, for the record', '原因（记入历史）'))}
      <BulkPreview of={{ action, filter, allCards: true, skipAlreadyInState }} />
    </>
  );
}

export function SwitchMatching({ filter }: { filter: CardFilter }): ReactNode {
  async function start(values: Values, requestId: string): Promise<Outcome> {
    if (isEmpty(filter) && !values.allCards) {
      throw Refusal.at(
        'allCards',
        t(
          'Confirm that you mean every card, or set a filter first.',
          '请确认要操作全部卡，或先设置筛选条件。',
        ),
      );
    }
    return startBulk({ ...values, filter, requestId });
  }
  return (
    !filter.retired && (
      <Action<Values>
        needs="OPERATOR"
        isRisky
        label={t('Stop or resume all that match', '对筛选结果停复机')}
        title={t('Stop or resume all cards that match the filters', '对符合筛选条件的全部卡停复机')}
        confirm={t('Switch them', '开始执行')}
        initial={{ action: 'STOP', skipAlreadyInState: false, allCards: false, scene: '' }}
        fields={(form) => <Fields form={form} filter={filter} />}
        run={start}
      />
    )
  );
}
