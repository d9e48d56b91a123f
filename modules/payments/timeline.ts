// What happened to the payments of one owner, and to their refunds.
import {
  isUuid,
  type TimelineEntry,
  type TimelinePart,
  type TimelineReading,
  type TimelineReference,
  type TimelineSource,
  type TimelineThing,
} from '../../server/index.ts';
import { Payment, type PaymentState, Refund, type RefundState } from './entities.ts';
import { CLOSE_JOB } from './jobs/close.ts';
import { REFUND_JOB } from './jobs/refund.ts';
import { toDecimal } from './money.ts';

/** With the owner's job, it is the kind of what was paid for. Either side may refer to it. */
const OWNER_KIND = 'payment-of:';

type Owner = Pick<Payment, 'reference'> & Partial<Pick<Payment, 'job'>>;

/** No time is stored for these, so the opening tells of them. */
const UNPAID: Partial<Record<PaymentState, string>> = {
  OPEN: 'It still waits for the buyer.',
  ABANDONED: 'It has since been given up, and the provider is asked until it ends.',
  CLOSED: 'It has since been closed unpaid.',
};

const UNMADE: Partial<Record<RefundState, string>> = {
  OWED: 'The refund is not made yet, and is tried again.',
  DOUBTFUL: 'The refund may have been made, and a query will settle that.',
  REFUSED: 'The provider refused the refund for good.',
};

function paymentOf(id: string): TimelineThing {
  return { kind: 'payment', id };
}

function ownerOf({ job, reference }: Payment): TimelineThing {
  return { kind: OWNER_KIND + job, id: reference };
}

function paymentEntries(payment: Payment): TimelineEntry[] {
  const { id, provider, state, createdAt, paidAt, tradeId } = payment;
  const amount = toDecimal(payment.amount);
  const subject = paymentOf(id);
  const opened: TimelineEntry = {
    key: id,
    at: createdAt,
    kind: 'REQUEST',
    summary: `A payment of ${amount} was opened with ${provider}.`,
    detail: UNPAID[state],
    subject,
    links: [ownerOf(payment)],
  };
  if (!paidAt) return [opened];
  const summary = `The money arrived: ${amount} through ${provider}.`;
  const detail = tradeId && `The provider's id for it is ${tradeId}.`;
  return [opened, { key: `${id} paid`, at: paidAt, kind: 'DECISION', summary, detail, subject }];
}

function refundEntries(refund: Refund): TimelineEntry[] {
  const { id, state, sentAt, refundedAt, settledAt, attemptCount } = refund;
  const amount = toDecimal(refund.amount);
  const standing = [UNMADE[state], refund.problem].filter(Boolean).join('\n') || null;
  const facts: Omit<TimelineEntry, 'subject'>[] = [
    {
      key: id,
      at: refund.createdAt,
      kind: 'DECISION',
      summary:
        refund.key === '_unwanted'
          ? `The payment came too late, or a second time, so ${amount} became owed.`
          : `A refund of ${amount} became owed.`,
      detail: sentAt ? null : standing,
      links: [paymentOf(refund.paymentId)],
    },
  ];
  if (sentAt) {
    const summary = `The refund was last sent to the provider. Its count of ended tries is ${attemptCount}.`;
    // The end of the request may be written just after its result.
    const at = refundedAt && refundedAt < sentAt ? refundedAt : sentAt;
    facts.push({ key: `${id} sent`, at, kind: 'CALL', summary, detail: standing });
  }
  if (refundedAt) {
    const summary = `The provider made the refund of ${amount}.`;
    facts.push({ key: `${id} made`, at: refundedAt, kind: 'DECISION', summary });
  }
  if (settledAt) {
    const summary = 'The refund was settled by hand.';
    facts.push({
      key: `${id} settled`,
      at: settledAt,
      kind: 'INTERVENTION',
      summary,
      detail: refund.note,
    });
  }
  return facts.map((entry) => ({ ...entry, subject: { kind: 'refund', id } }));
}

function referenceToPayment({ id, job, state, announcedAt }: Payment): TimelineReference {
  const data = { paymentId: id };
  return {
    ...paymentOf(id),
    jobs: [
      { name: job, data, onlyFailed: !announcedAt },
      { name: CLOSE_JOB, data, onlyFailed: state !== 'ABANDONED' },
    ],
    alertKeys: ['unacknowledged', 'unwanted', 'mismatch'].map((name) => `payments.${name}.${id}`),
  };
}

function referenceToRefund({ id, state }: Refund): TimelineReference {
  const onlyFailed = state === 'REFUNDED' || state === 'REFUSED';
  return {
    kind: 'refund',
    id,
    jobs: [{ name: REFUND_JOB, data: { refundId: id }, onlyFailed }],
    alertKeys: ['refund', 'twice', 'refused'].map((name) => `payments.${name}.${id}`),
  };
}

async function read(owners: Owner[], { em, limit }: TimelineReading): Promise<TimelinePart> {
  if (owners.length === 0) return { entries: [] };
  // Unsorted, so that only the indexes of owners and of payments can serve.
  const options = { limit: limit + 1, disableIdentityMap: true };
  const found = await em.find(Payment, { $or: owners }, options);
  if (found.length === 0) return { entries: [] };
  const payments = found.slice(0, limit);
  const owed = await em.find(Refund, { paymentId: payments.map(({ id }) => id) }, options);
  const refunds = owed.slice(0, limit);
  return {
    entries: [...payments.flatMap(paymentEntries), ...refunds.flatMap(refundEntries)],
    references: [
      ...payments.flatMap((payment) => [ownerOf(payment), referenceToPayment(payment)]),
      ...refunds.map(referenceToRefund),
    ],
    isCut: found.length > limit || owed.length > limit,
  };
}

export const timeline: TimelineSource = {
  access: { role: 'VIEWER', tenants: 'none' },
  cost: 5000,
  async find(text, reading) {
    const { em } = reading;
    const owners: Owner[] = [{ reference: text }];
    // Alipay's statements have `_` for `-`.
    const id = text.replaceAll('_', '-');
    if (isUuid(id)) {
      const refund = await em.findOne(Refund, id);
      const payment = await em.findOne(Payment, refund?.paymentId ?? id);
      if (payment) owners.push({ reference: payment.reference, job: payment.job });
    }
    return read(owners, reading);
  },
  follow(references, reading) {
    const owners = references
      .filter(({ kind }) => kind.startsWith(OWNER_KIND))
      .map(({ kind, id }) => ({ reference: id, job: kind.slice(OWNER_KIND.length) }));
    return read(owners, reading);
  },
};
