import { oneLine, PLATFORM_TENANT, z } from '../../server/index.ts';
import { type Matcher, SEVERITIES } from './matcher.ts';
import { FAILURE_REASONS } from './reasons.ts';

const MAX_ENTRIES = 1000;

/** A condition's list, without repeats. An empty one could be meant as all or as none. */
export function filterOf<Item>(item: z.ZodType<Item, Item>): z.ZodType<Item[], Item[]> {
  return z
    .array(item)
    .min(1, 'must not be empty: leave it out to match all')
    .max(MAX_ENTRIES, `must have at most ${MAX_ENTRIES} entries`)
    .transform((items) => [...new Set(items)]);
}

export const matcherRules = {
  tenantIds: filterOf(oneLine()),
  severities: filterOf(z.enum(SEVERITIES)),
  reasons: filterOf(z.enum(FAILURE_REASONS)),
  origins: filterOf(z.enum(['FAILURE', 'MESSAGE', 'ALERT', 'TEST'])),
};

/** The field and the reason, where a part of a filter could never match. */
function deadCondition({ tenantIds, reasons, origins }: Matcher): [string, string] | undefined {
  const hasPlatform = tenantIds?.includes(PLATFORM_TENANT) ?? false;
  if (origins?.includes('TEST'))
    return ['origins', 'must not have TEST: a test message goes only to its own channel'];
  if (origins?.includes('ALERT') && !hasPlatform)
    return ['tenantIds', "must have _platform, or Ballast's own alerts do not match"];
  if (hasPlatform && origins && !origins.includes('ALERT'))
    return ['origins', 'must have ALERT, as _platform has nothing else to match'];
  if (reasons && (hasPlatform || origins?.some((one) => one !== 'FAILURE')))
    return ['reasons', 'must be left out to match messages or alerts: only failures have a reason'];
  return undefined;
}

/** For `superRefine`, on a route or a silence. */
export function checkMatcher(matcher: Matcher, context: z.RefinementCtx): void {
  const [field, message] = deadCondition(matcher) ?? [];
  if (field) context.addIssue({ code: 'custom', path: [field], message });
}
