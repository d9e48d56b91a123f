import { oneLine, trimmedLine, wholeNumber, z } from '../../../server/index.ts';
import { checkMatcher, matcherRules } from '../matcher-input.ts';

export const MAX_ROUTES = 1000;
export const MAX_CHANNELS = 20;
export const MAX_STEPS = 10;
export const MAX_GATHER_SECONDS = 3600;
export const MAX_STEP_SECONDS = 604_800;

const channels = z
  .array(oneLine())
  .min(1, 'must name at least one channel')
  .max(MAX_CHANNELS, `must name at most ${MAX_CHANNELS} channels`);

const step = z.object({ afterSeconds: wholeNumber(1, MAX_STEP_SECONDS), channels });

const fields = z.object({
  name: trimmedLine(),
  enabled: z.boolean(),
  tenantIds: matcherRules.tenantIds.nullable(),
  severities: matcherRules.severities.nullable(),
  reasons: matcherRules.reasons.nullable(),
  origins: matcherRules.origins.nullable(),
  channels,
  gatherSeconds: wholeNumber(0, MAX_GATHER_SECONDS)
    .nullable()
    .transform((seconds) => seconds || null),
  escalation: z.array(step).max(MAX_STEPS, `must have at most ${MAX_STEPS} steps`),
});
export type RouteFields = z.output<typeof fields>;
export const routeShape = fields.shape;

/** A whole route, as it is to be stored. */
export const routeFields: z.ZodType<RouteFields> = fields.superRefine(checkMatcher);
