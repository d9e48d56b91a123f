import {
  Code,
  Detail,
  Empty,
  Facts,
  Group,
  Link,
  List,
  Loaded,
  POLLED,
  t,
  timelineFact,
  timeOf,
  useLoad,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { Entries } from './entries.tsx';
import { ExtendHold } from './extend.tsx';
import type { HoldRowFragment } from './generated/graphql.ts';
import { HOLDS, keyOfHold, partsOfHold, partsOfStay } from './holds.tsx';
import { ReleaseGroup, ReleaseHold } from './release.tsx';

function HoldGroup({ groupId }: { groupId: string }): ReactNode {
  const load = useLoad(HOLDS, { filter: { groupId } }, POLLED);
  return (
    <>
      <Group fz="sm" fw={600}>
        {t('Placed together', '一并占用')}
        <ReleaseGroup group={load.data?.page.nodes ?? []} />
      </Group>
      <List
        name={t('Placed together', '一并占用')}
        load={load}
        cursor="afterOfGroup"
        empty={t('They have all been placed again since.', '它们此后均已重新占用。')}
        columns={[keyOfHold(), ...partsOfStay()]}
      />
    </>
  );
}

function Hold({ hold }: { hold: HoldRowFragment }): ReactNode {
  const { holdId, hotelId: hotel } = hold;
  return (
    <>
      <Facts
        facts={[
          ...partsOfHold().map(([name, valueOf]): [string, ReactNode] => [name, valueOf(hold)]),
          [t('Round began', '本轮开始时间'), timeOf(hold.createdAt)],
          [t('Hold id', '占用 ID'), <Code>{holdId}</Code>],
          timelineFact(holdId),
        ]}
      />
      <Group fz="sm">
        <ReleaseHold hold={hold} />
        <ExtendHold hold={hold} />
        <Link to={{ page: 'inventory', tab: 'ledger', hotel, hold: holdId }}>
          {t('Show in the ledger', '在流水中查看')}
        </Link>
      </Group>
      {hold.groupId && <HoldGroup groupId={hold.groupId} />}
      <Entries cursor="afterOfHold" filter={{ holdId }} of="hold" />
    </>
  );
}

/** It opens over any tab. */
export function HoldDetail({ id }: { id: string }): ReactNode {
  const load = useLoad(HOLDS, { filter: { id } }, POLLED);
  const key = load.data?.page.nodes[0]?.key ?? '';
  const none = t('No hold that you may see has this id.', '在你有权查看的范围内没有此 ID 的占用。');
  return (
    <Detail title={t(`Hold ${key}`, `占用 ${key}`)} params={['openHold', 'afterOfHold']}>
      <Loaded load={load}>
        {({ page }) => (page.nodes[0] ? <Hold hold={page.nodes[0]} /> : <Empty>{none}</Empty>)}
      </Loaded>
    </Detail>
  );
}
