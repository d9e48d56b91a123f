import {
  Action,
  atItsField,
  caller,
  FieldRow,
  type Form,
  figure,
  mutate,
  type Option,
  type Outcome,
  outcome,
  plainOptions,
  t,
  useOptions,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from './generated/gql.ts';

const MAX_TOTAL = 1_000_000;
const LAST_DAY = '8999-12-31';

const SET = graphql(`
  mutation StockSet($input: StockSetInput!) {
    result: stockSet(input: $input) { __typename ...Refusal ... on StockUpdated { nights } }
  }
`);

export interface Range {
  hotelId: string;
  roomTypeId: string;
  from: string;
  to: string;
}

type Values = Range & { total: string; allowSimilarIds: boolean };

function isAmong(options: Option[] | undefined, id: string): boolean {
  return options?.some(({ value }) => value === id) ?? false;
}

/** Ids keep their exact text, so a stray space would make a twin that looks the same. */
function spacesAround(id: string): string | undefined {
  return id === id.trim() ? undefined : t('Remove the spaces around it.', '请去掉前后的空格。');
}

function Fields({ form }: { form: Form<Values> }): ReactNode {
  const { hotelId, roomTypeId, from } = form.values;
  const { data: hotels } = useOptions('hotel');
  const isKnownHotel = isAmong(hotels, hotelId);
  const { data: rooms } = useOptions('room-type', isKnownHotel ? hotelId : undefined);
  const isKnownRoom = isAmong(rooms, roomTypeId);
  const isAdding = hotelId !== '' && roomTypeId !== '' && !isKnownRoom;
  const own = caller()?.tenantIds;
  const hint = (id: string, isNew: boolean): string =>
    id && isNew
      ? t('This one is new: saving adds it.', '这是新的 ID，保存后将新增。')
      : t('Choose one, or type a new one.', '选择已有的，或输入新的 ID。');
  function hotelProblem(): string | undefined {
    if (own && !own.includes(hotelId))
      return t('You may not use this hotel.', '你无权操作此酒店。');
    return isKnownHotel ? undefined : spacesAround(hotelId);
  }
  const night = { type: 'date', required: true, max: LAST_DAY } as const;
  return (
    <>
      <FieldRow>
        {form.text('hotelId', t('Hotel', '酒店'), {
          required: true,
          suggests: own ? plainOptions(own) : (hotels ?? []),
          description: hint(hotelId, hotels !== undefined && !isKnownHotel),
          check: hotelProblem,
        })}
        {form.text('roomTypeId', t('Room type', '房型'), {
          required: true,
          suggests: rooms ?? [],
          description: hint(roomTypeId, rooms !== undefined && !isKnownRoom),
          check: () => (isKnownRoom ? undefined : spacesAround(roomTypeId)),
        })}
      </FieldRow>
      <FieldRow>
        {form.text('from', t('First night', '起始日期'), night)}
        {form.text('to', t('Last night', '截止日期（含）'), {
          ...night,
          min: from,
          path: ['to', 'ranges'],
        })}
      </FieldRow>
      {form.text('total', t('Rooms on each night', '每晚总房量'), {
        type: 'number',
        required: true,
        max: MAX_TOTAL,
      })}
      {isAdding &&
        form.check(
          'allowSimilarIds',
          t(
            'Treat similar ids as different, such as double and Double',
            '将相似 ID 视为不同，如 double 和 Double',
          ),
        )}
    </>
  );
}

async function save({ total, allowSimilarIds, ...range }: Values): Promise<Outcome> {
  const ranges = [{ ...range, total: Number(total) }];
  const { nights } = await mutate(SET, { ranges, allowSimilarIds }).catch((error: unknown) => {
    // Its one conflict is a total below what is used.
    throw atItsField(error, 'total');
  });
  const [room, rooms] = [`${range.hotelId} · ${range.roomTypeId}`, figure(Number(total))];
  const span = nights === 1 ? range.from : `${figure(nights)} nights`;
  return outcome.done(
    t(
      `The total of ${room} is ${rooms} on ${span}.`,
      `已将 ${room} 的总房量设为 ${rooms}，共 ${figure(nights)} 晚。`,
    ),
  );
}

export function SetTotals(props: { initial: Range; onSaved?(saved: Range): void }): ReactNode {
  return (
    <Action
      needs="OPERATOR"
      isPrimary
      label={t('Set totals', '设置房量')}
      confirm={t('Save', '保存')}
      title={t('Set the total of these nights', '设置以下日期的总房量')}
      initial={{ ...props.initial, total: '', allowSimilarIds: false }}
      fields={(form) => <Fields form={form} />}
      run={async (values) => {
        const result = await save(values);
        props.onSaved?.(values);
        return result;
      }}
    />
  );
}
