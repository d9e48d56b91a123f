import {
  Action,
  ChoiceFilter,
  enabledOf,
  explain,
  Filters,
  filterBy,
  type Labels,
  Link,
  List,
  labelOf,
  Mention,
  mutate,
  type Outcome,
  oneOf,
  onOrOff,
  optionsOf,
  outcome,
  POLLED,
  QuickAction,
  query,
  seesAll,
  Tag,
  t,
  useLoad,
  useParams,
} from 'ballast/console';
import { Fragment, type ReactNode } from 'react';
import { AlertNotice } from './alert-notice.tsx';
import { AddChannel, EditChannel } from './channel-form.tsx';
import { healthOf } from './channel-health.tsx';
import { RetireChannel } from './channel-retire.tsx';
import { testChannel } from './channel-test.ts';
import type { Channel } from './channel-values.ts';
import { graphql } from './generated/gql.ts';
import type { ChannelFilter } from './generated/graphql.ts';
import { HEALTH, KINDS, UNHEALTHY } from './labels.ts';
import { mentionsNote } from './mention-fields.tsx';
import { EndOverlap, overlapNote } from './secret-overlap.tsx';
import { OUTBOX_VIEW } from './views.ts';

const SHOWN_TENANTS = 3;
const HEALTH_CHOICES: Labels<string> = {
  BROKEN: ['Broken', '已中断'],
  UNHEALTHY: ['Failing or throttled', '发送异常或被限流'],
  ...HEALTH,
};

const STATES: Labels<string> = {
  on: ['On', '已启用'],
  off: ['Off', '已停用'],
  all: ['Any, and retired ones', '全部（含已弃用）'],
};

const CHANNELS = graphql(`
  query Channels($filter: ChannelFilter, $after: String) {
    page: channels(filter: $filter, first: 50, after: $after) {
      nodes {
        id name kind enabled isDefault fromFile problem hasSecret configId dropsDuplicates sendsSummaries tenantIds
        email { from recipients }
        secretOverlapEndsAt mentions { userIds phoneNumbers everyone }
        retiredAt health { state since problem brokenSince lastSuccessAt lastFailureAt lastFailureProblem }
      }
      totalCount totalCountIsExact pageInfo { ...More }
    }
  }
`);
const SET = graphql(`
  mutation DefaultChannelSet($input: SettingSetInput!) { result: settingSet(input: $input) { __typename ...Refusal } }
`);

async function makeDefault(name: string): Promise<Outcome> {
  // Read anew, as the list may be older than the channel's latest send.
  const [channel] = (await query(CHANNELS, { filter: { name } })).page.nodes;
  await mutate(SET, { key: 'notifications.routing.default_channel', value: name });
  const text = t(`${name} is now the default channel.`, `${name} 已设为默认渠道。`);
  const trouble = explain(channel?.problem ?? channel?.health.problem);
  return trouble ? outcome.doubtful(`${text} ${trouble}`) : outcome.done(text);
}

function actionsOf(channel: Channel): ReactNode {
  const { id, name } = channel;
  return (
    <>
      {!channel.isDefault && (
        <Action
          needs="ADMIN"
          label={t('Make default', '设为默认')}
          title={t(`Make ${name} the default channel`, `将 ${name} 设为默认渠道`)}
          consequence={t(
            'New reports that name no channel go there, and so do alerts, unless they have a channel of their own. Earlier notifications keep their channel.',
            '此后未指定渠道的上报都发往此渠道；若未单独设置告警渠道，告警也是如此。已有通知的渠道不变。',
          )}
          run={() => makeDefault(name)}
        />
      )}
      <QuickAction needs="ADMIN" label={t('Send a test', '发送测试')} run={() => testChannel(id)} />
      <EndOverlap channel={channel} />
      <EditChannel channel={channel} />
      {!channel.isDefault && <RetireChannel id={id} name={name} />}
    </>
  );
}

function tenantsOf({ isDefault, tenantIds }: Channel): ReactNode {
  if (isDefault) return t('All', '全部');
  if (tenantIds.length === 0) return null;
  const rest = tenantIds.length - SHOWN_TENANTS;
  return (
    <span>
      {tenantIds.slice(0, SHOWN_TENANTS).map((id, index) => (
        <Fragment key={id}>
          {index > 0 && ', '}
          <Mention kind="tenant" id={id} />
        </Fragment>
      ))}
      {rest > 0 && ` +${rest}`}
    </span>
  );
}

function useFilter(): ChannelFilter {
  const { channel, kind, switched, health, tenant } = useParams();
  const state = oneOf(HEALTH, health);
  return {
    name: channel,
    kind: oneOf(KINDS, kind),
    enabled: enabledOf(switched),
    healthStates: health === 'UNHEALTHY' ? UNHEALTHY : state && [state],
    broken: health === 'BROKEN' || undefined,
    // A link from an old notification names its channel.
    includeRetired: switched === 'all' || Boolean(channel) || undefined,
    tenantId: tenant,
  };
}

export function Channels(): ReactNode {
  const filter = useFilter();
  const { after } = useParams();
  const load = useLoad(CHANNELS, { filter, after }, POLLED);
  const manages = seesAll('notifications');
  const showsAll =
    !after &&
    !load.data?.page.pageInfo.hasNextPage &&
    Object.values(filter).every((value) => value === undefined);
  const show = (channel: string): void => {
    if (!showsAll) filterBy({ channel, kind: '', switched: '', health: '', tenant: '' });
  };
  return (
    <>
      {manages && <AlertNotice />}
      <Filters end={manages && <AddChannel onAdded={show} />}>
        <ChoiceFilter name="channel" label={t('Channel', '渠道')} options={{ kind: 'channel' }} />
        <ChoiceFilter name="kind" label={t('Kind', '类型')} options={optionsOf(KINDS)} />
        <ChoiceFilter name="switched" label={t('State', '状态')} options={optionsOf(STATES)} />
        <ChoiceFilter
          name="health"
          label={t('Health', '健康状况')}
          options={optionsOf(HEALTH_CHOICES)}
        />
        <ChoiceFilter name="tenant" label={t('Tenant', '租户')} options={{ kind: 'tenant' }} />
      </Filters>
      <List
        name={t('Channels', '渠道')}
        load={load}
        empty={
          manages
            ? t(
                'No channel matches. Clear the filters, or add one.',
                '没有符合条件的渠道。请清除筛选，或添加渠道。',
              )
            : t(
                'No channel that lists your tenants matches.',
                '在列有你的租户的渠道中，没有符合条件的。',
              )
        }
        columns={[
          [
            t('Name', '名称'),
            ({ name, isDefault }) => (
              <span>
                <Link to={{ ...OUTBOX_VIEW, channel: name }}>{name}</Link>{' '}
                {isDefault && <Tag tone="busy">{t('Default', '默认')}</Tag>}
              </span>
            ),
          ],
          [
            t('Kind', '类型'),
            (row) => (
              <div>
                {labelOf(KINDS, row.kind)}
                {mentionsNote(row)}
                {overlapNote(row)}
              </div>
            ),
          ],
          [
            t('State', '状态'),
            (row) => (row.retiredAt ? <Tag>{t('Retired', '已弃用')}</Tag> : onOrOff(row.enabled)),
          ],
          [t('Health', '健康状况'), healthOf],
          [t('Tenants', '租户'), tenantsOf],
          ['', (row) => manages && !row.retiredAt && actionsOf(row)],
        ]}
      />
    </>
  );
}
