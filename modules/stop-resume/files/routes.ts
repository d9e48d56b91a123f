import {
  exportRoute,
  importRoute,
  type RequestContext,
  type Route,
} from '../../../server/index.ts';
import { carrierIdsOf } from '../customers/lookups.ts';
import { narrowedTo } from '../customers/scope.ts';
import { recordsMatching } from '../records/lookups.ts';
import type { StopResume } from '../service.ts';
import { requestsMatching } from '../switches/lookups.ts';
import { cardColumnsFor, cardPages } from './card-export.ts';
import { CardImport } from './card-import.ts';
import { CarrierNames } from './carrier-names.ts';
import { CARD_EXPORT, CARD_IMPORT, REQUEST_EXPORT, SWITCH_EXPORT, USAGE_EXPORT } from './kinds.ts';
import { REQUEST_COLUMNS, requestPages } from './request-export.ts';
import { SWITCH_COLUMNS, switchPages } from './switch-export.ts';
import { poolIdOf, USAGE_COLUMNS, usagePages } from './usage-export.ts';

export function fileRoutes(service: StopResume): Route[] {
  const carrierNames = (): CarrierNames => new CarrierNames(service.gateway.carriers());

  /** A customer can name only its cards' carriers, so that a refusal tells of no other. */
  async function carrierIdOf(
    { em, caller }: RequestContext,
    option: string | undefined,
  ): Promise<string | undefined> {
    if (option === undefined || !caller.tenantIds) return carrierNames().idOf(option);
    const ids = await carrierIdsOf(em, caller.tenantIds);
    const own = [...service.gateway.carriers()].filter(([id]) => ids.has(id));
    return new CarrierNames(new Map(own)).idOf(option);
  }

  const routes = [
    importRoute(CARD_IMPORT, (options) => new CardImport(service, carrierNames(), options)),
    exportRoute(
      CARD_EXPORT,
      async ({ carrier, tenant, hasError, noStopReason, pool, ...others }, request) => {
        const { em, caller } = request;
        const carriers = carrierNames();
        // A flag that is left out is false, which to the filter means only those without an error.
        const filter = {
          ...others,
          tenantId: tenant,
          carrierId: await carrierIdOf(request, carrier),
          poolId: pool === undefined ? null : await poolIdOf(em, caller, pool),
          hasError: hasError || null,
          hasStopReason: noStopReason ? false : null,
        };
        return {
          columns: cardColumnsFor(caller),
          idColumns: ['tenant', 'pool', 'carrier_reference'],
          pages: cardPages(em, narrowedTo(caller, filter), carriers),
        };
      },
    ),
    exportRoute(SWITCH_EXPORT, async ({ carrier, ...others }, request) => {
      const { em, caller } = request;
      const carriers = carrierNames();
      const where = await recordsMatching(em, caller, {
        ...others,
        carrierId: await carrierIdOf(request, carrier),
      });
      return { columns: SWITCH_COLUMNS, pages: switchPages(request, where, carriers) };
    }),
    exportRoute(REQUEST_EXPORT, async ({ carrier, bulk, state, ...others }, request) => {
      const { em, caller } = request;
      const carriers = carrierNames();
      const named = {
        carrierId: await carrierIdOf(request, carrier),
        bulkId: bulk,
        states: state && [state],
      };
      const where = await requestsMatching(em, caller, { ...others, ...named });
      return { columns: REQUEST_COLUMNS, pages: requestPages(request, where, carriers) };
    }),
    exportRoute(USAGE_EXPORT, async ({ carrier, ...others }, request) => {
      const options = { ...others, carrierId: await carrierIdOf(request, carrier) };
      return { columns: USAGE_COLUMNS, pages: await usagePages(request, options, carrierNames()) };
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
