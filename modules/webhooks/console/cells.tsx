import { duration, explain, Mention, Tag, Text, t, tagOf, timeOf } from 'ballast/console';
import { Fragment, type ReactNode } from 'react';
import type { Endpoint } from './queries.ts';
import { isFarBehind, STATES } from './states.ts';

export function Small({ children }: { children: ReactNode }): ReactNode {
  return (
    <Text size="xs" c="dimmed">
      {children}
    </Text>
  );
}

export function stateOf({ state, missedUntil }: Endpoint): ReactNode {
  return (
    <span>
      {tagOf(STATES, state)}{' '}
      {missedUntil && <Tag tone="bad">{t('Has lost events', '有事件丢失')}</Tag>}
    </span>
  );
}

export function lagOf(endpoint: Endpoint): ReactNode {
  if (endpoint.lagSeconds === 0) return t('Up to date', '无滞后');
  const lag = duration(endpoint.lagSeconds);
  return isFarBehind(endpoint) ? <Tag tone="bad">{lag}</Tag> : lag;
}

/** An error that is over is dimmed. */
export function lastErrorOf({ lastError, lastFailedAt, failureCount }: Endpoint): ReactNode {
  return (
    lastError && (
      <div>
        {failureCount > 0 ? explain(lastError) : <Small>{explain(lastError)}</Small>}
        <Small>{timeOf(lastFailedAt)}</Small>
      </div>
    )
  );
}

export function tenantsOf({ tenantIds }: Endpoint, most = Number.POSITIVE_INFINITY): ReactNode {
  if (!tenantIds) return t('All', '全部');
  return (
    <span>
      {tenantIds.slice(0, most).map((id, index) => (
        <Fragment key={id}>
          {index > 0 && ', '}
          <Mention kind="tenant" id={id} />
        </Fragment>
      ))}
      {tenantIds.length > most && ` +${tenantIds.length - most}`}
    </span>
  );
}
