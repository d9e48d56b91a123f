import {
  Action,
  atItsField,
  FieldRow,
  type Form,
  figure,
  mutate,
  type Outcome,
  optionsOf,
  outcome,
  Refusal,
  t,
  useOptions,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from '../generated/gql.ts';
import type { StockRestrictionInput, Weekday } from '../generated/graphql.ts';
import { WEEKDAYS } from './words.ts';

const MAX_ROOMS = 1_000_000;
const MAX_STAY_NIGHTS = 365;
const MAX_CHECKBOXES = 20;
const LAST_DAY = '8999-12-31';

const RESTRICT = graphql(`
  mutation StockRestrict($input: StockRestrictInput!) {
    result: stockRestrict(input: $input) {
      __typename ...Refusal ... on StockRestricted { changed oversoldCount }
    }
  }
`);

export interface Area {
  roomTypeIds: string[];
  from: string;
  to: string;
}

// An empty field leaves that restriction as it is.
const UNCHANGED = {
  weekdays: [] as Weekday[],
  liftsAll: false,
  closed: '',
  closedToArrival: '',
  closedToDeparture: '',
  outOfOrder: '',
  overbooking: '',
  minNights: '',
  reason: '',
};

const LIFTED = {
  closed: false,
  closedToArrival: false,
  closedToDeparture: false,
  outOfOrder: 0,
  overbooking: 0,
  minNights: 1,
};

type Values = Area & typeof UNCHANGED;

function Rules({ form }: { form: Form<Values> }): ReactNode {
  const asItIs = t('As it is', '保持不变');
  const gate = (name: 'closed' | 'closedToArrival' | 'closedToDeparture', label: string) =>
    form.choice(
      name,
      label,
      [
        { value: 'closed', label: t('Closed', '关闭') },
        { value: 'open', label: t('Open', '开放') },
      ],
      { none: asItIs },
    );
  const count = { type: 'number', placeholder: asItIs, max: MAX_ROOMS } as const;
  return (
    <>
      <FieldRow>
        {gate('closed', t('Sales', '销售'))}
        {gate('closedToArrival', t('Arrivals', '入住'))}
        {gate('closedToDeparture', t('Departures', '离店'))}
      </FieldRow>
      <FieldRow>
        {form.text('outOfOrder', t('Rooms out of order', '维修房数'), count)}
        {form.text('overbooking', t('Overbooking', '允许超售'), count)}
        {form.text('minNights', t('Minimum nights', '最少连住晚数'), {
          ...count,
          max: MAX_STAY_NIGHTS,
        })}
      </FieldRow>
      {form.text('reason', t('Reason', '原因'), {
        description: t('Rooms that are out of order need one.', '设置维修房时必须填写。'),
      })}
    </>
  );
}

function Fields({ hotelId, form }: { hotelId: string; form: Form<Values> }): ReactNode {
  const { data: rooms = [] } = useOptions('room-type', hotelId);
  const choose = rooms.length > MAX_CHECKBOXES ? form.tags : form.checks;
  const night = { type: 'date', required: true, max: LAST_DAY } as const;
  return (
    <>
      {choose('roomTypeIds', t('Room types', '房型'), rooms, { required: true })}
      <FieldRow>
        {form.text('from', t('First night', '起始日期'), night)}
        {form.text('to', t('Last night', '截止日期（含）'), {
          ...night,
          min: form.values.from,
          path: ['to', 'ranges'],
        })}
      </FieldRow>
      {form.checks('weekdays', t('Days of the week', '适用星期'), optionsOf(WEEKDAYS), {
        description: t('None: every day.', '不选则为每天。'),
      })}
      {form.check('liftsAll', t('Lift every restriction', '解除全部限制'))}
      {!form.values.liftsAll && <Rules form={form} />}
    </>
  );
}

function changeOf(values: Values): Partial<StockRestrictionInput> {
  if (values.liftsAll) return LIFTED;
  const isClosed = (text: string) => (text ? text === 'closed' : undefined);
  const count = (text: string) => (text.trim() ? Number(text) : undefined);
  return {
    closed: isClosed(values.closed),
    closedToArrival: isClosed(values.closedToArrival),
    closedToDeparture: isClosed(values.closedToDeparture),
    outOfOrder: count(values.outOfOrder),
    overbooking: count(values.overbooking),
    minNights: count(values.minNights),
    reason: values.reason.trim() || undefined,
  };
}

async function save(hotelId: string, values: Values): Promise<Outcome> {
  const change = changeOf(values);
  if (Object.values(change).every((value) => value === undefined)) {
    const message = t('Choose a restriction to set or lift.', '请选择要设置或解除的限制。');
    throw new Refusal(message, 'ValidationError');
  }
  const { from, to } = values;
  const weekdays = values.weekdays.length > 0 ? values.weekdays : undefined;
  const ranges = values.roomTypeIds.map((roomTypeId) => {
    return { ...change, hotelId, roomTypeId, from, to, weekdays };
  });
  const result = await mutate(RESTRICT, { ranges }).catch((error: unknown) => {
    // Its one conflict is more rooms out of order than there are.
    throw atItsField(error, 'outOfOrder');
  });
  if (result.changed === 0)
    return outcome.unchanged(t('These nights were so already.', '这些日期已是如此，未作修改。'));
  const [changed, oversold] = [figure(result.changed), figure(result.oversoldCount)];
  const done = t(`Nights changed: ${changed}.`, `已修改 ${changed} 个房晚。`);
  if (result.oversoldCount === 0) return outcome.done(done);
  return outcome.doubtful(
    t(
      `${done} Oversold now: ${oversold}. Their bookings stand, so find those guests other rooms.`,
      `${done}其中 ${oversold} 个房晚已超卖。已有预订仍然有效，请为客人另行安排房间。`,
    ),
  );
}

export function Restrict({ hotelId, area }: { hotelId: string; area: Area }): ReactNode {
  return (
    <Action
      needs="OPERATOR"
      label={t('Edit restrictions', '设置销售限制')}
      confirm={t('Save', '保存')}
      title={t(`Restrictions of ${hotelId}`, `${hotelId} 的销售限制`)}
      initial={{ ...UNCHANGED, ...area }}
      fields={(form) => <Fields hotelId={hotelId} form={form} />}
      run={(values) => save(hotelId, values)}
    />
  );
}
