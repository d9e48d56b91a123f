// A route as its form holds it, and back.
import { amountOf, timeUnits } from 'ballast/console';
import type {
  FailureReason,
  NotificationOrigin,
  NotificationRouteCreateInput,
  RoutesQuery,
  Severity,
} from '../generated/graphql.ts';
import { PLATFORM } from '../kinds.ts';

export type Route = RoutesQuery['page']['nodes'][number];

/** A step's fields are named by its key, which stays when an earlier step is removed. */
interface StepValues {
  [after: `after${number}` | `unit${number}`]: string;
  [channels: `channels${number}`]: string[];
}

export interface Values extends StepValues {
  name: string;
  enabled: boolean;
  tenantIds: string[];
  hasAlerts: boolean;
  severities: Severity[];
  reasons: FailureReason[];
  origins: NotificationOrigin[];
  channels: string[];
  gatherSeconds: string;
  stepKeys: number[];
}

export const BLANK: Values = {
  name: '',
  enabled: true,
  tenantIds: [],
  hasAlerts: false,
  severities: [],
  reasons: [],
  origins: [],
  channels: [],
  gatherSeconds: '',
  stepKeys: [],
};

export function stepValues(key: number, afterSeconds: number, channels: string[]): StepValues {
  const { value, unit } = amountOf(afterSeconds, timeUnits());
  const step: StepValues = {};
  step[`after${key}`] = value;
  step[`unit${key}`] = unit;
  step[`channels${key}`] = channels;
  return step;
}

export function valuesOf(route: Route): Values {
  const { name, enabled, tenantIds, channels, escalation } = route;
  const values: Values = {
    name,
    enabled,
    tenantIds: tenantIds?.filter((id) => id !== PLATFORM) ?? [],
    hasAlerts: tenantIds?.includes(PLATFORM) ?? false,
    severities: route.severities ?? [],
    reasons: route.reasons ?? [],
    origins: route.origins ?? [],
    channels,
    gatherSeconds: String(route.gatherSeconds ?? ''),
    stepKeys: escalation.map((_, key) => key),
  };
  for (const [key, step] of escalation.entries())
    Object.assign(values, stepValues(key, step.afterSeconds, step.channels));
  return values;
}

function orAll<Item>(items: Item[]): Item[] | null {
  return items.length > 0 ? items : null;
}

export function inputOf(values: Values): NotificationRouteCreateInput {
  const { name, enabled, tenantIds, hasAlerts, channels, gatherSeconds } = values;
  return {
    name,
    enabled,
    tenantIds: orAll(hasAlerts ? [...tenantIds, PLATFORM] : tenantIds),
    severities: orAll(values.severities),
    reasons: orAll(values.reasons),
    origins: orAll(values.origins),
    channels,
    gatherSeconds: Number(gatherSeconds) || null,
    escalation: values.stepKeys.map((key) => ({
      afterSeconds: Number(values[`after${key}`]) * Number(values[`unit${key}`]),
      channels: values[`channels${key}`] ?? [],
    })),
  };
}
