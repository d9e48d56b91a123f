import {
  Action,
  FieldRow,
  type Form,
  figure,
  mutate,
  type Outcome,
  outcome,
  t,
  useOptions,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from './generated/gql.ts';

const REMOVE = graphql(`
  mutation StockRemove($input: StockRemoveInput!) {
    result: stockRemove(input: $input) { __typename ...Refusal ... on StockRemoved { nights } }
  }
`);

type Values = { roomTypeId: string; from: string; to: string };

const UNSEEN = /^ | $| (?= )|(?! )[\p{White_Space}\p{Cc}\p{Default_Ignorable_Code_Point}]/gu;

/** The twin that is to go may look just like the one that must stay. */
function revealed(id: string): string {
  return id.replaceAll(UNSEEN, (character) =>
    character === ' '
      ? '␣'
      : `‹U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}›`,
  );
}

function RoomChoice({ form, hotelId }: { form: Form<Values>; hotelId: string }): ReactNode {
  const { data: rooms = [] } = useOptions('room-type', hotelId);
  const options = rooms.map(({ value }) => ({ value, label: revealed(value) }));
  const none = t('All room types', '全部房型');
  return form.choice('roomTypeId', t('Room type', '房型'), options, { none });
}

async function remove(hotelId: string, { roomTypeId, from, to }: Values): Promise<Outcome> {
  const { nights } = await mutate(REMOVE, {
    hotelId,
    roomTypeId: roomTypeId || null,
    from: from || null,
    to: to || null,
  });
  if (nights === 0) {
    return outcome.unchanged(t('These nights have no stock.', '这些日期没有库存。'));
  }
  const room = roomTypeId ? `${revealed(hotelId)} · ${revealed(roomTypeId)}` : revealed(hotelId);
  return outcome.done(
    t(
      `Nights removed from ${room}: ${figure(nights)}.`,
      `已删除 ${room} 的 ${figure(nights)} 个房晚。`,
    ),
  );
}

export function RemoveStock({ hotelId, room = '' }: { hotelId: string; room?: string }): ReactNode {
  const description = t('Leave it empty for no limit.', '留空表示不限。');
  return (
    <Action<Values>
      needs="OPERATOR"
      isRisky
      label={t('Remove stock', '删除库存')}
      confirm={t('Remove', '删除')}
      title={t(`Remove stock of ${revealed(hotelId)}`, `删除 ${revealed(hotelId)} 的库存`)}
      consequence={t(
        'These nights lose their totals and restrictions, and cannot be sold. If rooms were ever taken on one of them, nothing is removed.',
        '这些日期的总房量和限制将被删除，之后不可售。只要其中一晚曾被扣减或占用，就不会删除任何内容。',
      )}
      initial={{ roomTypeId: room, from: '', to: '' }}
      fields={(form) => (
        <>
          <RoomChoice form={form} hotelId={hotelId} />
          <FieldRow>
            {form.text('from', t('First night', '起始日期'), { type: 'date', description })}
            {form.text('to', t('Last night', '截止日期（含）'), {
              type: 'date',
              min: form.values.from,
              description,
            })}
          </FieldRow>
        </>
      )}
      run={(values) => remove(hotelId, values)}
    />
  );
}
