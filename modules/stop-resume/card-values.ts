// What a carrier calls a card and its state.
import { asOneLine, trimmedLine, z } from '../../server/index.ts';
import type { CardState } from './states.ts';

const MAX_LENGTH = 128;
const NOT_A_NUMBER = 'must be 3 to 20 digits, with or without a + before them';

export const carrierReference: z.ZodType<string, string> = trimmedLine(MAX_LENGTH);
export const phoneNumber: z.ZodType<string, string> = z
  .string()
  .trim()
  .regex(/^\+?\d{3,20}$/, NOT_A_NUMBER);

/** Carriers send ids and states as numbers too. */
const said = z.union([z.string(), z.number().transform(String)]);
const carrierState = said
  .transform((word) => asOneLine(word, MAX_LENGTH) || null)
  .nullable()
  .catch(null);

/** The `data` of LOOK_UP_CARD. A value that is missing, or no good, is null. */
export const lookUpReply = z
  .object({
    reference: said.pipe(carrierReference).nullable().catch(null),
    phoneNumber: said.pipe(phoneNumber).nullable().catch(null),
    carrierState,
  })
  .catch({ reference: null, phoneNumber: null, carrierState: null });

/** The `data` of QUERY_STATUS. With only the carrier's own word, the state is UNKNOWN. */
export const statusReply: z.ZodType<{ state: CardState; carrierState: string | null }> = z
  .object({
    state: z.enum(['ACTIVE', 'STOPPED', 'UNKNOWN']).catch('UNKNOWN'),
    carrierState,
  })
  .refine(({ state, carrierState }) => state !== 'UNKNOWN' || carrierState !== null);
