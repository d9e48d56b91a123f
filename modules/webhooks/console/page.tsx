import {
  ChoiceFilter,
  Filters,
  type Labels,
  Link,
  Loaded,
  oneOf,
  optionsOf,
  POLLED,
  Rows,
  Stack,
  t,
  useParams,
  useRead,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { lagOf, lastErrorOf, Small, stateOf, tenantsOf } from './cells.tsx';
import { EndpointDetail } from './detail.tsx';
import { AddEndpoint, EditEndpoint } from './form.tsx';
import { PauseOrResume, SendTest, TryNow } from './interventions.tsx';
import { type Endpoint, readEndpoints } from './queries.ts';
import { endpointView, STATES, troubleOf } from './states.ts';

const SHOWN_AT_MOST = 3;
const CHOICES: Labels<string> = { TROUBLE: ['In trouble', '有异常'], ...STATES };

function matches(endpoint: Endpoint, state: string | undefined): boolean {
  if (state === 'TROUBLE') return troubleOf(endpoint) !== undefined;
  return !state || endpoint.state === state;
}

function topicsOf({ topics }: Endpoint): string {
  const rest = topics.length - SHOWN_AT_MOST;
  return topics.slice(0, SHOWN_AT_MOST).join(', ') + (rest > 0 ? ` +${rest}` : '');
}

function actionsOf(endpoint: Endpoint): ReactNode {
  return (
    <>
      <TryNow endpoint={endpoint} />
      <PauseOrResume endpoint={endpoint} />
      <SendTest endpoint={endpoint} />
      <EditEndpoint endpoint={endpoint} />
    </>
  );
}

function Endpoints(): ReactNode {
  const state = oneOf(CHOICES, useParams().state);
  return (
    <>
      <Filters end={<AddEndpoint />}>
        <ChoiceFilter name="state" label={t('State', '状态')} options={optionsOf(CHOICES)} />
      </Filters>
      <Loaded load={useRead('endpoints', readEndpoints, POLLED)}>
        {(endpoints) => (
          <Rows
            name={t('Endpoints', '端点')}
            rows={endpoints.filter((endpoint) => matches(endpoint, state))}
            empty={
              endpoints.length > 0
                ? t('No endpoint is in this state.', '没有处于此状态的端点。')
                : t(
                    'No service gets events yet. An admin can add an endpoint.',
                    '还没有服务在接收事件。管理员可以添加端点。',
                  )
            }
            columns={[
              [
                t('Name', '名称'),
                ({ id, name, origin }) => (
                  <div>
                    <Link to={{ ...endpointView(id), state }}>{name}</Link>
                    <Small>{origin}</Small>
                  </div>
                ),
              ],
              [t('Topics', '主题'), topicsOf],
              [t('Tenants', '租户'), (row) => tenantsOf(row, SHOWN_AT_MOST)],
              [t('State', '状态'), stateOf],
              [t('Lag', '滞后'), lagOf],
              [t('Last error', '最近错误'), lastErrorOf],
              ['', actionsOf],
            ]}
          />
        )}
      </Loaded>
    </>
  );
}

export default function Webhooks(): ReactNode {
  const { endpoint } = useParams();
  return (
    <Stack gap="sm">
      <Endpoints />
      {endpoint && <EndpointDetail id={endpoint} />}
    </Stack>
  );
}
