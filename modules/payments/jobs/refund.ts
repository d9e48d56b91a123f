import { raw } from '@mikro-orm/core';
import { Deferral, type EntityManager, type Job } from '../../../server/index.ts';
import { Payment, Refund } from '../entities.ts';
import type { PaymentProvider, RefundAnswer } from '../providers/provider.ts';
import type { Payments } from '../service.ts';
import { PERSISTENT } from './limits.ts';

export const REFUND_JOB = 'payments.refund';

/** REFUNDED is final, even if the job runs twice at once. */
function unfinished({ id }: Refund): { id: string; refundedAt: null } {
  return { id, refundedAt: null };
}

async function attempt(
  em: EntityManager,
  provider: PaymentProvider,
  payment: Payment,
  refund: Refund,
): Promise<RefundAnswer> {
  if (refund.state === 'DOUBTFUL') {
    const answer = await provider.queryRefund(payment, refund);
    if (answer.state !== 'OWED') return answer;
  }
  // A worker that dies after this write may have reached the provider.
  await em.nativeUpdate(Refund, unfinished(refund), { state: 'DOUBTFUL' });
  return provider.refund(payment, refund);
}

/** Sends a refund until the provider has made it. */
export function refundJob({ context, providers }: Payments): Job<{ refundId: string }> {
  return {
    name: REFUND_JOB,
    ...PERSISTENT,
    async run({ refundId }) {
      const em = context.database.fork();
      const refund = await em.findOne(Refund, refundId);
      if (!refund || refund.state === 'REFUNDED') return;
      const payment = await em.findOneOrFail(Payment, refund.paymentId);
      const provider = providers.find(payment.provider);
      const answer: RefundAnswer = provider
        ? await attempt(em, provider, payment, refund)
        : { state: refund.state, problem: 'No module that is on has its provider.' };
      const made = { problem: null, waitingSince: null, refundedAt: raw('clock_timestamp()') };
      await em.nativeUpdate(Refund, unfinished(refund), {
        ...answer,
        ...(answer.state === 'REFUNDED' && made),
        attemptCount: refund.attemptCount + 1,
      });
      if (answer.state === 'REFUNDED') return;
      // Planned, as the overdue job alerts about this with more to say.
      const seconds = Math.min(2 ** refund.attemptCount, context.settings.maxRetrySeconds);
      throw new Deferral(seconds, { planned: true });
    },
  };
}
