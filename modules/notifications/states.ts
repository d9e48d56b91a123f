export const NOTIFICATION_STATES = [
  'HELD',
  'READY',
  'CLAIMED',
  'SENDING',
  'ACCEPTED',
  'RETRY_WAIT',
  'FAILED_RETRYABLE',
  'PAUSED_CONFIGURATION',
  'UNKNOWN',
  'CLOSED',
  'DISCARDED',
] as const;
export type NotificationState = (typeof NOTIFICATION_STATES)[number];

export type AttemptOutcome = 'ACCEPTED' | 'NOT_SENT' | 'THROTTLED' | 'REFUSED' | 'UNKNOWN';

/** These certainly did not arrive, so sending them again is safe. */
export const RESTORABLE: NotificationState[] = ['PAUSED_CONFIGURATION', 'FAILED_RETRYABLE'];

/** No worker holds these, and they may yet be sent. */
export const DISCARDABLE: NotificationState[] = ['HELD', 'READY', 'RETRY_WAIT', ...RESTORABLE];

const MAX_JITTER = 0.2;

/** What one send came to. */
export interface Verdict {
  outcome: AttemptOutcome;
  /** For THROTTLED or UNKNOWN: how long the receiver wants to be left alone, if it has said so. */
  waitSeconds?: number;
  /**
   * For NOT_SENT: the receiver works, but will not take this message. It goes to an operator without
   * a retry, and by itself does not make the channel FAILING.
   */
  isContentRefused?: boolean;
  /** The receiver's own code. Never its message, which may quote a secret. */
  vendorCode?: string;
}

export interface History {
  failureCount: number;
  inDoubt: boolean;
  /** Since it was reported or last restored. */
  ageMs: number;
}

export interface Step {
  state: NotificationState;
  failureCount: number;
  inDoubt: boolean;
  /** Until it is due again. Null: it will not be. */
  delayMs: number | null;
}

export type Policy = Record<'retryBaseSeconds' | 'maxAttempts' | 'maxThrottledAgeSeconds', number>;

/** How long the receiver is to be left alone: 0 if it has not asked for that. */
export function throttledForMs({ outcome, waitSeconds }: Verdict, policy: Policy): number {
  const hasAsked = outcome === 'THROTTLED' || (outcome === 'UNKNOWN' && waitSeconds !== undefined);
  return hasAsked ? Math.max(waitSeconds ?? policy.retryBaseSeconds, 1) * 1000 : 0;
}

/** One that may have arrived never ends in a state from which an operator would resend it. */
export function giveUp({ failureCount, inDoubt }: History, state: NotificationState): Step {
  return { state: inDoubt ? 'UNKNOWN' : state, failureCount, inDoubt, delayMs: null };
}

function retryOrGiveUp(before: History, policy: Policy, random: number): Step {
  const history = { ...before, failureCount: before.failureCount + 1 };
  const { failureCount, inDoubt } = history;
  if (failureCount >= policy.maxAttempts) return giveUp(history, 'FAILED_RETRYABLE');
  const delayMs = policy.retryBaseSeconds * 1000 * 2 ** (failureCount - 1);
  return {
    state: 'RETRY_WAIT',
    failureCount,
    inDoubt,
    delayMs: delayMs * (1 + random * MAX_JITTER),
  };
}

/** Where a send leads. */
export function stepAfter(
  verdict: Verdict,
  history: History,
  dropsDuplicates: boolean,
  policy: Policy,
  random: number = Math.random(),
): Step {
  const { failureCount, inDoubt } = history;
  const waitMs = throttledForMs(verdict, policy);
  const wouldBeTooOld = waitMs > 0 && history.ageMs + waitMs > policy.maxThrottledAgeSeconds * 1000;
  switch (verdict.outcome) {
    case 'ACCEPTED':
      return { state: 'ACCEPTED', failureCount, inDoubt: false, delayMs: null };
    case 'REFUSED':
      return giveUp(history, 'PAUSED_CONFIGURATION');
    case 'NOT_SENT':
      if (verdict.isContentRefused) return giveUp(history, 'FAILED_RETRYABLE');
      return retryOrGiveUp(history, policy, random);
    case 'UNKNOWN': {
      const doubtful = { ...history, inDoubt: true };
      if (!dropsDuplicates || wouldBeTooOld) return giveUp(doubtful, 'UNKNOWN');
      const step = retryOrGiveUp(doubtful, policy, random);
      return step.delayMs === null ? step : { ...step, delayMs: Math.max(step.delayMs, waitMs) };
    }
    case 'THROTTLED':
      if (wouldBeTooOld) return giveUp(history, 'FAILED_RETRYABLE');
      return { state: 'RETRY_WAIT', failureCount, inDoubt, delayMs: waitMs };
  }
}
