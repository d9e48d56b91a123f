import {
  ConflictError,
  type ImportResult,
  importText,
  oneLine,
  parse,
  type SchemaKit,
  ValidationError,
} from '../../../server/index.ts';
import { calendarImporter } from '../files/calendar-import.ts';
import type { ImportMode } from '../files/calendar-totals.ts';
import { calendarImport } from '../files/kinds.ts';
import { MAX_NIGHTS_SET } from '../inputs.ts';
import type { Inventory } from '../service.ts';

const MODE_VALUES: Record<ImportMode, string> = {
  SET: "A night's total becomes the file's.",
  ADD: "The file's total is added to the night's.",
};

export function addImportSchema({ builder, platform, service }: SchemaKit<Inventory>): void {
  const Mode = platform.enumOf('StockImportMode', 'What the totals of a file mean.', MODE_VALUES);
  const DateOrder = platform.enumOf('StockImportDateOrder', 'How to read 03/04/2031.', {
    DMY: 'As the 3rd of April.',
    MDY: 'As the 4th of March.',
  });

  const StockImportInput = builder.inputType('StockImportInput', {
    description: 'A calendar to load.',
    fields: (t) => ({
      importId: t.string({
        description:
          'Your name for this import. A repeat changes nothing, and other content is a conflict.',
      }),
      mode: t.field({ type: Mode, description: 'What its totals mean.' }),
      csv: t.string({
        description:
          'The columns hotel_id, room_type_id, total, and date or from and to. ' +
          'Up to 50,000 rows, and as many nights.',
      }),
      dryRun: t.boolean({
        defaultValue: false,
        description: 'Only checks the file, and leaves `importId` unused.',
      }),
      allowSimilarIds: t.boolean({
        defaultValue: false,
        description:
          'Without it, a new id is refused if it looks like another, as 01 does like 1, or like a ' +
          'date or a number that a spreadsheet has made.',
      }),
      dateOrder: t.field({
        type: DateOrder,
        required: false,
        description:
          'Without it, a date that can mean two days follows the other dates of the file, or is refused.',
      }),
    }),
  });

  const NewRoomType = builder.objectRef<Record<string, string>>('StockImportedRoomType').implement({
    description: 'A room type that had no stock before an import.',
    fields: (t) => ({
      hotelId: t.exposeID('hotelId', { description: 'The hotel.' }),
      roomTypeId: t.exposeID('roomTypeId', { description: 'The room type.' }),
    }),
  });

  const StockImported = builder.objectRef<ImportResult>('StockImported').implement({
    description: 'What an import did or, in a dry run, would do.',
    fields: (t) => {
      const count = (name: string, description: string) =>
        t.int({ description, resolve: ({ counts }) => counts[name] ?? 0 });
      return {
        nights: count('nights', 'The nights that the file covers.'),
        created: count('created', 'Those that had no stock before.'),
        changed: count('changed', 'Those that had another total, or other restrictions.'),
        newHotelIds: t.idList({
          description: 'The first 200 hotels that had no stock before.',
          resolve: ({ newIds }) =>
            newIds?.hotels?.listed.flatMap(({ hotelId }) => hotelId ?? []) ?? [],
        }),
        newHotelCount: t.int({
          description: 'How many hotels had no stock before.',
          resolve: ({ newIds }) => newIds?.hotels?.count ?? 0,
        }),
        newRoomTypes: t.field({
          type: [NewRoomType],
          description: 'The first 200 room types that had no stock before, also of new hotels.',
          resolve: ({ newIds }) => newIds?.roomTypes?.listed ?? [],
        }),
        newRoomTypeCount: t.int({
          description: 'How many room types had no stock before.',
          resolve: ({ newIds }) => newIds?.roomTypes?.count ?? 0,
        }),
        warnings: t.exposeStringList('warnings', {
          description: 'What may be a mistake, such as a column that is not read.',
        }),
        duplicated: t.exposeBoolean('duplicated', {
          description: 'True when this replays the first answer, and changed nothing.',
        }),
      };
    },
  });

  const StockImportResult = platform.result('StockImportResult', StockImported, [
    ValidationError,
    ConflictError,
  ]);

  builder.mutationField('stockImport', (t) =>
    t.field({
      type: StockImportResult,
      description: 'Loads totals from CSV, all or none. A refusal names each bad line. Audited.',
      args: platform.inputArg(StockImportInput),
      access: calendarImport.access,
      cost: { own: 50_000 },
      resolve: (_, { input }, request) => {
        const terms = { ...input, maxNights: MAX_NIGHTS_SET };
        return importText(request, calendarImporter(terms, request.caller, service.changes), {
          ...input,
          name: calendarImport.name,
          importId: parse(oneLine(), input.importId, ['importId']),
          maxRows: MAX_NIGHTS_SET,
        });
      },
    }),
  );
}
