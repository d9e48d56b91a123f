import { OutsideCallsPaused } from '../../../server/index.ts';
import type { OutboundFailure, OutboundResponse } from '../../../server/public/http.ts';
import type { Destination } from '../destinations.ts';
import type { Message } from '../kinds/kind.ts';
import type { Context } from '../settings.ts';
import type { AttemptOutcome, Verdict } from '../states.ts';
import type { Outcome } from './leases.ts';
import type { PauseAlert } from './pause-alert.ts';

const MAX_REPLY_BYTES = 16 * 1024;
const PAUSED = 'Outside calls were paused just before it left.';
const CONTENT_REFUSED = "The receiver refused this message's content";

const PROBLEMS: Partial<Record<AttemptOutcome, string>> = {
  NOT_SENT: 'The receiver did not take the message',
  THROTTLED: 'The receiver asked for a pause',
  REFUSED: "The receiver refused the channel's credential or address",
  UNKNOWN: 'The reply does not show whether the message was taken',
};

function describe(verdict: Verdict, { status }: OutboundResponse): Outcome {
  const problem = verdict.isContentRefused ? CONTENT_REFUSED : PROBLEMS[verdict.outcome];
  const code = verdict.vendorCode ? `, code ${verdict.vendorCode}` : '';
  return {
    ...verdict,
    httpStatus: status,
    problem: problem ? `${problem} (HTTP ${status}${code}).` : null,
  };
}

function withheld(problem: string): Outcome {
  return { outcome: 'NOT_SENT', problem, isWithheld: true };
}

function describeFailure({ outcome, reason, message: problem }: OutboundFailure): Outcome {
  if (outcome === 'possibly-sent') return { outcome: 'UNKNOWN', problem };
  if (reason === 'WITHHELD') return withheld(problem);
  return { outcome: reason === 'ADDRESS_REFUSED' ? 'REFUSED' : 'NOT_SENT', problem };
}

export interface Permission {
  mayLeave: () => boolean;
  /** Set if the message is this alert. */
  alert: PauseAlert | undefined;
}

/** One request, and what came of it. It never rejects. */
export async function send(
  { outbound, settings, log }: Context,
  { kind, target }: Destination,
  message: Message,
  { mayLeave, alert }: Permission,
): Promise<Outcome> {
  let ifKindFails: AttemptOutcome = 'REFUSED';
  const limits = { timeoutMs: settings.timeoutSeconds * 1000, mayLeave };
  try {
    if ('session' in kind) {
      const session = await kind.session(target, message);
      ifKindFails = 'UNKNOWN';
      const result = await outbound.exchange({ ...session, ...limits }, alert);
      return result.outcome === 'answered' ? result.answer : describeFailure(result);
    }
    const request = kind.request(message, target, new Date());
    const sending = outbound.send(
      {
        ...request,
        headers: { 'content-type': 'application/json; charset=utf-8', ...request.headers },
        maxReplyBytes: MAX_REPLY_BYTES,
        ...limits,
      },
      alert,
    );
    ifKindFails = 'UNKNOWN';
    const result = await sending;
    if (result.outcome !== 'answered') return describeFailure(result);
    return describe(kind.judge(result), result);
  } catch (error) {
    if (error instanceof OutsideCallsPaused) return withheld(PAUSED);
    // Its message may quote the target, so only the place where it was thrown is logged.
    const at =
      error instanceof Error ? /^\s+at .*/m.exec(error.stack ?? '')?.[0].trim() : undefined;
    log.error({ kind: kind.mark, at }, 'a channel kind threw an error');
    return { outcome: ifKindFails, problem: `The code of the kind ${kind.mark} failed.` };
  }
}
