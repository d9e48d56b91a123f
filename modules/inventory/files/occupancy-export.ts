import {
  calendarDate,
  type ExportKind,
  exportRoute,
  oneLine,
  optionOf,
  type Route,
} from '../../../server/index.ts';
import { GROUPS, PERIODS, readOccupancy } from '../occupancy.ts';

export const occupancyExport = {
  name: 'occupancy',
  description: 'write occupancy as CSV',
  access: { role: 'VIEWER', tenants: 'filtered' },
  options: {
    from: calendarDate.describe('the first night'),
    to: calendarDate.describe('the last night, included'),
    period: optionOf(PERIODS).optional().describe('DAY (the default), WEEK, MONTH or RANGE'),
    groupBy: optionOf(GROUPS).optional().describe('HOTEL (the default), ROOM_TYPE or ALL'),
    hotelId: oneLine().optional().describe('only this hotel'),
    roomTypeId: oneLine().optional().describe('only this room type'),
  },
} satisfies ExportKind;

async function* onePage<Row>(rows: Row[]): AsyncGenerator<Row[]> {
  yield rows;
}

export function occupancyRoute(): Route {
  return exportRoute(occupancyExport, async ({ hotelId, ...asked }, { em, caller }) => ({
    pages: onePage(
      await readOccupancy(em, { ...asked, hotelIds: hotelId ? [hotelId] : null }, caller),
    ),
    columns: {
      hotel_id: 'hotelId',
      room_type_id: 'roomTypeId',
      period_start: 'periodStart',
      from: 'from',
      to: 'to',
      total: 'total',
      out_of_order: 'outOfOrder',
      sold: 'sold',
      held: 'held',
      rate: 'rate',
    },
  }));
}
