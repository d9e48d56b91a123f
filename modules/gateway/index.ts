import { migrations } from '../../migrations/gateway/index.ts';
import { defineModule } from '../../server/index.ts';
import { errorClassification } from '../error-classification/index.ts';
import { Circuit } from './circuit/entity.ts';
import {
  Carrier,
  CarrierToken,
  LimitGroup,
  MinuteCount,
  PermitReport,
  SecondCount,
} from './entities.ts';
import { expose } from './exposed.ts';
import { limiterEntities } from './limiter/entities.ts';
import { WindowPace } from './limiter/pace-entity.ts';
import { publicEvents } from './public-events.ts';
import { QuotaCount, QuotaRefusal } from './quotas/entities.ts';
import { sandboxCommand } from './sandbox/command.ts';
import { addCallSchema } from './schema/calls.ts';
import { addCarrierSchema } from './schema/carriers.ts';
import { addCircuitSchema } from './schema/circuits.ts';
import { addGroupSchema } from './schema/groups.ts';
import { addPaceSchema } from './schema/pace.ts';
import { addPresetSchema } from './schema/presets.ts';
import { addPreviewSchema } from './schema/preview.ts';
import { addProtocolSchema } from './schema/protocols.ts';
import { addQuotaSchema } from './schema/quotas.ts';
import { addSampleSchema } from './schema/samples.ts';
import { addStatsSchema } from './schema/stats.ts';
import { addGatewayTypes } from './schema/types.ts';
import { carriersSection } from './sections/carriers.ts';
import { limitGroupsSection } from './sections/limit-groups.ts';
import { Gateway } from './service.ts';
import { settings } from './settings.ts';

export { type Billing, billingPeriodAt, dateAt } from './billing-periods.ts';
export type { AttemptObserver, CallAttempt, CallRequest, CarrierReply } from './calls/calls.ts';
export type { Outcome } from './calls/outcome.ts';
export type { ProbeSource } from './circuit/prober.ts';
export type { SafeCall } from './circuit/store.ts';
export { CarrierCallError, type Failure, RateLimitedError } from './errors.ts';
export type { Gateway } from './exposed.ts';
export type { ExemptionSource } from './figures/results.ts';
export type { HeldCall, Hold, WaitReason } from './holds.ts';
export type {
  Protocol,
  ProtocolCall,
  ProtocolStrategy,
  Reply,
  TokenGrant,
  TokenProtocol,
  WireRequest,
} from './protocols/protocol.ts';
export { type SandboxCarrier, startSandboxCarrier } from './sandbox/carrier.ts';
export type { Carrier };

/** The module that calls carriers within their rate limits. */
export const gateway = defineModule({
  name: 'gateway',
  requires: { errorClassification },
  pages: import.meta.resolve('#console/gateway'),
  entities: [
    Carrier,
    CarrierToken,
    Circuit,
    LimitGroup,
    PermitReport,
    QuotaCount,
    QuotaRefusal,
    MinuteCount,
    SecondCount,
    ...limiterEntities,
    WindowPace,
  ],
  migrations,
  settings,
  create: (context) => new Gateway(context),
  expose,
  schema(kit) {
    const types = addGatewayTypes(kit, kit.refs.errorClassification);
    for (const add of [
      addCarrierSchema,
      addCircuitSchema,
      addProtocolSchema,
      addPreviewSchema,
      addGroupSchema,
      addQuotaSchema,
      addCallSchema,
      addStatsSchema,
      addPaceSchema,
      addSampleSchema,
    ]) {
      add(kit, types);
    }
    addPresetSchema(kit);
    const { Carrier, CarrierConnection, LimitGroup } = types;
    return { Carrier, CarrierConnection, LimitGroup };
  },
  publicEvents,
  jobs: (service) => [service.expiry],
  configuration: (service) => [carriersSection(service), limitGroupsSection(service)],
  commands: () => [sandboxCommand()],
  work: (service) => service.work(),
  upkeep: (service) => service.quotas.watch(),
  start: (service) => service.start(),
  stop: (service) => service.stop(),
});
