import { oneLine, PLATFORM_TENANT, z } from '../../server/index.ts';
import { FAILURE_REASONS } from './content.ts';
import { type Matcher, SEVERITIES } from './matcher.ts';

const MAX_LIST_LENGTH = 1000;

type OptionalList<Item> = z.ZodOptional<z.ZodNullable<z.ZodType<Item[], Item[]>>>;

/** A condition's list, without repeats. An empty one could be meant as all or as none. */
export function listOf<Item>(item: z.ZodType<Item, Item>): OptionalList<Item> {
  return z
    .array(item)
    .min(1, 'must name at least one, or be left out')
    .max(MAX_LIST_LENGTH, `must name at most ${MAX_LIST_LENGTH}`)
    .transform((items) => [...new Set(items)])
    .nullish();
}

export const matcherRules = {
  tenantIds: listOf(oneLine()),
  severities: listOf(z.enum(SEVERITIES)),
  reasons: listOf(z.enum(FAILURE_REASONS)),
  origins: listOf(z.enum(['FAILURE', 'MESSAGE', 'ALERT', 'TEST'])),
};

/** Refuses conditions that would not match what they name. */
export function checkMatcher(
  { tenantIds, reasons, origins }: Matcher,
  context: z.RefinementCtx,
): void {
  const refuse = (field: keyof Matcher, message: string): void =>
    context.addIssue({ code: 'custom', path: [field], message });
  if (origins?.includes('TEST')) refuse('origins', 'must leave out test messages, which always go');
  if (origins?.includes('ALERT') && !tenantIds?.includes(PLATFORM_TENANT))
    refuse('tenantIds', `must include ${PLATFORM_TENANT} to match Ballast's own alerts`);
  if (reasons && origins && !origins.includes('FAILURE'))
    refuse('reasons', 'must be left out unless failures are matched: only they have a reason');
}
