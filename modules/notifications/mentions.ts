import { parse, ValidationError, z } from '../../server/index.ts';
import type { AnyKind, Mentions } from './kinds/kind.ts';

const MAX_PEOPLE = 20;
const SHOWN_DIGITS = 4;

const phoneNumber = z
  .string()
  .regex(/^\+?\d[\d-]{4,18}\d$/, 'must be phone numbers without spaces, such as 13800001111');

export type MentionsInput = { [Part in keyof Mentions]?: Mentions[Part] | null };

function listOf(rule: z.ZodType<string, string>): z.ZodType<string[]> {
  return z
    .array(z.string().trim().pipe(rule))
    .max(MAX_PEOPLE, `must name at most ${MAX_PEOPLE} people`)
    .nullish()
    .transform((items) => [...new Set(items)]);
}

/** Undefined if it names nobody. */
export function parseMentions(
  { mark, mentionRules }: AnyKind,
  input: MentionsInput | null | undefined,
): Mentions | undefined {
  if (!input?.userIds?.length && !input?.phoneNumbers?.length && !input?.everyone) return undefined;
  if (!mentionRules)
    throw ValidationError.at('mentions', `must be left out: ${mark} cannot mention people`);
  const noPhoneNumber = z
    .string()
    .refine(() => false, `must be left out: ${mark} mentions people only by their ids`);
  const rule = z.object({
    userIds: listOf(mentionRules.userId),
    phoneNumbers: listOf(mentionRules.takesPhoneNumbers ? phoneNumber : noPhoneNumber),
    everyone: z.boolean().nullish().transform(Boolean),
  });
  return parse(rule, input, ['mentions']);
}

/** The audit trail is kept for good, and is not encrypted, so it gets no whole phone number. */
export function mentionsForAudit({ userIds, phoneNumbers, everyone }: Mentions): string[] {
  const ends = phoneNumbers.map((number) => `…${number.slice(-SHOWN_DIGITS)}`);
  return [...userIds, ...ends, ...(everyone ? ['@all'] : [])];
}
