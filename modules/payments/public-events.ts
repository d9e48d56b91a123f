import { type PublicTopic, publicTopic, z } from '../../server/index.ts';
import { PAYMENT_EVENT_KINDS, type PaymentEventKind } from './events.ts';
import type { Payments } from './service.ts';

const amount = z.int().describe("In the currency's smallest unit, such as fen.");

const RefundForm = z.object({
  id: z.string().describe("The refund's id."),
  key: z.string().describe("Its owner's name for it, within the payment."),
  amount,
  state: z.enum(['OWED', 'DOUBTFUL', 'REFUNDED', 'REFUSED', 'SETTLED']).describe('Its state.'),
});

export function publicEvents(service: Payments): PublicTopic[] {
  return [
    publicTopic({
      name: 'payments.payment',
      description: 'One change of a payment or of one of its refunds.',
      source: service.events,
      access: { role: 'VIEWER', tenants: 'none' },
      schema: z.object({
        kind: z
          .enum(Object.keys(PAYMENT_EVENT_KINDS) as PaymentEventKind[])
          .describe('What happened.'),
        paymentId: z.string().describe("The payment's id."),
        reference: z.string().describe("Its owner's id for what is paid, such as an order's."),
        amount,
        state: z.enum(['OPEN', 'ABANDONED', 'CLOSED', 'PAID']).describe("The payment's state."),
        verdict: z
          .enum(['KEPT', 'UNWANTED'])
          .nullable()
          .describe('Null until its owner has acknowledged it.'),
        refund: RefundForm.nullable().describe('Null unless a refund changed.'),
      }),
      toPublic: ({ data: { kind, paymentId, reference, amount, state, verdict, refund } }) => ({
        kind,
        paymentId,
        reference,
        amount,
        state,
        verdict,
        refund: refund && {
          id: refund.id,
          key: refund.key,
          amount: refund.amount,
          state: refund.state,
        },
      }),
    }),
  ];
}
