import { Action, FieldRow, figure, mutate, type Outcome, outcome, t } from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from './generated/gql.ts';

const REMOVE = graphql(`
  mutation StockRemove($input: StockRemoveInput!) {
    result: stockRemove(input: $input) { __typename ...Refusal ... on StockRemoved { nights } }
  }
`);

type Values = { roomTypeId: string; from: string; to: string };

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
  const room = roomTypeId ? `${hotelId} · ${roomTypeId}` : hotelId;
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
      title={t(`Remove stock of ${hotelId}`, `删除 ${hotelId} 的库存`)}
      consequence={t(
        'These nights lose their totals and restrictions, and cannot be sold. If rooms were ever taken on one of them, nothing is removed.',
        '这些日期的总房量和限制将被删除，之后不可售。只要其中一晚曾被扣减或占用，就不会删除任何内容。',
      )}
      initial={{ roomTypeId: room, from: '', to: '' }}
      fields={(form) => (
        <>
          {form.choice(
            'roomTypeId',
            t('Room type', '房型'),
            { kind: 'room-type', scope: hotelId },
            {
              none: t('All room types', '全部房型'),
            },
          )}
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
