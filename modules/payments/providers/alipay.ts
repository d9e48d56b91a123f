import { asOneLine, type EntityManager } from '../../../server/index.ts';
import type { Payment, Refund } from '../entities.ts';
import { fromDecimal, toDecimal } from '../money.ts';
import type { Context } from '../settings.ts';
import { AlipayAccountStore } from './alipay-account.ts';
import { beijingTime, callGateway, type NoReply, type Reply, sdkOf } from './alipay-gateway.ts';
import type {
  CallbackRefusal,
  PaymentProvider,
  PayRequest,
  RefundAnswer,
  Trade,
  TradeAnswer,
} from './provider.ts';

const SUCCESS = '10000';
const UNAVAILABLE = '20000';
const STATES = new Map<string | undefined, Trade['state']>([
  ['TRADE_SUCCESS', 'PAID'],
  ['TRADE_FINISHED', 'PAID'],
  ['TRADE_CLOSED', 'CLOSED'],
]);

/** Alipay's numbers may have letters, digits and underscores. */
function numberOf(id: string): string {
  return id.replaceAll('-', '_');
}

/** A callback and the reply to a query name these fields alike. */
function tradeOf(fields: Record<string, string | undefined>): Trade {
  return {
    state: STATES.get(fields.trade_status) ?? 'WAITING',
    paymentId: fields.out_trade_no?.replaceAll('_', '-') ?? '',
    amount: fromDecimal(fields.total_amount ?? ''),
    // Refusing an odd one would lose a payment that was made.
    tradeId: asOneLine(fields.trade_no ?? '', 256),
  };
}

function problemOf(reply: Reply | NoReply): string {
  if ('problem' in reply) return reply.problem;
  return `Alipay answered ${asOneLine(`${reply.code} ${reply.sub_code}`, 100)}.`;
}

export class Alipay implements PaymentProvider {
  readonly mark = 'alipay';
  readonly account: AlipayAccountStore;
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
    this.account = new AlipayAccountStore(context.vault.cipher('payments.account'));
  }

  async isOn(em: EntityManager): Promise<boolean> {
    return (await this.account.view(em))?.enabled ?? false;
  }

  async pay(em: EntityManager, request: PayRequest): Promise<string> {
    const account = await this.account.read(em);
    if (!account) throw new Error('Alipay is not configured: ask isOn first.');
    return (await sdkOf(account)).pageExecute('alipay.trade.page.pay', 'GET', {
      notifyUrl: request.callbackUrl,
      returnUrl: request.returnUrl,
      timestamp: beijingTime(new Date()),
      bizContent: {
        out_trade_no: numberOf(request.id),
        product_code: 'FAST_INSTANT_TRADE_PAY',
        total_amount: toDecimal(request.amount),
        // It returns inside the signed text of callbacks, where these two separate the fields.
        subject: request.subject.replaceAll(/[&=]/g, ' '),
        time_expire: beijingTime(request.expiresAt),
      },
    });
  }

  async verifyCallback(body: string): Promise<Trade | CallbackRefusal> {
    const account = await this.account.read(this.#context.database.fork());
    const fields = Object.fromEntries(new URLSearchParams(body));
    // The SDK would verify with whichever algorithm the sender names.
    if (!account || fields.sign_type !== 'RSA2') return 'signature';
    // The older method decodes a second time, and so fails on `%` and `+`.
    if (!(await sdkOf(account)).checkNotifySignV2(fields)) return 'signature';
    if (fields.app_id !== account.appId) return 'app';
    if (fields.seller_id !== account.sellerId) return 'seller';
    return tradeOf(fields);
  }

  async query(payment: Payment): Promise<TradeAnswer> {
    const reply = await this.#call('alipay.trade.query', payment);
    if ('code' in reply && reply.code === SUCCESS) return tradeOf(reply);
    if ('code' in reply && reply.sub_code === 'ACQ.TRADE_NOT_EXIST')
      return { state: 'NOT_STARTED' };
    return { state: 'UNREACHABLE', problem: problemOf(reply) };
  }

  async close(payment: Payment): Promise<boolean> {
    const reply = await this.#call('alipay.trade.close', payment);
    return 'code' in reply && reply.code === SUCCESS;
  }

  async refund(payment: Payment, { id, amount }: Refund): Promise<RefundAnswer> {
    const reply = await this.#call('alipay.trade.refund', payment, {
      out_request_no: numberOf(id),
      refund_amount: toDecimal(amount),
    });
    if ('problem' in reply) {
      return { state: reply.mayHaveArrived ? 'DOUBTFUL' : 'OWED', problem: reply.problem };
    }
    if (reply.code === SUCCESS) {
      if (reply.fund_change === 'Y') return { state: 'REFUNDED' };
      return { state: 'DOUBTFUL', problem: 'Alipay took the request, and moved no money.' };
    }
    const isUnknown = reply.code === UNAVAILABLE || reply.sub_code === 'ACQ.SYSTEM_ERROR';
    return { state: isUnknown ? 'DOUBTFUL' : 'OWED', problem: problemOf(reply) };
  }

  async queryRefund(payment: Payment, { id }: Refund): Promise<RefundAnswer> {
    const reply = await this.#call('alipay.trade.fastpay.refund.query', payment, {
      out_request_no: numberOf(id),
    });
    if ('problem' in reply || reply.code !== SUCCESS) {
      return { state: 'DOUBTFUL', problem: problemOf(reply) };
    }
    if (reply.refund_status === 'REFUND_SUCCESS') return { state: 'REFUNDED' };
    return { state: 'OWED', problem: 'Alipay has not made this refund.' };
  }

  async #call(
    method: string,
    { id }: Payment,
    content: Record<string, string> = {},
  ): Promise<Reply | NoReply> {
    const account = await this.account.read(this.#context.database.fork());
    if (!account) return { problem: 'Alipay is not configured.', mayHaveArrived: false };
    const number = numberOf(id);
    const reply = await callGateway(this.#context, account, method, {
      out_trade_no: number,
      ...content,
    });
    const isForeign = 'code' in reply && reply.out_trade_no && reply.out_trade_no !== number;
    return isForeign
      ? { problem: 'The reply is about another trade.', mayHaveArrived: true }
      : reply;
  }
}
