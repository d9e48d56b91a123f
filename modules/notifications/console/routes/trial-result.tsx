import {
  duration,
  explain,
  Heading,
  type Labels,
  Loaded,
  labelOf,
  Mention,
  Rows,
  Tag,
  Text,
  t,
  timeOf,
  useLoad,
} from 'ballast/console';
import { Fragment, type ReactNode } from 'react';
import { graphql } from '../generated/gql.ts';
import type {
  ChannelSource,
  RouteCondition,
  RoutePreviewQuery,
  RoutePreviewQueryVariables,
} from '../generated/graphql.ts';

const SHOWN_UNMATCHED = 20;

const PREVIEW = graphql(`
  query RoutePreview($tenantId: ID!, $origin: NotificationOrigin, $severity: Severity, $reason: FailureReason) {
    preview: notificationRoutePreview(tenantId: $tenantId, origin: $origin, severity: $severity, reason: $reason) {
      deliveries { channel source routes { id name } gatherSeconds silenceId heldUntil problem }
      escalation { channel afterSeconds routes { id name } }
      unmatchedRoutes { id: routeId name unmetConditions }
    }
  }
`);

type Preview = RoutePreviewQuery['preview'];
type Delivery = Preview['deliveries'][number];

const SOURCES: Labels<ChannelSource> = {
  NAMED: ['The report names it', '上报指定了该渠道'],
  ROUTE: ['A route', '路由'],
  ALERT_CHANNEL: ['It is the alert channel', '它是告警渠道'],
  DEFAULT: ['It is the default channel', '它是默认渠道'],
};

const CONDITIONS: Labels<RouteCondition> = {
  TENANT: ['Another tenant', '租户不符'],
  SEVERITY: ['Another severity', '级别不符'],
  REASON: ['Another reason', '原因不符'],
  ORIGIN: ['Another origin', '来源不符'],
  ENABLED: ['Switched off', '已停用'],
};

function routesOf({ routes }: Pick<Delivery, 'routes'>): ReactNode {
  const links = routes.map(({ id, name }, index) => (
    <Fragment key={id}>
      {index > 0 && ', '}
      <Mention kind="route" id={id}>
        {name}
      </Mention>
    </Fragment>
  ));
  return <span>{links}</span>;
}

function channelOf({ channel }: { channel: string }): ReactNode {
  return <Mention kind="channel" id={channel} />;
}

function whenOf({ problem, silenceId, heldUntil, gatherSeconds }: Delivery): ReactNode {
  if (silenceId) {
    return (
      <span>
        <Mention kind="silence" id={silenceId}>
          {t('Silenced', '静默')}
        </Mention>{' '}
        {t('until', '至')} {timeOf(heldUntil)}
      </span>
    );
  }
  if (problem) {
    return (
      <span>
        <Tag tone="warn">{t('Cannot send', '无法发送')}</Tag> {explain(problem)}
      </span>
    );
  }
  if (!gatherSeconds) return t('At once', '立即');
  const wait = duration(gatherSeconds);
  return t(`Gathered for up to ${wait}`, `最多合并等待 ${wait}`);
}

/** Those of this tenant come first, as they are the ones that somebody expects to match. */
function Unmatched({ routes }: { routes: Preview['unmatchedRoutes'] }): ReactNode {
  const name = t('Routes that do not match', '不匹配的路由');
  const distanceOf = ({ unmetConditions }: (typeof routes)[number]): number =>
    unmetConditions.length + (unmetConditions.includes('TENANT') ? 10 : 0);
  const rest = routes.length - SHOWN_UNMATCHED;
  return (
    <>
      <Heading>{name}</Heading>
      <Rows
        name={name}
        rows={routes.toSorted((a, b) => distanceOf(a) - distanceOf(b)).slice(0, SHOWN_UNMATCHED)}
        empty={null}
        columns={[
          [t('Route', '路由'), (row) => routesOf({ routes: [row] })],
          [
            t('Why not', '不匹配的原因'),
            (row) => row.unmetConditions.map((one) => labelOf(CONDITIONS, one)).join(' · '),
          ],
        ]}
      />
      {rest > 0 && (
        <Text size="xs" c="dimmed">
          {t(`And ${rest} more, which are no closer.`, `另有 ${rest} 条，均不比以上更接近。`)}
        </Text>
      )}
    </>
  );
}

function Body({ deliveries, escalation, unmatchedRoutes }: Preview): ReactNode {
  const goesTo = t('It would go to', '将发往');
  const escalates = t('If nobody acknowledges', '若无人确认');
  return (
    <>
      <Heading>{goesTo}</Heading>
      <Rows
        name={goesTo}
        rows={deliveries}
        empty={null}
        columns={[
          [t('Channel', '渠道'), channelOf],
          [
            t('Chosen by', '依据'),
            (row) => (row.source === 'ROUTE' ? routesOf(row) : labelOf(SOURCES, row.source)),
          ],
          [t('When', '时间'), whenOf],
        ]}
      />
      {escalation.length > 0 && (
        <>
          <Heading>{escalates}</Heading>
          <Rows
            name={escalates}
            rows={escalation}
            empty={null}
            columns={[
              [t('Channel', '渠道'), channelOf],
              [t('Chosen by', '依据'), routesOf],
              [t('After', '上报后'), (row) => duration(row.afterSeconds)],
            ]}
          />
        </>
      )}
      {unmatchedRoutes.length > 0 && <Unmatched routes={unmatchedRoutes} />}
    </>
  );
}

export function TrialResult(sample: RoutePreviewQueryVariables): ReactNode {
  return <Loaded load={useLoad(PREVIEW, sample)}>{({ preview }) => <Body {...preview} />}</Loaded>;
}
