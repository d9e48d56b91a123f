import { type Kind, type Option, plainOptions, query, readAll, t } from 'ballast/console';
import { graphql } from './generated/gql.ts';

const HOTELS = graphql(`
  query Hotels($after: String) {
    page: stockHotels(first: 100, after: $after) { nodes { hotelId } pageInfo { ...More } }
  }
`);
const ROOM_TYPES = graphql(`
  query RoomTypes($hotelId: ID!, $after: String) {
    page: stockRoomTypes(hotelId: $hotelId, first: 100, after: $after) {
      nodes { roomTypeId } pageInfo { ...More }
    }
  }
`);

async function hotels(): Promise<Option[]> {
  const nodes = await readAll((after) => query(HOTELS, { after }));
  return plainOptions(nodes.map(({ hotelId }) => hotelId));
}

async function roomTypes(hotelId?: string): Promise<Option[]> {
  const nodes = hotelId ? await readAll((after) => query(ROOM_TYPES, { hotelId, after })) : [];
  return plainOptions(nodes.map(({ roomTypeId }) => roomTypeId));
}

export function kinds(): Record<string, Kind> {
  const page = 'inventory';
  return {
    hotel: { options: hotels, to: (hotel) => ({ page, hotel }) },
    'room-type': {
      label: t('Room type', '房型'),
      options: roomTypes,
      to: (room, hotel) => ({ page, hotel, room }),
    },
    tenant: { options: hotels },
    hold: {
      label: t('Hold', '占用'),
      to: (openHold, hotel) => ({ page, tab: 'holds', hotel, openHold }),
    },
    'stock-operation': {
      label: t('Ledger entry', '流水'),
      to: (op, hotel) => ({ page, tab: 'ledger', hotel, op }),
    },
  };
}
