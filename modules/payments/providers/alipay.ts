import { randomUUID } from 'node:crypto';
import { asOneLine, type EntityManager, ValidationError } from '../../../server/index.ts';
import type { Payment, Refund } from '../entities.ts';
import { fromDecimal, toDecimal } from '../money.ts';
import type { Context } from '../settings.ts';
import { type AlipayAccountChange, AlipayAccountStore } from './alipay-account.ts';
import { beijingTime, callGateway, type NoReply, type Reply, sdkOf } from './alipay-gateway.ts';
import { verifiedForm } from './alipay-signatures.ts';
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
const NO_TRADE = 'ACQ.TRADE_NOT_EXIST';
const RETURN_URL_LENGTH = 256;
/** A refund that gets one of these can never be made through Alipay. */
const FINAL_REFUSALS = new Set([
  'ACQ.TRADE_HAS_FINISHED',
  'ACQ.TRADE_HAS_CLOSE',
  'ACQ.BUYER_NOT_EXIST',
  'ACQ.BUYER_ERROR',
  'ACQ.NOT_ALLOW_PARTIAL_REFUND',
  'ACQ.ONLINE_TRADE_VOUCHER_NOT_ALLOW_REFUND',
]);
const STATES = new Map<string | undefined, Trade['state']>([
  ['TRADE_SUCCESS', 'PAID'],
  ['TRADE_FINISHED', 'PAID'],
  ['TRADE_CLOSED', 'CLOSED'],
]);

/** Alipay's numbers may have letters, digits and underscores. */
function numberOf(id: string): string {
  return id.replaceAll('-', '_');
}

/** Alipay needs a subject, and forbids these three: two of them separate what a callback signs. */
function subjectOf({ id, subject }: PayRequest): string {
  return subject.replaceAll('/', '／').replaceAll('&', '＆').replaceAll('=', '＝') || numberOf(id);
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
  const explanation = reply.sub_msg && ` (${asOneLine(reply.sub_msg, 200)})`;
  const answered = `Alipay answered ${asOneLine(`${reply.code} ${reply.sub_code}`, 100)}${explanation}.`;
  if (reply.sub_code !== 'ACQ.TRADE_HAS_CLOSE') return answered;
  return `${answered} The trade was refunded whole elsewhere, so the buyer may have the money.`;
}

export class Alipay implements PaymentProvider {
  readonly mark = 'alipay';
  // Alipay takes 1 minute to 15 days. The margins are for the buyer's way there, and for its clock.
  readonly linkSeconds = { min: 90, max: 15 * 86_400 - 300 };
  readonly refundPauses = { betweenSeconds: 3, beforeQuerySeconds: 10 };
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
    if (request.returnUrl.length > RETURN_URL_LENGTH) {
      const limit = `must have at most ${RETURN_URL_LENGTH} characters for Alipay`;
      throw ValidationError.at('returnUrl', limit);
    }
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
        subject: subjectOf(request),
        time_expire: beijingTime(request.expiresAt),
      },
    });
  }

  async verifyCallback(body: string): Promise<Trade | CallbackRefusal> {
    const account = await this.account.read(this.#context.database.fork());
    const fields = account && verifiedForm(body, account.alipayPublicKey);
    if (!fields) return 'signature';
    if (fields.app_id !== account.appId) return 'app';
    if (fields.seller_id !== account.sellerId) return 'seller';
    return tradeOf(fields);
  }

  async query(payment: Payment): Promise<TradeAnswer> {
    const reply = await this.#call('alipay.trade.query', payment);
    if ('code' in reply && reply.code === SUCCESS) return tradeOf(reply);
    if ('code' in reply && reply.sub_code === NO_TRADE) return { state: 'NOT_STARTED' };
    return { state: 'UNREACHABLE', problem: problemOf(reply) };
  }

  async close(payment: Payment): Promise<boolean> {
    const reply = await this.#call('alipay.trade.close', payment);
    return 'code' in reply && reply.code === SUCCESS;
  }

  async refund(
    payment: Payment,
    { id, amount }: Refund,
    mayLeave: () => boolean,
  ): Promise<RefundAnswer> {
    const content = { out_request_no: numberOf(id), refund_amount: toDecimal(amount) };
    const reply = await this.#call('alipay.trade.refund', payment, content, mayLeave);
    if ('problem' in reply) {
      return { state: reply.mayHaveArrived ? 'DOUBTFUL' : 'OWED', problem: reply.problem };
    }
    if (reply.code === SUCCESS) {
      if (reply.fund_change === 'Y') return { state: 'REFUNDED' };
      return { state: 'DOUBTFUL', problem: 'Alipay took the request, and moved no money.' };
    }
    if (FINAL_REFUSALS.has(reply.sub_code)) return { state: 'REFUSED', problem: problemOf(reply) };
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

  /**
   * Asks about a trade that does not exist. A signed "no such trade" shows that each side takes the
   * other's signature. Returns the problem, if there is one.
   */
  async test(em: EntityManager, change: AlipayAccountChange): Promise<string | undefined> {
    const account = await this.account.preview(em, change);
    const content = { out_trade_no: numberOf(randomUUID()) };
    const reply = await callGateway(this.#context, account, 'alipay.trade.query', content);
    return 'code' in reply && reply.sub_code === NO_TRADE ? undefined : problemOf(reply);
  }

  async #call(
    method: string,
    { id }: Payment,
    content: Record<string, string> = {},
    mayLeave?: () => boolean,
  ): Promise<Reply | NoReply> {
    const account = await this.account.read(this.#context.database.fork());
    if (!account) return { problem: 'Alipay is not configured.', mayHaveArrived: false };
    const number = numberOf(id);
    const bizContent = { out_trade_no: number, ...content };
    const reply = await callGateway(this.#context, account, method, bizContent, mayLeave);
    const isForeign = 'code' in reply && reply.out_trade_no && reply.out_trade_no !== number;
    return isForeign
      ? { problem: 'The reply is about another trade.', mayHaveArrived: true }
      : reply;
  }
}
