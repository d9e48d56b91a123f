import {
  Action,
  ask,
  mutate,
  type Outcome,
  outcome,
  QuickAction,
  query,
  RequestError,
  readAll,
  reloadViews,
  t,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from './generated/gql.ts';
import type { RuleFragment } from './generated/graphql.ts';
import { type Ranked, raise } from './order.ts';
import { RULE_UPDATE, RuleEditor } from './rule-form.tsx';
import { PREVIEW, RulePreview } from './rule-preview.tsx';

const ORDER = graphql(`
  query RuleOrder($after: String) {
    page: classificationRules(first: 100, after: $after) {
      nodes { id keyword priority } pageInfo { ...More }
    }
  }
`);
const DELETE = graphql(`
  mutation RuleDelete($input: IdInput!) {
    result: classificationRuleDelete(input: $input) { __typename ...Refusal ...Rule }
  }
`);

type Direction = 'up' | 'down';

interface Move {
  id: string;
  direction: Direction;
  changes: Ranked[];
  done: Outcome;
}

// The last move, while it may or may not have been made. Its repeat sets the same priorities: one
// that was worked out from the order of that time would move the rule a second place.
let unanswered: Move | undefined;

/** Among all rules, not just those on the screen, if this one still stands where it is shown. */
async function plan({ id, priority }: Ranked, direction: Direction): Promise<Move | Outcome> {
  const rules = await readAll((after) => query(ORDER, { after }));
  const own = rules.findIndex((rule) => rule.id === id);
  if (own < 0) return outcome.failed(t('That rule was deleted.', '该规则已删除。'));
  if (rules[own]?.priority !== priority) {
    reloadViews();
    return outcome.unchanged(
      t(
        'That rule has moved meanwhile: look at the order again.',
        '该规则的位置已变化，请重新查看顺序。',
      ),
    );
  }
  const index = direction === 'down' ? own + 1 : own;
  const [passed, raised] = [rules[index - 1]?.keyword, rules[index]?.keyword];
  if (!passed) return outcome.unchanged(t('It runs first already.', '该规则已排在最前。'));
  if (!raised) return outcome.unchanged(t('It runs last already.', '该规则已排在最后。'));
  const done = outcome.done(
    t(`“${raised}” now runs before “${passed}”.`, `“${raised}”现在先于“${passed}”匹配。`),
  );
  return { id, direction, changes: raise(rules, index), done };
}

async function move(rule: Ranked, direction: Direction): Promise<Outcome | undefined> {
  const repeated = unanswered?.id === rule.id && unanswered.direction === direction && unanswered;
  unanswered = undefined;
  if (repeated) return carryOut(repeated);
  const planned = await plan(rule, direction);
  if (!('changes' in planned)) return planned;
  const priorities = planned.changes;
  if ((await query(PREVIEW, { priorities })).page.totalCount === 0) return carryOut(planned);
  ask({
    title: t('Change the order of the rules', '调整规则顺序'),
    confirm: t('Move', '移动'),
    fields: () => <RulePreview priorities={priorities} />,
    run: () => carryOut(planned),
  });
  return undefined;
}

async function carryOut(planned: Move): Promise<Outcome> {
  unanswered = undefined;
  try {
    for (const change of planned.changes) await mutate(RULE_UPDATE, change);
  } catch (error) {
    if (error instanceof RequestError) unanswered = planned;
    throw error;
  }
  return planned.done;
}

/** Once the person leaves the rules, the next move is a new one. */
export function forgetMove(): void {
  unanswered = undefined;
}

export function RuleActions({ rule }: { rule: RuleFragment }): ReactNode {
  const { id, keyword } = rule;
  return (
    <>
      <QuickAction
        needs="ADMIN"
        label="↑"
        name={t('Run earlier', '上移')}
        run={() => move(rule, 'up')}
      />
      <QuickAction
        needs="ADMIN"
        label="↓"
        name={t('Run later', '下移')}
        run={() => move(rule, 'down')}
      />
      <RuleEditor label={t('Edit', '编辑')} rule={rule} />
      <Action<object>
        needs="ADMIN"
        isRisky
        label={t('Delete', '删除')}
        fields={() => <RulePreview replacesId={id} />}
        title={t(`Delete the rule “${keyword}”`, `删除规则“${keyword}”`)}
        consequence={t(
          'Its messages go to a later rule, or get their category from the HTTP status, or count as business errors.',
          '其消息将由后续规则匹配，否则按 HTTP 状态码归类，或视为业务错误。',
        )}
        run={async () => {
          const { keyword: gone } = await mutate(DELETE, { id });
          return outcome.done(t(`Deleted the rule “${gone}”.`, `已删除规则“${gone}”。`));
        }}
      />
    </>
  );
}
