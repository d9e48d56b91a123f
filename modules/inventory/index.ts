import { migrations } from '../../migrations/inventory/index.ts';
import { defineModule } from '../../server/index.ts';
import { inventoryCommands } from './cli.ts';
import { Cutover, HoldRound, LedgerEntry, StockNight, StoredReach } from './entities.ts';
import { expose } from './exposed.ts';
import { fileRoutes } from './files/routes.ts';
import { publicEvents } from './public-events.ts';
import { stockRoutes } from './routes.ts';
import { addOccupancySchema, addSearchSchema } from './schema/availability.ts';
import { addCalendarSchema } from './schema/calendar.ts';
import { addCutoverSchema } from './schema/cutover.ts';
import { addHoldEventSchema } from './schema/hold-events.ts';
import { addHoldGroupSchema } from './schema/hold-groups.ts';
import { addHoldSchema } from './schema/holds.ts';
import { addImportSchema } from './schema/import.ts';
import { addLedgerSchema } from './schema/ledger.ts';
import { addLedgerCheckSchema } from './schema/ledger-check.ts';
import { addRemovalSchema } from './schema/removal.ts';
import { addRestrictionSchema } from './schema/restrictions.ts';
import { addStockSchema } from './schema/stock.ts';
import { Inventory } from './service.ts';
import { settings } from './settings.ts';
import { timeline } from './timeline.ts';

export { InsufficientStockError } from './errors.ts';
export type { Inventory } from './exposed.ts';
export type { HoldEvent, HoldEventKind } from './hold-events.ts';
export type { HoldsChange } from './hold-groups.ts';
export type { HoldChange } from './holds.ts';
export type { StockChange } from './ledger.ts';
export type { RefusalCause } from './restrictions.ts';
export type { Hold } from './rounds.ts';

/** The module that keeps hotels' stock by night, with a ledger and holds. */
export const inventory = defineModule({
  name: 'inventory',
  pages: import.meta.resolve('#console/inventory'),
  entities: [StockNight, LedgerEntry, StoredReach, HoldRound, Cutover],
  commands: inventoryCommands,
  migrations,
  settings,
  create: (context) => new Inventory(context),
  expose,
  schema(kit) {
    const { StockOpKind, RefusalCause } = addStockSchema(kit);
    const { StockNight: Night } = addCalendarSchema(kit);
    addRestrictionSchema(kit, Night);
    addImportSchema(kit);
    addRemovalSchema(kit);
    addCutoverSchema(kit);
    addSearchSchema(kit);
    addOccupancySchema(kit);
    const { Hold, ...holdInputs } = addHoldSchema(kit);
    addHoldGroupSchema(kit, Hold, holdInputs);
    addLedgerCheckSchema(kit);
    addHoldEventSchema(kit, Hold);
    return { StockNight: Night, ...addLedgerSchema(kit, StockOpKind, RefusalCause), Hold };
  },
  publicEvents,
  timeline: () => timeline,
  jobs: (service) => [service.compensation],
  routes: (service) => [...stockRoutes(service), ...fileRoutes(service)],
  stop: (service) => service.drain(),
});
