import type { ReactNode } from 'react';
import { graphql } from '../generated/gql.ts';
import type {
  TimelineEntryKind,
  TimelineQuery,
  TimelineThingFragment,
} from '../generated/graphql.ts';
import {
  Alert,
  actorLabel,
  ChoiceFilter,
  Code,
  Empty,
  explain,
  Filters,
  type Labels,
  Link,
  Loaded,
  Mention,
  PageOfRows,
  Problem,
  plainOptions,
  Stack,
  Text,
  TextFilter,
  t,
  tagOf,
  timeOf,
  useLoad,
  useParams,
  viewOf,
} from '../index.ts';
import { lookUp, moduleTitle } from '../modules/registry.ts';
import { TIMELINE_PAGE } from './link.tsx';

type Entry = TimelineQuery['page']['nodes'][number];

const TIMELINE = graphql(`
  query Timeline($id: String!, $tenant: ID, $after: String, $timeOrder: TimeOrder) {
    page: timeline(id: $id, tenantId: $tenant, first: 100, after: $after, timeOrder: $timeOrder) {
      nodes {
        at module kind summary detail action actor tenantId traceId
        subject { ...TimelineThing } links { ...TimelineThing }
      }
      gaps { kind summary } tenantIds totalCount totalCountIsExact pageInfo { ...More }
    }
  }
  fragment TimelineThing on TimelineThing { kind identifier name tenantId }
`);

const KINDS: Labels<TimelineEntryKind> = {
  UNREAD: ['Not read', '未能读取', 'bad'],
  CUT: ['Cut short', '不完整', 'warn'],
  REQUEST: ['Request', '请求', 'busy'],
  INTERVENTION: ['Intervention', '人工操作', 'warn'],
  MESSAGE: ['Notification', '通知'],
  CALL: ['Outside call', '对外调用'],
  DECISION: ['Result', '结果'],
  JOB: ['Job', '任务'],
};

/** That of Ballast's own alerts, which are about the other entries. */
const PLATFORM_TENANT = '_platform';
const UUID = /^[\da-f]{8}-[\da-f-]{23}([\da-f]{4})$/;
const RARELY = { everyMs: 30_000 };

/** It leads to its own view, or else to its own timeline. */
function Thing({ kind, identifier, name, tenantId }: TimelineThingFragment): ReactNode {
  const kinds = lookUp('kinds', kind);
  const label = kinds.find((one) => one.label)?.label ?? kind;
  const to = viewOf(kind, identifier, tenantId) ?? {
    page: TIMELINE_PAGE,
    id: identifier,
    tenant: tenantId ?? undefined,
  };
  // Ids that begin with the time differ at their ends.
  const shown = name ?? identifier.replace(UUID, '…$1');
  const hasNameElsewhere = !name && UUID.test(identifier) && kinds.some(({ options }) => options);
  return (
    <div title={identifier}>
      <Text span inherit c="dimmed">
        {label}{' '}
      </Text>
      {hasNameElsewhere ? (
        <Mention kind={kind} id={identifier} tenantId={tenantId} />
      ) : (
        <Link to={to}>{shown}</Link>
      )}
    </div>
  );
}

function whatHappened({ summary, detail, action, traceId }: Entry): ReactNode {
  const audited = action && lookUp('auditActions', action)[0]?.label;
  return (
    <Stack gap={0} miw={220}>
      {audited ? t(`Audited: ${audited}.`, `审计记录：${audited}。`) : explain(summary)}
      {detail && (
        <Text inherit c="dimmed" className="verbatim">
          {explain(detail)}
        </Text>
      )}
      {traceId && (
        <Text size="xs" c="dimmed">
          {t('Trace', '追踪 ID')} <Code>{traceId}</Code>
        </Text>
      )}
    </Stack>
  );
}

function Entries({ page }: TimelineQuery): ReactNode {
  const tenants = page.tenantIds.filter((id) => id !== PLATFORM_TENANT);
  return (
    <>
      {page.gaps.map(({ kind, summary }) =>
        kind === 'UNREAD' ? (
          <Problem key={summary}>{explain(summary)}</Problem>
        ) : (
          <Alert key={summary} color="yellow" p="sm">
            {explain(summary)}
          </Alert>
        ),
      )}
      {tenants.length > 1 && (
        <Alert color="yellow" p="sm">
          {t(
            `These entries are of ${tenants.length} tenants, and may be about different things. Choose a tenant to see only its own.`,
            `这些记录分属 ${tenants.length} 个租户，可能并非同一对象。选择一个租户即可只看其记录。`,
          )}
        </Alert>
      )}
      <PageOfRows
        name={t('Timeline', '时间线')}
        page={page}
        empty={t(
          'Nothing that you may see has this id. It must be given whole.',
          '在你有权查看的范围内没有此 ID 的记录。ID 需完整填写。',
        )}
        columns={[
          [t('When', '时间'), (row) => timeOf(row.at)],
          [
            t('Kind', '类型'),
            (row) => (
              <div>
                {tagOf(KINDS, row.kind)}
                <Text size="xs" c="dimmed">
                  {moduleTitle(row.module)}
                </Text>
              </div>
            ),
          ],
          [t('What happened', '经过'), whatHappened],
          [t('By', '操作者'), (row) => row.actor && actorLabel(row.actor)],
          [t('Tenant', '租户'), (row) => row.tenantId !== PLATFORM_TENANT && row.tenantId],
          [t('About', '对象'), (row) => row.subject && <Thing {...row.subject} />],
          [
            t('See also', '相关'),
            (row) => (
              <div>
                {row.links.map((link) => (
                  <Thing key={`${link.kind} ${link.identifier}`} {...link} />
                ))}
              </div>
            ),
          ],
        ]}
      />
    </>
  );
}

function Story({ id }: { id: string }): ReactNode {
  const { tenant, after, order } = useParams();
  const timeOrder = order === 'latest' ? 'LATEST_FIRST' : 'EARLIEST_FIRST';
  const load = useLoad(TIMELINE, { id, tenant, after, timeOrder }, RARELY);
  const tenants = load.data?.page.tenantIds.filter((one) => one !== PLATFORM_TENANT) ?? [];
  const orders = [
    { value: 'earliest', label: t('Earliest first', '从早到晚') },
    { value: 'latest', label: t('Latest first', '从晚到早') },
  ];
  return (
    <>
      <Filters>
        <ChoiceFilter name="tenant" label={t('Tenant', '租户')} options={plainOptions(tenants)} />
        <ChoiceFilter
          name="order"
          label={t('Order', '排序')}
          options={orders}
          value={order ?? 'earliest'}
        />
      </Filters>
      <Loaded load={load}>{(data) => <Entries {...data} />}</Loaded>
    </>
  );
}

export default function Timeline(): ReactNode {
  const { id } = useParams();
  return (
    <>
      <TextFilter name="id" label={t('Id or key', 'ID 或业务键')} width={330} />
      {id ? (
        <Story id={id} />
      ) : (
        <Empty>
          {t(
            "Give an opId, a hold's key, an ICCID, a request id, or the id of an order, a payment or a record.",
            '请填写 opId、占用的业务键、ICCID、请求 ID，或订单、支付、记录的 ID。',
          )}
        </Empty>
      )}
    </>
  );
}
