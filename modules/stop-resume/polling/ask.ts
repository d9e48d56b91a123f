import { type CallRequest, CarrierCallError } from '../../gateway/index.ts';
import { type CalledCard, callForCard } from '../card-calls.ts';
import type { Card } from '../entities.ts';
import type { Context } from '../settings.ts';
import type { CardError } from '../states.ts';
import { CHECKS, type Check, type Fact } from './checks.ts';

/** A card as it was read before the carrier was asked. */
export type AskedCard = CalledCard & Pick<Card, 'version'>;

export type CheckOutcome = { fact: Fact } | { problem: Omit<CardError, 'at'> };
export type CheckResult = CheckOutcome & { card: AskedCard; check: Check; askedAt: Date };

export type AskOptions = Pick<
  CallRequest,
  'background' | 'alwaysEnforced' | 'canWait' | 'exemption' | 'maxWaitMs' | 'signal'
> & {
  /** The database's time. */
  now: () => Date;
  /** An attempt is about to leave. Throwing ends the call unsent. */
  onPermit?: () => void;
};

/** Goes on from one reading of the database's clock, and is never ahead of it. */
export function clockFrom(reading: Date): () => Date {
  const readAt = performance.now();
  return () => new Date(reading.getTime() + performance.now() - readAt);
}

function findingOf(check: Check, data: unknown): CheckOutcome {
  const { reply, expected } = CHECKS[check];
  const fact = reply.safeParse(data).data;
  if (fact) return { fact };
  const message = `The carrier reported success without ${expected}.`;
  return { problem: { category: 'UPSTREAM_FAULT', code: null, message } };
}

/** Throws only what says nothing of the card, such as `RateLimitedError`. */
export async function ask(
  context: Context,
  card: AskedCard,
  check: Check,
  { now, onPermit, ...limiting }: AskOptions,
): Promise<CheckResult> {
  let askedAt = now();
  const before = (): void => {
    onPermit?.();
    askedAt = now();
  };
  try {
    const { data } = await callForCard(context, card, {
      ...limiting,
      operation: CHECKS[check].operation,
      observer: { before },
    });
    return { card, check, askedAt, ...findingOf(check, data) };
  } catch (error) {
    if (!(error instanceof CarrierCallError)) throw error;
    const { category, carrierCode: code, message } = error;
    return { card, check, askedAt, problem: { category, code, message } };
  }
}
