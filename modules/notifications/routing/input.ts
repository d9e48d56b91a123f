import { oneLine, PLATFORM_TENANT, trimmedLine, wholeNumber, z } from '../../../server/index.ts';
import { FAILURE_REASONS } from '../content.ts';
import { type Matcher, SEVERITIES } from '../matcher.ts';

export const MAX_ROUTES = 1000;
export const MAX_CHANNELS = 20;
export const MAX_STEPS = 10;
export const MAX_GATHER_SECONDS = 3600;
export const MAX_STEP_SECONDS = 604_800;
const MAX_TENANTS = 1000;

function filterOf<Item>(item: z.ZodType<Item, Item>): z.ZodType<Item[], Item[]> {
  return z
    .array(item)
    .min(1, 'must not be empty: leave it out to match all')
    .max(MAX_TENANTS, `must have at most ${MAX_TENANTS} entries`)
    .transform((items) => [...new Set(items)]);
}

const channels = z
  .array(oneLine())
  .min(1, 'must name at least one channel')
  .max(MAX_CHANNELS, `must name at most ${MAX_CHANNELS} channels`);

const step = z.object({ afterSeconds: wholeNumber(1, MAX_STEP_SECONDS), channels });

const fields = z.object({
  name: trimmedLine(),
  enabled: z.boolean(),
  tenantIds: filterOf(oneLine()).nullable(),
  severities: filterOf(z.enum(SEVERITIES)).nullable(),
  reasons: filterOf(z.enum(FAILURE_REASONS)).nullable(),
  origins: filterOf(z.enum(['FAILURE', 'MESSAGE', 'ALERT', 'TEST'])).nullable(),
  channels,
  gatherSeconds: wholeNumber(0, MAX_GATHER_SECONDS)
    .nullable()
    .transform((seconds) => seconds || null),
  escalation: z.array(step).max(MAX_STEPS, `must have at most ${MAX_STEPS} steps`),
});
export type RouteFields = z.output<typeof fields>;

/** The field and the reason, where a part of a filter could never match. */
function deadCondition({ tenantIds, reasons, origins }: Matcher): [string, string] | undefined {
  const hasPlatform = tenantIds?.includes(PLATFORM_TENANT) ?? false;
  if (origins?.includes('TEST'))
    return ['origins', 'must not have TEST: a test message goes only to its own channel'];
  if (origins?.includes('ALERT') && !hasPlatform)
    return ['tenantIds', "must have _platform, or Ballast's own alerts do not match"];
  if (hasPlatform && origins && !origins.includes('ALERT'))
    return ['origins', 'must have ALERT, as _platform has nothing else to route'];
  if (reasons && (hasPlatform || origins?.some((one) => one !== 'FAILURE')))
    return ['reasons', 'must be left out to match messages or alerts: only failures have a reason'];
  return undefined;
}

/** A whole route, as it is to be stored. */
export const routeFields: z.ZodType<RouteFields> = fields.superRefine((route, context) => {
  const [field, message] = deadCondition(route) ?? [];
  if (field) context.addIssue({ code: 'custom', path: [field], message });
});
