import { migrations } from '../../migrations/payments/index.ts';
import { defineModule } from '../../server/index.ts';
import { accountsSection } from './configuration.ts';
import { Account, Payment, Refund, SandboxTrade } from './entities.ts';
import { examine } from './examine.ts';
import { expose } from './exposed.ts';
import { closeJob } from './jobs/close.ts';
import { overdueJob } from './jobs/overdue.ts';
import { refundJob } from './jobs/refund.ts';
import { sandboxRoutes } from './providers/sandbox-page.ts';
import { publicEvents } from './public-events.ts';
import { addPaymentSchema } from './schema/payments.ts';
import { addProviderSchema } from './schema/providers.ts';
import { Payments } from './service.ts';
import { settings } from './settings.ts';
import { timeline } from './timeline.ts';

export type { PaymentEvent, PaymentEventKind } from './events.ts';
export type { Payments } from './exposed.ts';
export type {
  CallbackRefusal,
  PaymentProvider,
  PayRequest,
  RefundAnswer,
  Trade,
  TradeAnswer,
} from './providers/provider.ts';
export type { Owner } from './service.ts';
export type { PaymentResult } from './trades.ts';
export type { Payment, Refund };

/** The module that takes and refunds money for other modules. */
export const payments = defineModule({
  name: 'payments',
  pages: import.meta.resolve('#console/payments'),
  entities: [Payment, Refund, Account, SandboxTrade],
  migrations,
  settings,
  create: (context) => new Payments(context),
  expose,
  schema(kit) {
    addProviderSchema(kit);
    return addPaymentSchema(kit);
  },
  publicEvents,
  jobs: (service) => [closeJob(service), refundJob(service), overdueJob(service)],
  timeline: () => timeline,
  examine,
  configuration: ({ alipay }) => [accountsSection(alipay.account)],
  routes: ({ providers, callbacks, sandbox }) => [
    ...providers.list().map((provider) => callbacks.routeOf(provider)),
    ...sandboxRoutes(sandbox, callbacks),
  ],
});
