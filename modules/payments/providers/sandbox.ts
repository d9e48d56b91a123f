import { type Cipher, type EntityManager, query } from '../../../server/index.ts';
import { Payment, SandboxTrade } from '../entities.ts';
import type { Context } from '../settings.ts';
import type {
  CallbackRefusal,
  PaymentProvider,
  PayRequest,
  RefundAnswer,
  Trade,
} from './provider.ts';

export const SANDBOX_PATH = '/api/pay-service/sandbox';

/** A provider that moves no money: whoever has the pay URL can mark the payment as paid. */
export class Sandbox implements PaymentProvider {
  readonly mark = 'sandbox';
  readonly #context: Context;
  readonly #cipher: Cipher;

  constructor(context: Context) {
    this.#context = context;
    this.#cipher = context.vault.cipher('payments.sandbox');
  }

  async isOn(): Promise<boolean> {
    return this.#context.settings.sandboxEnabled;
  }

  async pay(_: EntityManager, { id }: PayRequest): Promise<string> {
    return `${this.#context.publicUrl()}${SANDBOX_PATH}/${this.#cipher.sign(id)}`;
  }

  /** The payment of a pay URL's last segment. Null while the sandbox is off. */
  async paymentOf(token: string): Promise<Payment | null> {
    const id = this.#cipher.verify(token);
    if (typeof id !== 'string' || !(await this.isOn())) return null;
    return this.#context.database.fork().findOne(Payment, id);
  }

  /** Of the buyer and a close, the first decides. An expired link can only close. */
  async end({ id }: Payment, wanted: 'PAID' | 'CLOSED'): Promise<void> {
    await query(
      this.#context.database.fork(),
      `insert into payments_sandbox_trade (payment_id, state)
       select id, case when expires_at > clock_timestamp() then $2 else 'CLOSED' end
       from payments_payment where id = $1
       on conflict do nothing`,
      [id, wanted],
    );
  }

  /** The body is a pay URL's token. What happened is read from the books, and not from the caller. */
  async verifyCallback(body: string): Promise<Trade | CallbackRefusal> {
    const payment = await this.paymentOf(body);
    return payment ? this.query(payment) : 'signature';
  }

  async query({ id, amount }: Payment): Promise<Trade> {
    const trade = await this.#context.database.fork().findOne(SandboxTrade, id);
    return { state: trade?.state ?? 'WAITING', paymentId: id, amount, tradeId: id };
  }

  async close(payment: Payment): Promise<boolean> {
    await this.end(payment, 'CLOSED');
    return (await this.query(payment)).state === 'CLOSED';
  }

  async refund(): Promise<RefundAnswer> {
    return { state: 'REFUNDED' };
  }

  async queryRefund(): Promise<RefundAnswer> {
    return { state: 'REFUNDED' };
  }
}
