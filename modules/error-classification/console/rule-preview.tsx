import {
  Alert,
  figure,
  Heading,
  type Labels,
  Loaded,
  labelOf,
  RequestError,
  Rows,
  STILL,
  Text,
  t,
  tagOf,
  useLoad,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from './generated/gql.ts';
import type { ClassificationRisk, RulePreviewQueryVariables } from './generated/graphql.ts';
import { CATEGORIES } from './shared.ts';

const SHOWN = 10;

const RISKS: Labels<ClassificationRisk> = {
  COUNTS_AS_FAILED: [
    'A switch that may have landed would count as failed, with no check.',
    '可能已生效的停复机将不经核实即视为失败。',
  ],
  SENT_AGAIN: [
    'A switch that may have landed would be sent again, with no check.',
    '可能已生效的停复机将不经核实再次发送。',
  ],
  COUNTS_AS_DONE: [
    'A refused switch would count as done, with no check.',
    '被拒绝的停复机将不经核实即视为完成。',
  ],
  HIDES_FAULT: [
    "A fault would no longer count as the carrier's, so safe calls would not be retried.",
    '该故障将不再算作运营商故障，可重复的调用不会再重试。',
  ],
};

export const PREVIEW = graphql(`
  query RulePreview(
    $rule: ClassificationRuleCreateInput, $replacesId: ID, $priorities: [ClassificationRulePriorityInput!]
  ) {
    page: classificationRulePreview(rule: $rule, replacesId: $replacesId, priorities: $priorities, first: 100) {
      nodes { from to risk message { message code operation httpStatus count } }
      totalCount
    }
  }
`);

export function RulePreview(variables: RulePreviewQueryVariables): ReactNode {
  const load = useLoad(PREVIEW, variables, STILL);
  return (
    <>
      <Heading>{t('What it would change', '效果预览')}</Heading>
      {load.error instanceof RequestError && load.error.code === 'VALIDATION_FAILED' ? (
        <Text size="sm" c="dimmed">
          {t(
            'There is no preview of a rule that is not valid. Save it to see what is wrong.',
            '规则无效，无法预览。点击保存可查看问题所在。',
          )}
        </Text>
      ) : (
        <Loaded load={load}>
          {({ page: { nodes, totalCount } }) => (
            <>
              {[...new Set(nodes.flatMap(({ risk }) => risk ?? []))].map((risk) => (
                <Alert key={risk} color="red" p="sm">
                  {labelOf(RISKS, risk)}
                </Alert>
              ))}
              <Rows
                name={t('Preview', '预览')}
                rows={nodes
                  .toSorted((one, other) => Number(!one.risk) - Number(!other.risk))
                  .slice(0, SHOWN)}
                empty={t(
                  'It would move none of the kept messages.',
                  '不会改变任何已保留消息的分类。',
                )}
                columns={[
                  [t('Message', '消息'), (row) => row.message.message || row.message.code],
                  [t('Operation', '操作'), (row) => row.message.operation],
                  ['HTTP', (row) => row.message.httpStatus],
                  [t('Seen', '次数'), (row) => figure(row.message.count)],
                  [t('Now', '当前'), (row) => tagOf(CATEGORIES, row.from)],
                  [t('Afterwards', '应用后'), (row) => tagOf(CATEGORIES, row.to)],
                ]}
              />
              {totalCount > SHOWN && (
                <Text size="sm">
                  {t(`${figure(totalCount)} in all`, `共 ${figure(totalCount)} 条`)}
                </Text>
              )}
            </>
          )}
        </Loaded>
      )}
    </>
  );
}
