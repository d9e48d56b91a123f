import {
  Code,
  Detail,
  Empty,
  Facts,
  figure,
  Group,
  Heading,
  Loaded,
  Mention,
  POLLED,
  Problem,
  t,
  timeOf,
  timeText,
  useLoad,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { lagOf, lastErrorOf, stateOf, tenantsOf } from './cells.tsx';
import { DeleteEndpoint, EditEndpoint } from './form.tsx';
import { graphql } from './generated/gql.ts';
import type { EndpointDetailQuery } from './generated/graphql.ts';
import {
  AcknowledgeLoss,
  PauseOrResume,
  Replay,
  SendTest,
  Skip,
  TryNow,
} from './interventions.tsx';
import { EndOverlap, RotateSecret } from './secret.tsx';

const ENDPOINT = graphql(`
  query EndpointDetail($id: ID!) {
    webhookEndpoint(id: $id) {
      ...EndpointRow createdAt failingSince pausedAt nextEvent { eventId type timestamp tenantId data }
    }
  }
`);

type Detailed = NonNullable<EndpointDetailQuery['webhookEndpoint']>;

function lossOf(endpoint: Detailed): ReactNode {
  if (!endpoint.missedUntil) return null;
  const until = timeText(new Date(endpoint.missedUntil));
  return (
    <Problem>
      <Group justify="space-between">
        {t(
          `Events up to ${until} were deleted before it had taken them.`,
          `截至 ${until} 的部分事件在它接收之前已被删除。`,
        )}
        <AcknowledgeLoss endpoint={endpoint} />
      </Group>
    </Problem>
  );
}

/** One that keeps up has another next event at each look. */
function nextEventOf(endpoint: Detailed): ReactNode {
  const { nextEvent: event, state } = endpoint;
  if (!event || state === 'ACTIVE') return null;
  return (
    <>
      <Heading>
        {state === 'FAILING'
          ? t('The event that it is stuck on', '受阻的事件')
          : t('Its next event', '下一个事件')}
      </Heading>
      <Facts
        facts={[
          ['ID', event.eventId],
          [t('Topic', '主题'), event.type],
          [t('Time', '时间'), timeOf(event.timestamp)],
          [t('Tenant', '租户'), event.tenantId && <Mention kind="tenant" id={event.tenantId} />],
        ]}
      />
      {state !== 'HELD' && (
        <Group>
          <Skip endpoint={endpoint} eventId={event.eventId} />
        </Group>
      )}
      {event.data != null && (
        <Code block className="verbatim">
          {JSON.stringify(event.data, null, 2)}
        </Code>
      )}
    </>
  );
}

function contentOf(endpoint: Detailed): ReactNode {
  return (
    <>
      {lossOf(endpoint)}
      <Facts
        facts={[
          [t('Name', '名称'), endpoint.name],
          [t('Receiver', '接收方'), endpoint.origin],
          [t('Topics', '主题'), endpoint.topics.join(', ')],
          [t('Tenants', '租户'), tenantsOf(endpoint)],
          [t('Most events in a request', '每个请求的最大事件数'), figure(endpoint.batchSize)],
          [t('State', '状态'), stateOf(endpoint)],
          [t('Paused since', '暂停时间'), timeOf(endpoint.pausedAt)],
          [t('Lag', '滞后'), lagOf(endpoint)],
          [t('Last delivery', '最近送达'), timeOf(endpoint.lastDeliveredAt)],
          [t('Last error', '最近错误'), lastErrorOf(endpoint)],
          [t('Failing since', '开始失败时间'), timeOf(endpoint.failingSince)],
          [t('Failures in a row', '连续失败次数'), endpoint.failureCount || null],
          [t('Next try', '下次尝试'), timeOf(endpoint.retryAt)],
          [t('The old secret signs until', '旧密钥保留至'), timeOf(endpoint.secretOverlapEndsAt)],
          [t('Created', '创建时间'), timeOf(endpoint.createdAt)],
        ]}
      />
      <Group gap={6}>
        <TryNow endpoint={endpoint} />
        <PauseOrResume endpoint={endpoint} />
        <SendTest endpoint={endpoint} />
        <Replay endpoint={endpoint} />
        <EditEndpoint endpoint={endpoint} />
        <RotateSecret endpoint={endpoint} />
        <EndOverlap endpoint={endpoint} />
        <DeleteEndpoint endpoint={endpoint} />
      </Group>
      {nextEventOf(endpoint)}
    </>
  );
}

export function EndpointDetail({ id }: { id: string }): ReactNode {
  return (
    <Detail title={t('Endpoint', '端点详情')} params={['endpoint']}>
      <Loaded load={useLoad(ENDPOINT, { id }, POLLED)}>
        {({ webhookEndpoint }) =>
          webhookEndpoint ? (
            contentOf(webhookEndpoint)
          ) : (
            <Empty>{t('There is no endpoint with this id.', '没有此 ID 的端点。')}</Empty>
          )
        }
      </Loaded>
    </Detail>
  );
}
