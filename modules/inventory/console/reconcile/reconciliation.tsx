import {
  ComparisonForm,
  FieldRow,
  type Form,
  type RouteOptions,
  t,
  useParams,
  zoneAt,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { columnNames } from '../files/columns.ts';
import { similarIdsField } from '../files/stock-import.tsx';
import { type Details, Findings } from './findings.tsx';

const INITIAL = {
  asOf: '',
  hotelId: '',
  allHotels: false,
  firstDate: '',
  lastDate: '',
  liveStatuses: '',
  cancelledStatuses: '',
  allowSimilarIds: false,
};
type Values = typeof INITIAL;

/** With the browser's offset and not in UTC, as the server takes the first night from its day. */
function withZone(local: string): string {
  const minutes = -new Date(local).getTimezoneOffset();
  const clock = new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16);
  return `${local.slice(0, 16)}:00${minutes < 0 ? '-' : '+'}${clock}`;
}

function optionsOf(values: Values): RouteOptions {
  return { ...values, asOf: withZone(values.asOf), allHotels: values.allHotels && !values.hotelId };
}

function fieldsOf(form: Form<Values>): ReactNode {
  const zone = zoneAt();
  const words = { placeholder: t('With commas between', '以逗号分隔') };
  return (
    <>
      <FieldRow>
        {form.text('asOf', t(`The list was made at (${zone})`, `清单生成时间（${zone}）`), {
          type: 'datetime-local',
          required: true,
        })}
        {form.choice(
          'hotelId',
          t('Hotel', '酒店'),
          { kind: 'hotel' },
          {
            none: t('Those in the file', '文件中的酒店'),
          },
        )}
      </FieldRow>
      {!form.values.hotelId &&
        form.check(
          'allHotels',
          t('Also hotels that the file does not name', '同时核对文件中未出现的酒店'),
        )}
      <FieldRow>
        {form.text(
          'firstDate',
          t("First night (default: the list's day)", '起始日期（默认为清单当天）'),
          { type: 'date' },
        )}
        {form.text('lastDate', t('Last night', '截止日期（含）'), { type: 'date' })}
      </FieldRow>
      <FieldRow>
        {form.text('liveStatuses', t('More words for live', '其他表示有效的状态'), words)}
        {form.text('cancelledStatuses', t('More words for cancelled', '其他表示取消的状态'), words)}
      </FieldRow>
      {similarIdsField(form)}
    </>
  );
}

export function Reconciliation(): ReactNode {
  const { hotel = '' } = useParams();
  return (
    <ComparisonForm<Values, Details>
      name="bookings"
      description={t(
        "The order system's live bookings, with the columns hotel_id, key, room_type_id, check_in, check_out or nights, and optionally qty and status.",
        '订单系统中的有效订单。需包含：酒店ID、订单号、房型ID、入住日期、离店日期（或晚数），可选：数量、状态。',
      )}
      columns={{
        ...columnNames(),
        key: t('key', '订单号'),
        nights: t('nights', '晚数'),
        status: t('status', '状态'),
      }}
      initial={{ ...INITIAL, hotelId: hotel }}
      fields={fieldsOf}
      options={optionsOf}
    >
      {(result) => <Findings {...result} />}
    </ComparisonForm>
  );
}
