import { exportRoute, importRoute, type Route } from '../../../server/index.ts';
import { recordsMatching } from '../records/lookups.ts';
import type { StopResume } from '../service.ts';
import { requestsMatching } from '../switches/lookups.ts';
import { CARD_COLUMNS, cardPages } from './card-export.ts';
import { CardImport } from './card-import.ts';
import { CarrierNames } from './carrier-names.ts';
import { CARD_EXPORT, CARD_IMPORT, REQUEST_EXPORT, SWITCH_EXPORT } from './kinds.ts';
import { REQUEST_COLUMNS, requestPages } from './request-export.ts';
import { SWITCH_COLUMNS, switchPages } from './switch-export.ts';

export function fileRoutes(service: StopResume): Route[] {
  const carrierNames = (): CarrierNames => new CarrierNames(service.gateway.carriers());

  const routes = [
    importRoute(CARD_IMPORT, (options) => new CardImport(service, carrierNames(), options)),
    exportRoute(CARD_EXPORT, ({ carrier, hasError, ...others }, { em }) => {
      const carriers = carrierNames();
      // A flag that is left out is false, which to the filter means only those without an error.
      const filter = { ...others, carrierId: carriers.idOf(carrier), hasError: hasError || null };
      return { columns: CARD_COLUMNS, pages: cardPages(em, filter, carriers) };
    }),
    exportRoute(SWITCH_EXPORT, async ({ carrier, ...others }, { em }) => {
      const carriers = carrierNames();
      const where = await recordsMatching(em, { ...others, carrierId: carriers.idOf(carrier) });
      return { columns: SWITCH_COLUMNS, pages: switchPages(em, where, carriers) };
    }),
    exportRoute(REQUEST_EXPORT, async ({ carrier, bulk, state, ...others }, { em }) => {
      const carriers = carrierNames();
      const named = { carrierId: carriers.idOf(carrier), bulkId: bulk, states: state && [state] };
      const where = await requestsMatching(em, { ...others, ...named });
      return { columns: REQUEST_COLUMNS, pages: requestPages(em, where, carriers) };
    }),
  ];
  return routes.map((route) => ({
    ...route,
    async handle(http, request) {
      // A script may have created a carrier on another instance a moment ago.
      await service.gateway.refreshCarriers();
      return route.handle(http, request);
    },
  }));
}
