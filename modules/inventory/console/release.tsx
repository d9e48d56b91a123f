import { Action, mutate, type Outcome, outcome, REQUIRED, t } from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from './generated/gql.ts';
import type { HoldRowFragment, HoldState } from './generated/graphql.ts';

const RELEASE = graphql(`
  mutation HoldRelease($input: HoldReleaseInput!) {
    result: holdRelease(input: $input) { __typename ...Refusal ... on HoldChange { duplicated hold { state } } }
  }
`);
const RELEASE_ALL = graphql(`
  mutation HoldReleaseAll($input: HoldReleaseAllInput!) {
    result: holdReleaseAll(input: $input) { __typename ...Refusal ... on HoldsChanged { duplicated holds { state } } }
  }
`);

function outcomeOf(key: string, duplicated: boolean, holds: { state: HoldState }[]): Outcome {
  if (holds.some(({ state }) => state === 'RELEASE_PENDING')) {
    return outcome.pending(
      t(
        `The release of “${key}” is pending: its rooms are not free yet. Ballast keeps trying.`,
        `“${key}”待释放：房间尚未释放，Ballast 会继续尝试。`,
      ),
    );
  }
  if (duplicated)
    return outcome.unchanged(t(`“${key}” was already released.`, `“${key}”此前已释放。`));
  return outcome.done(
    t(`“${key}” is released, and holds no rooms now.`, `“${key}”已释放，不再占用房间。`),
  );
}

function hasRooms({ state }: HoldRowFragment): boolean {
  return state === 'HELD' || state === 'RELEASE_PENDING';
}

function Release(props: {
  label: string;
  title: string;
  holds: HoldRowFragment[];
  run: (note: string) => Promise<Outcome>;
}): ReactNode {
  const stays = props.holds
    .map(
      ({ qty, roomTypeId, checkIn, checkOut }) =>
        `${qty} × ${roomTypeId}, ${checkIn} → ${checkOut}`,
    )
    .join('; ');
  return (
    <Action
      needs="OPERATOR"
      isRisky
      label={props.label}
      title={props.title}
      consequence={t(
        `Its rooms (${stays}) can then be sold to others. This cannot be undone.`,
        `其房间（${stays}）将可售给他人。此操作无法撤销。`,
      )}
      initial={{ note: '' }}
      fields={(form) =>
        form.text('note', t('Why', '原因'), {
          ...REQUIRED,
          description: t('It is kept in the audit trail.', '将记入审计日志。'),
        })
      }
      run={({ note }) => props.run(note)}
    />
  );
}

export function ReleaseHold({ hold }: { hold: HoldRowFragment }): ReactNode {
  const { hotelId, key, round } = hold;
  if (!hasRooms(hold)) return null;
  return (
    <Release
      label={t('Release', '释放')}
      title={t(`Release the hold “${key}” of ${hotelId}`, `释放 ${hotelId} 的占用“${key}”`)}
      holds={[hold]}
      run={async (note) => {
        const answer = await mutate(RELEASE, { hotelId, key, round, note });
        return outcomeOf(key, answer.duplicated, [answer.hold]);
      }}
    />
  );
}

export function ReleaseGroup({ group }: { group: HoldRowFragment[] }): ReactNode {
  const live = group.filter(hasRooms);
  if (live.length < 2) return null;
  const keys = live.map(({ key }) => key).join(', ');
  return (
    <Release
      label={t('Release them all', '全部释放')}
      title={t(`Release the holds “${keys}”`, `释放占用“${keys}”`)}
      holds={live}
      run={async (note) => {
        const holds = live.map(({ hotelId, key, round }) => ({ hotelId, key, round }));
        const answer = await mutate(RELEASE_ALL, { holds, note });
        return outcomeOf(keys, answer.duplicated, answer.holds);
      }}
    />
  );
}
