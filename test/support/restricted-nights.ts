import { graphql } from '../generated/gql.ts';
import { type Hotel, may } from './hotel.ts';

const NIGHTS = graphql(`
  query RestrictedNights($hotelId: ID!, $from: Date!, $to: Date!) {
    stockCalendar(hotelId: $hotelId, roomTypeId: "double", from: $from, to: $to) {
      date total used remain oversold
      closed outOfOrder overbooking minNights closedToArrival closedToDeparture reason
    }
  }
`);

export const UNRESTRICTED = {
  closed: false,
  outOfOrder: 0,
  overbooking: 0,
  minNights: 1,
  closedToArrival: false,
  closedToDeparture: false,
  reason: null,
};

/** The double rooms' nights of May, with their restrictions. */
export async function nightsOf({ client, id }: Hotel) {
  return (await client.data(NIGHTS, { hotelId: id, from: may(1), to: may(31) })).stockCalendar;
}
