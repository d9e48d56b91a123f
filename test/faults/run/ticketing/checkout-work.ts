import { setTimeout as sleep } from 'node:timers/promises';
import { graphql } from '../../../generated/gql.ts';
import type { AlipayStandIn, AlipayTrade } from '../../../support/alipay.ts';
import type { Actor, Step, Work } from '../actor.ts';
import { FINISHED, LOW_BALANCE } from './provider.ts';
import { type Order, openSales } from './sales-work.ts';

const CALLBACK_PAUSES_MS = [250, 500, 1000, 2000, 4000];
// So that a short run has both. Few lack balance, as those are tried again until the run ends.
const FIRST_REFUSALS = [LOW_BALANCE, FINISHED];

const PAY = graphql(`
  mutation FaultPay($input: TicketOrderPayInput!) {
    result: ticketOrderPay(input: $input) { __typename ... on Payment { id amount payUrl } }
  }
`);
const CANCEL = graphql(`
  mutation FaultCancel($id: ID!) {
    result: ticketOrderCancel(input: { id: $id }) { __typename ... on TicketOrder { state } }
  }
`);
const REFUND = graphql(`
  mutation FaultRefund($input: TicketOrderRefundInput!) {
    result: ticketOrderRefund(input: $input) { __typename ... on TicketOrder { state } }
  }
`);

async function openPayment(actor: Actor, { id, price }: Order) {
  const result = await actor.perform({
    kind: 'ticketOrderPay',
    key: id,
    document: PAY,
    variables: { input: { id, provider: 'alipay', returnUrl: 'https://shop.example.com/paid' } },
    header: true,
    refusals: ['ConflictError'],
    claims: (answer) => [
      {
        kind: 'payment',
        key: id,
        facts: 'id' in answer ? { id: answer.id, amount: price } : 'absent',
      },
    ],
  });
  return 'payUrl' in result ? result.payUrl : undefined;
}

function cancel(actor: Actor, { id }: Order) {
  return actor.perform({
    kind: 'ticketOrderCancel',
    key: id,
    document: CANCEL,
    variables: { id },
    refusals: ['ConflictError'],
    claims: (answer) => [{ kind: 'close', key: id, facts: 'state' in answer ? {} : 'absent' }],
  });
}

function refund(actor: Actor, { id, tickets }: Order) {
  const some = tickets.slice(0, actor.random.between(1, tickets.length));
  const amount = some.reduce((sum, { price }) => sum + price, 0);
  return actor.perform({
    kind: 'ticketOrderRefund',
    key: id,
    document: REFUND,
    variables: { input: { id, ticketIds: some.map((ticket) => ticket.id) } },
    header: true,
    refusals: ['ConflictError'],
    claims: (answer) => [
      { kind: 'refund', key: id, facts: 'state' in answer ? { amount } : 'absent' },
    ],
  });
}

/** Buyers who pay, cancel, do both at once, or walk away, and some who want their money back. */
export function ticketWork(alipay: AlipayStandIn) {
  const buyerOf = openSales();
  const unopened = new Set<string>();
  const refusals = [...FIRST_REFUSALS];

  /** As Alipay does, it repeats a callback that was not taken, and then gives up. */
  const callBack = async (trade: AlipayTrade) => {
    for (const pauseMs of CALLBACK_PAUSES_MS) {
      if ((await alipay.notify(trade).catch(() => 'failure')) === 'success') return;
      await sleep(pauseMs);
    }
  };

  const work: Work = async (actor) => {
    const { random } = actor;
    const buy = buyerOf(actor);
    const paid: { order: Order; trade: AlipayTrade }[] = [];
    const pay = async (payUrl: string) => {
      const callbacks = random.pick([0, 1, 1, 1, 2]);
      const { paid: isPaid, trade } = await alipay.pay(payUrl, { callbacks: 0 });
      if (random.chance(0.15)) trade.refusal = FINISHED;
      for (let count = 0; isPaid && count < callbacks; count++) void callBack(trade);
      return isPaid && trade;
    };
    const checkOut = async (order: Order) => {
      const payUrl = await openPayment(actor, order);
      if (!payUrl) return;
      const ending = random.weighted<Step>([
        [
          6,
          async () => {
            const trade = await pay(payUrl);
            if (trade) paid.push({ order, trade });
          },
        ],
        [1, () => Promise.all([pay(payUrl), cancel(actor, order)])],
        [1, () => cancel(actor, order).then(() => pay(payUrl))],
        [1, async () => alipay.visit(payUrl)],
        [0.5, async () => unopened.add(payUrl)],
      ]);
      await ending();
    };
    const askForRefund = async ({ order, trade }: (typeof paid)[number]) => {
      const refusal = trade.refusal ? undefined : refusals.shift();
      trade.refusal ??= refusal;
      const result = await refund(actor, order);
      if (refusal && !('state' in result)) refusals.push(refusal);
    };
    const shop = async () => {
      const earlier = paid.pop();
      if (earlier && random.chance(0.6)) await askForRefund(earlier);
      const order = await buy();
      if (!order || random.chance(0.1)) return;
      await (random.chance(0.15) ? cancel(actor, order) : checkOut(order));
    };
    return [[4, shop]];
  };

  /** Alipay cannot close a link that was never opened, and the run would wait 90 s for its expiry. */
  const openLinks = async () => {
    for (const payUrl of unopened) alipay.visit(payUrl);
    unopened.clear();
  };
  return { work, openLinks };
}
