import './heat-map.css';
import { Button, Group, linkTo, may, type Params, Text, t, useParams } from 'ballast/console';
import type { ReactNode } from 'react';
import { wordDay } from './days.ts';
import type { HotelCalendarQuery } from './generated/graphql.ts';
import { type Area, Restrict } from './restrictions/restrict.tsx';
import { type Selection, useSelection } from './restrictions/selection.ts';
import { CLOSED_MARK, marksOf, oversoldText, restrictionsText } from './restrictions/words.ts';

type Rooms = HotelCalendarQuery['hotelCalendar'];
type Night = Rooms[number]['nights'][number];

const EVERY_MARK = {
  closed: false,
  outOfOrder: 2,
  overbooking: 2,
  minNights: 3,
  closedToArrival: true,
  closedToDeparture: true,
};

/** A cell's shade and its figure. The share is of what may be sold, which is not always the total. */
function faceOf({ oversold, closed, used, remain }: Night): [level: string | number, text: string] {
  if (oversold > 0) return ['oversold', `−${oversold}`];
  if (closed) return ['closed', CLOSED_MARK];
  return [remain === 0 ? 4 : Math.floor((4 * used) / (used + remain)), String(remain)];
}

function Cell(props: { here: Params; room: string; night: Night; tabIndex: number }): ReactNode {
  const { room, night } = props;
  const { date, total, held, remain, oversold } = night;
  const counts = t(
    `${room}, ${date}: ${remain} of ${total} left, ${held} in holds`,
    `${room}，${date}：剩余 ${remain}/${total}，占用 ${held}`,
  );
  const name = [counts, oversold > 0 && oversoldText(oversold), restrictionsText(night)]
    .filter(Boolean)
    .join(t(', ', '，'));
  const [level, text] = faceOf(night);
  const marks = marksOf(night).flatMap(([mark]) => (mark === text ? [] : mark));
  return (
    <a
      className="heat"
      data-level={level}
      data-marks={marks.join(' ') || undefined}
      title={name}
      aria-label={name}
      tabIndex={props.tabIndex}
      draggable={false}
      {...linkTo({ ...props.here, openRoom: room, openNight: date })}
    >
      {text}
    </a>
  );
}

function Legend(): ReactNode {
  const shades = ['< 25%', '< 50%', '< 75%', '< 100%', t('Sold out', '售罄')];
  return (
    <>
      <Group gap={4} className="heat-key">
        <Text size="sm" c="dimmed" mr="xs">
          {t(
            'A cell shows the rooms left, and opens its entries. Used:',
            '格内为剩余房量，点击可查看流水。已用比例：',
          )}
        </Text>
        {shades.map((label, level) => (
          <span key={label} className="heat" data-level={level}>
            {label}
          </span>
        ))}
        <span className="heat" data-level="closed">
          {CLOSED_MARK} {t('Closed', '关房')}
        </span>
        <span className="heat" data-level="oversold">
          −1 {t('Oversold', '已超卖')}
        </span>
      </Group>
      <Group gap="md">
        {marksOf(EVERY_MARK).map(([mark, meaning]) => (
          <Text key={mark} size="sm">
            <b>{mark}</b> {meaning}
          </Text>
        ))}
      </Group>
    </>
  );
}

function areaText({ roomTypeIds, from, to }: Area): string {
  const rooms = roomTypeIds.join(t(', ', '、'));
  const nights = from === to ? from : `${from} – ${to}`;
  return t(`Selected: ${rooms} · ${nights}`, `已选择：${rooms} · ${nights}`);
}

/** Without a selection, the form starts from `fallback`. */
function SelectionBar(props: { hotelId: string; selection: Selection; fallback: Area }): ReactNode {
  const { area, clear } = props.selection;
  const hint = t(
    'To select nights, drag over them, or hold Shift with a click or the arrow keys.',
    '拖动鼠标，或按住 Shift 点击或使用方向键，可选择日期范围。',
  );
  return (
    <Group gap="xs">
      <Restrict hotelId={props.hotelId} area={area ?? props.fallback} />
      {area && (
        <Button variant="default" onClick={clear}>
          {t('Clear the selection', '取消选择')}
        </Button>
      )}
      <Text size="sm" c={area ? undefined : 'dimmed'} aria-live="polite">
        {area ? areaText(area) : hint}
      </Text>
    </Group>
  );
}

export function HeatMap(props: { hotelId: string; rooms: Rooms; days: string[] }): ReactNode {
  const { hotelId, rooms, days } = props;
  const roomTypeIds = rooms.map(({ roomTypeId }) => roomTypeId);
  const selection = useSelection(roomTypeIds, days, may('OPERATOR'));
  const [first = ''] = days;
  const fallback = { roomTypeIds: rooms.length === 1 ? roomTypeIds : [], from: first, to: first };
  const here = useParams();
  const months = Map.groupBy(days, (date) => wordDay(date, { year: 'numeric', month: 'short' }));
  return (
    <>
      <div className="scroller">
        <table className="heat-map">
          <thead>
            <tr>
              <th rowSpan={2} scope="col" style={{ textAlign: 'left' }}>
                {t('Room type', '房型')}
              </th>
              {[...months].map(([month, own]) => (
                <th key={month} colSpan={own.length} scope="colgroup" style={{ textAlign: 'left' }}>
                  {/* With its year, it would widen a month of one or two nights. */}
                  {own.length > 2 ? month : wordDay(own[0] ?? '', { month: 'short' })}
                </th>
              ))}
            </tr>
            <tr>
              {days.map((date) => (
                <th key={date} scope="col">
                  <Text inherit c="dimmed">
                    {wordDay(date, { weekday: 'narrow' })}
                  </Text>
                  {Number(date.slice(8))}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rooms.map(({ roomTypeId, nights }) => (
              <tr key={roomTypeId}>
                <th scope="row">{roomTypeId}</th>
                {days.map((date) => {
                  const night = nights.find((one) => one.date === date);
                  const place = { room: roomTypeId, date };
                  const tabIndex = selection.tabIndexOf(place);
                  return (
                    <td
                      key={date}
                      data-selected={selection.has(place) || undefined}
                      {...selection.handlersOf(place)}
                    >
                      {night ? (
                        <Cell here={here} room={roomTypeId} night={night} tabIndex={tabIndex} />
                      ) : (
                        <span className="heat" data-level="none" tabIndex={tabIndex}>
                          –
                        </span>
                      )}
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {may('OPERATOR') && (
        <SelectionBar hotelId={hotelId} selection={selection} fallback={fallback} />
      )}
      <Legend />
    </>
  );
}
