import { Fault, isUuid, z } from '../../server/index.ts';
import type { OpenRoute, RouteDocs } from '../../server/public/http.ts';
import type { Counter } from '../../server/public/work.ts';
import { Payment } from './entities.ts';
import { type CallbackRefusal, callbackPath, type PaymentProvider } from './providers/provider.ts';
import type { Context } from './settings.ts';
import type { Trades } from './trades.ts';

function callbackDocs(provider: string): RouteDocs {
  const failure = { 'text/plain': z.literal('failure') };
  return {
    summary: `Take a callback of the payment provider ${provider}`,
    description: 'Only the provider calls it. A repeated callback changes nothing.',
    body: { '*/*': z.string().describe("The provider's signed message, in its own format.") },
    replies: {
      200: {
        description: 'What it says is stored.',
        content: { 'text/plain': z.literal('success') },
      },
      400: { description: 'It is not genuine, or fits no payment.', content: failure },
      default: { description: 'It was not taken, and should be sent again.', content: failure },
    },
  };
}

/** Takes providers' callbacks, which anyone can send. */
export class Callbacks {
  readonly #context: Context;
  readonly #trades: Trades;
  readonly #forged: Counter<'provider' | 'reason'>;

  constructor(context: Context, trades: Trades) {
    this.#context = context;
    this.#trades = trades;
    this.#forged = context.metrics.counter(
      'payments_forged_callbacks_total',
      'Callbacks that were refused, by the check that they failed.',
      ['provider', 'reason'],
    );
  }

  /** True once what a genuine callback says is committed. */
  async accept(provider: PaymentProvider, body: string): Promise<boolean> {
    const trade = await provider.verifyCallback(body);
    if (typeof trade === 'string') return this.#refuse(provider, trade);
    const { database, alert } = this.#context;
    const where = { id: trade.paymentId, provider: provider.mark };
    const payment = isUuid(where.id) && (await database.fork().findOne(Payment, where));
    if (!payment) return this.#refuse(provider, 'order');
    if (payment.amount !== trade.amount) {
      // The provider did sign it, so money may have moved.
      await alert(
        `payments.mismatch.${payment.id}`,
        `${provider.mark} knows the payment ${payment.id} with another amount.`,
      );
      return this.#refuse(provider, 'amount');
    }
    await this.#trades.record(trade);
    return true;
  }

  /** The provider sends a callback again until it reads exactly `success`. */
  routeOf(provider: PaymentProvider): OpenRoute {
    return {
      method: 'POST',
      path: callbackPath(provider.mark),
      access: 'open',
      docs: callbackDocs(provider.mark),
      handle: async ({ body }) =>
        (await this.accept(provider, body))
          ? { status: 200, text: 'success' }
          : { status: 400, text: 'failure' },
      refuse: (error) => ({ status: error instanceof Fault ? error.status : 400, text: 'failure' }),
    };
  }

  #refuse({ mark }: PaymentProvider, reason: CallbackRefusal): false {
    this.#forged.inc({ provider: mark, reason });
    return false;
  }
}
