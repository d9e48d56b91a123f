import {
  Empty,
  Facts,
  Filters,
  Group,
  Link,
  Loaded,
  Paper,
  TextFilter,
  t,
  tagOf,
  useLoad,
  useParams,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from './generated/gql.ts';
import type { ClassifyQueryVariables } from './generated/graphql.ts';
import { RuleEditor } from './rule-form.tsx';
import { ruleName, ruleView } from './rule-name.ts';
import { ScopeFilters } from './scope-filters.tsx';
import { CATEGORIES } from './shared.ts';

const USUAL_OPERATION = 'STOP_CARD';

const CLASSIFY = graphql(`
  query Classify($message: String!, $operation: String!, $code: String, $httpStatus: Int, $carrierId: ID) {
    errorClassify(message: $message, operation: $operation, code: $code, httpStatus: $httpStatus, carrierId: $carrierId) {
      category rule { ...Rule }
    }
  }
`);

function ClassificationResult(variables: ClassifyQueryVariables): ReactNode {
  const { message, code, operation, carrierId } = variables;
  const draft = {
    keyword: message || (code ?? ''),
    matchKind: message ? ('CONTAINS' as const) : ('CODE' as const),
    operations: [operation],
    carrierId,
  };
  return (
    <Loaded load={useLoad(CLASSIFY, variables)}>
      {({ errorClassify: { category, rule } }) => (
        <Paper withBorder p="md" role="status">
          <Facts
            facts={[
              [t('Category', '分类'), tagOf(CATEGORIES, category)],
              [
                t('Rule', '命中规则'),
                rule ? (
                  <Link to={ruleView(rule.id)}>{ruleName(rule)}</Link>
                ) : (
                  t('None matches.', '没有匹配的规则。')
                ),
              ],
              [t('Priority', '优先级'), rule?.priority],
            ]}
          />
          {!rule && (
            <Group mt="sm">
              <RuleEditor label={t('Make a rule', '生成规则')} rule={{ ...draft, category }} />
            </Group>
          )}
        </Paper>
      )}
    </Loaded>
  );
}

export function Trial(): ReactNode {
  const { message = '', code, operation = USUAL_OPERATION, carrier, status } = useParams();
  const httpStatus = /^[1-5]\d\d$/.test(status ?? '') ? Number(status) : undefined;
  const isBadStatus = Boolean(status) && !httpStatus;
  return (
    <>
      <Filters>
        <TextFilter name="message" label={t('Message', '消息')} width={340} />
        <TextFilter name="code" label={t('Code', '错误码')} width={100} />
        <TextFilter
          name="status"
          label={t('HTTP status', 'HTTP 状态码')}
          width={110}
          error={isBadStatus ? t('From 100 to 599', '100 至 599') : undefined}
        />
        <ScopeFilters operation={USUAL_OPERATION} />
      </Filters>
      {(message || code || httpStatus) && !isBadStatus ? (
        <ClassificationResult
          message={message}
          code={code}
          httpStatus={httpStatus}
          operation={operation}
          carrierId={carrier}
        />
      ) : (
        <Empty>
          {t(
            "Paste a carrier's message to see which rule takes it.",
            '粘贴运营商的消息，查看会命中哪条规则。',
          )}
        </Empty>
      )}
    </>
  );
}
