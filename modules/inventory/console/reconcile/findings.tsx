import {
  Alert,
  type Column,
  Facts,
  figure,
  Heading,
  type Labels,
  Link,
  Rows,
  Text,
  t,
  tagOf,
  timeOf,
} from 'ballast/console';
import { Fragment, type ReactNode } from 'react';

const REASONS = {
  NOT_LISTED: ['Not in the list', '清单中没有', 'warn'],
  CANCELLED: ['Booking cancelled', '订单已取消', 'warn'],
  NEVER_PLACED: ['Never held', '从未占用', 'bad'],
  REFUSED: ['Hold refused', '占用被拒绝', 'bad'],
  RELEASED: ['Hold released', '占用已释放', 'bad'],
  EXPIRED: ['Hold expired', '占用已过期', 'bad'],
  STAY: ['Another stay', '入住信息不同', 'warn'],
  REPEATED: ['Lines disagree', '多行互相矛盾', 'warn'],
  BOOKED: ['Booked, and will expire', '已有订单，但将过期', 'bad'],
} satisfies Labels<string>;

type Side = 'booking' | 'hold';

type Finding = Record<
  | `${Side}${'RoomTypeId' | 'CheckIn' | 'CheckOut'}`
  | 'fields'
  | 'similarKey'
  | 'holdId'
  | 'expiresAt'
  | 'endedAt',
  string | null
> &
  Record<`${Side}Qty` | 'line', number | null> & {
    reason: keyof typeof REASONS;
    hotelId: string;
    key: string;
  };

type ListName = 'holdsWithoutBooking' | 'bookingsWithoutHold' | 'different' | 'unconfirmed';

export interface Details {
  firstDate: string;
  lastDate: string | null;
  lists: Record<ListName, Finding[]>;
}

function stayOf(one: Finding, side: Side): ReactNode {
  const fields = one.fields?.split(' ') ?? [];
  const part = (field: string, value: ReactNode): ReactNode =>
    fields.includes(field) ? <mark>{value}</mark> : value;
  const qty = one[`${side}Qty`];
  return (
    one[`${side}RoomTypeId`] && (
      <span>
        {qty !== null && <>{part('qty', figure(qty))} × </>}
        {part('room_type_id', one[`${side}RoomTypeId`])}, {part('check_in', one[`${side}CheckIn`])}{' '}
        → {part('check_out', one[`${side}CheckOut`])}
      </span>
    )
  );
}

function keyOf({ key, holdId, similarKey }: Finding): ReactNode {
  return (
    <span>
      {holdId ? <Link opens={{ openHold: holdId }}>{key}</Link> : key}
      {similarKey && t(` (may be ${similarKey})`, `（可能是 ${similarKey}）`)}
    </span>
  );
}

function listsOf(): [ListName, string, Column<Finding>[]][] {
  const name: Column<Finding>[] = [
    [t('Key', '业务键'), keyOf],
    [t('Hotel', '酒店'), ({ hotelId }) => hotelId],
    [t('Finding', '情况'), ({ reason }) => tagOf(REASONS, reason)],
  ];
  const line: Column<Finding> = [t('Line', '行号'), (one) => one.line];
  const booking: Column<Finding> = [t('Booking', '订单'), (one) => stayOf(one, 'booking')];
  const hold: Column<Finding> = [t('Hold', '占用'), (one) => stayOf(one, 'hold')];
  return [
    ['holdsWithoutBooking', t('Holds without a booking', '没有订单的占用'), [...name, hold]],
    [
      'bookingsWithoutHold',
      t('Bookings without a hold', '没有占用的订单'),
      [...name, line, booking, [t('Hold ended', '占用结束时间'), (one) => timeOf(one.endedAt)]],
    ],
    ['different', t('Bookings that differ', '与占用不一致的订单'), [...name, line, booking, hold]],
    [
      'unconfirmed',
      t('Unconfirmed holds, not counted', '未确认的占用（不计为差异）'),
      [...name, hold, [t('Expires', '过期时间'), (one) => timeOf(one.expiresAt)]],
    ],
  ];
}

export function Findings(
  result: Details & { differences: number; counts: Record<string, number> },
): ReactNode {
  const { differences, counts, lists, firstDate, lastDate } = result;
  const count = (name: string): string => figure(counts[name] ?? 0);
  const ifAny = (name: string): string | null => (counts[name] ? count(name) : null);
  return (
    <>
      <Alert color={differences > 0 ? 'red' : 'green'} p="sm">
        {differences > 0
          ? t(`Differences: ${figure(differences)}.`, `共 ${figure(differences)} 处差异。`)
          : t('No differences.', '没有差异。')}
      </Alert>
      <Facts
        facts={[
          [t('Hotels compared', '核对的酒店'), count('hotels')],
          [
            t('Nights', '日期范围'),
            lastDate ? `${firstDate} – ${lastDate}` : t(`From ${firstDate}`, `${firstDate} 起`),
          ],
          [t('Bookings that match', '一致的订单'), count('matched')],
          [t('Passed over, as changed since', '此后有变动，已跳过'), count('passedOver')],
          [t('Bookings outside these nights', '日期范围之外的订单'), ifAny('outsideWindow')],
          [t('Cancelled rows', '已取消的行'), ifAny('cancelledRows')],
          [t('Rows of other hotels', '其他酒店的行'), ifAny('otherHotelRows')],
        ]}
      />
      {listsOf()
        .filter(([name]) => lists[name].length > 0)
        .map(([name, title, columns]) => (
          <Fragment key={name}>
            <Heading>{t(`${title}: ${count(name)}`, `${title}：${count(name)}`)}</Heading>
            <Rows name={title} rows={lists[name]} columns={columns} empty={null} />
            {(counts[name] ?? 0) > lists[name].length && (
              <Text size="sm" c="dimmed">
                {t(
                  `These are the first ${lists[name].length}. The download has all.`,
                  `这里只显示前 ${lists[name].length} 条，下载的文件包含全部。`,
                )}
              </Text>
            )}
          </Fragment>
        ))}
    </>
  );
}
