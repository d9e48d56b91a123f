import {
  ChoiceFilter,
  Filters,
  figure,
  type Labels,
  List,
  Mention,
  minutesAgo,
  oneOf,
  optionsOf,
  query,
  TextFilter,
  t,
  tagOf,
  timeOf,
  useParams,
  useRead,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from './generated/gql.ts';
import { RuleEditor } from './rule-form.tsx';
import { ScopeFilters } from './scope-filters.tsx';
import { CATEGORIES } from './shared.ts';

const EVERY_MS = 5000;

const SPANS: Labels<'60' | '1440' | '10080'> = {
  60: ['Hour', '1 小时'],
  1440: ['Day', '1 天'],
  10080: ['Week', '7 天'],
};

const UNMATCHED = graphql(`
  query Unmatched($filter: UnmatchedMessageFilter, $after: String) {
    page: unmatchedMessages(filter: $filter, first: 50, after: $after) {
      nodes {
        id message code httpStatus operation carrierId count lastSeenAt
        classification { category }
        suggestedRule { keyword matchKind }
      }
      totalCount totalCountIsExact pageInfo { ...More }
    }
  }
`);

export function Unmatched(): ReactNode {
  const { carrier: carrierId, operation, find: search, span, after } = useParams();
  const minutes = Number(oneOf(SPANS, span) ?? 0);
  const filter = { carrierId, operation, search, hasRule: false };
  const load = useRead(
    [filter, minutes, after],
    () =>
      query(UNMATCHED, {
        filter: { ...filter, seenSince: minutes ? minutesAgo(minutes) : null },
        after,
      }),
    { everyMs: EVERY_MS },
  );
  return (
    <>
      <Filters>
        <TextFilter name="find" label={t('Message or code', '消息或错误码')} />
        <ScopeFilters />
        <ChoiceFilter
          name="span"
          label={t('Seen in the last', '最近出现于')}
          options={optionsOf(SPANS)}
        />
      </Filters>
      <List
        name={t('Unmatched messages', '未匹配的消息')}
        load={load}
        empty={
          (carrierId ?? operation ?? search ?? span)
            ? t(
                'No message without a rule matches these filters.',
                '没有符合筛选条件的未匹配消息。',
              )
            : t(
                'Every message so far has a rule. Come back when carriers have refused more calls.',
                '目前所有消息都有对应规则。运营商返回新的错误后再来查看。',
              )
        }
        columns={[
          [t('Message', '消息'), (row) => row.message],
          [t('Code', '错误码'), (row) => row.code],
          ['HTTP', (row) => row.httpStatus],
          [t('Counts as', '当前分类'), (row) => tagOf(CATEGORIES, row.classification.category)],
          [t('Carrier', '运营商'), (row) => <Mention kind="carrier" id={row.carrierId} />],
          [t('Operation', '操作'), (row) => row.operation],
          [t('Seen', '次数'), (row) => figure(row.count)],
          [t('Last seen', '最近出现'), (row) => timeOf(row.lastSeenAt)],
          [
            '',
            (row) => (
              <RuleEditor
                label={t('Make a rule', '生成规则')}
                rule={{
                  ...row.suggestedRule,
                  ...row.classification,
                  operations: [row.operation],
                  carrierId: row.carrierId,
                }}
              />
            ),
          ],
        ]}
      />
    </>
  );
}
