import {
  Detail,
  Empty,
  Facts,
  figure,
  Group,
  Link,
  Loaded,
  Mention,
  onOrOff,
  POLLED,
  Text,
  t,
  tagOf,
  useLoad,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { limitOf } from '../figures/pace.tsx';
import { graphql } from '../generated/gql.ts';
import { MODES } from '../labels.ts';
import { GroupQuotas } from '../quotas/usage.tsx';
import { chartView } from '../views.ts';
import { GroupActions } from './actions.tsx';
import type { LimitGroup } from './form.tsx';

const GROUP = graphql(`query GroupDetail($id: ID!) { limitGroup(id: $id) { ...GroupRow } }`);

export function carrierOf({ carrier }: LimitGroup): ReactNode {
  if (!carrier) return t('All carriers', '全部运营商');
  return (
    <Mention kind="carrier" id={carrier.id}>
      {carrier.name}
    </Mention>
  );
}

export function modeOf({ mode, modeInForce }: LimitGroup): ReactNode {
  return (
    <>
      {tagOf(MODES, modeInForce)}{' '}
      {!mode && (
        <Text span size="xs" c="dimmed" style={{ whiteSpace: 'nowrap' }}>
          {t('by the setting', '跟随设置')}
        </Text>
      )}
    </>
  );
}

function Body({ group }: { group: LimitGroup }): ReactNode {
  return (
    <>
      <Facts
        facts={[
          [t('Code', '编码'), group.code],
          [t('Carrier', '运营商'), carrierOf(group)],
          [t('State', '状态'), onOrOff(group.enabled)],
          [t('Mode', '模式'), modeOf(group)],
          [t('Most calls a second', '每秒最大调用数'), limitOf(group)],
          [t('Reserved for high priority', '高优先级预留'), figure(group.reservedQps)],
          [t('Operations', '适用操作'), group.operations.join(', ')],
          [t('With high priority', '高优先级操作'), group.highPriorityOperations.join(', ')],
          [t('Strict', '严格'), group.strict ? t('Yes', '是') : t('No', '否')],
        ]}
      />
      <Group gap="sm" fz="sm">
        <GroupActions group={group} />
        {group.enabled && <Link to={chartView(group.id)}>{t('Its live chart', '实时图表')}</Link>}
      </Group>
      <GroupQuotas quotas={group.quotas} />
    </>
  );
}

export function GroupDetail({ id }: { id: string }): ReactNode {
  const load = useLoad(GROUP, { id }, POLLED);
  return (
    <Detail title={load.data?.limitGroup?.name ?? t('Limit group', '限流分组')} params={['open']}>
      <Loaded load={load}>
        {({ limitGroup }) =>
          limitGroup ? (
            <Body group={limitGroup} />
          ) : (
            <Empty>
              {t('This group does not exist, or was deleted.', '此分组不存在或已删除。')}
            </Empty>
          )
        }
      </Loaded>
    </Detail>
  );
}
