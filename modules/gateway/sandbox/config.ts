import { wholeNumber, z } from '../../../server/index.ts';

const LONGEST_DELAY_MS = 3_600_000;
const MOST_ITEMS = 10_000;
export const MAX_ICCID_LENGTH = 64;

/** `before` and `after` say whether the call was applied when the fault struck. */
export const FAULT_KINDS = [
  'refuse',
  'error-before',
  'error-after',
  'hang-before',
  'hang-after',
  'cut-before',
  'cut-after',
  'broken',
  'pending',
  'hang-late',
] as const;
export type FaultKind = (typeof FAULT_KINDS)[number];

const faultKind = z.enum(FAULT_KINDS, `must be one of ${FAULT_KINDS.join(', ')}`);
const iccid = z.string().min(1).max(MAX_ICCID_LENGTH);
const delayMs = wholeNumber(0, LONGEST_DELAY_MS);
const RATE_ADVICE = 'must be a rate from 0 to 1';
const rate = z.number(RATE_ADVICE).min(0, RATE_ADVICE).max(1, RATE_ADVICE);
const refusal = z
  .strictObject({
    code: z.union([z.string().max(256), z.number()]),
    message: z.string().max(10_000),
  })
  .partial();

const scriptedFault = z.strictObject({
  kind: faultKind,
  /** It waits for a call of this operation, or about this card. */
  operation: z.string().optional(),
  iccid: iccid.optional(),
  /** How many calls it strikes; 1 by default. */
  times: wholeNumber(1, 1_000_000).optional(),
  ...refusal.shape,
  landAfterMs: delayMs.optional(),
});
export type ScriptedFault = z.infer<typeof scriptedFault>;

const card = z.strictObject({
  state: z.enum(['ACTIVE', 'STOPPED']),
  usedBytes: wholeNumber(0, Number.MAX_SAFE_INTEGER),
  verified: z.boolean(),
});
export type Card = z.infer<typeof card>;

const config = z
  .strictObject({
    /** Calls served in a sliding second; null for no limit. */
    limit: wholeNumber(0, 1_000_000).nullable(),
    /** Calls served from now on, as in a day; null for no quota. Setting it begins a new day. */
    quota: wholeNumber(0, 1_000_000_000).nullable(),
    /** A call is applied as it arrives, and answered this much later. */
    latencyMs: delayMs,
    /** Starts the random faults' sequence again. */
    seed: wholeNumber(0, 2 ** 32 - 1),
    /** The share of calls that each fault strikes. Replaces all earlier rates. */
    faults: z.partialRecord(faultKind, rate).refine(
      // Tenths that add up to 1 may come out a little above it.
      (rates) => Object.values(rates).reduce((sum, one) => sum + one, 0) <= 1 + 1e-9,
      'must have rates that add up to at most 1',
    ),
    /** Faults for the next calls, ahead of the rates. Replaces what is left of the last script. */
    script: z.array(scriptedFault).max(MOST_ITEMS),
    /** What `refuse` answers, unless its script says otherwise. */
    refusal,
    /** When the switch of a `pending` or `hang-late` lands, unless its script says otherwise. */
    landAfterMs: delayMs,
    /** Sets facts of cards, by ICCID. */
    cards: z.record(iccid, card.partial()),
  })
  .partial();

/** What is left out stays as it is. */
export type SandboxConfig = z.infer<typeof config>;

export class BadConfig extends Error {
  /** Such as `faults.broken`. */
  readonly path: string;
  readonly problem: string;

  constructor(path: string, problem: string) {
    super(`The sandbox's ${path || 'configuration'} is not valid: ${problem}.`);
    this.path = path;
    this.problem = problem;
  }
}

export function parseConfig(input: unknown): SandboxConfig {
  const result = config.safeParse(input);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw new BadConfig(issue?.path.join('.') ?? '', issue?.message ?? 'it has the wrong form');
}
