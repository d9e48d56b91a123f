import type { LimiterMode } from '../../generated/graphql.ts';
import type { Labels } from '../../ui/values.tsx';

export const MODES: Labels<LimiterMode> = {
  OBSERVE: ['Observing', '观察模式', 'busy'],
  ENFORCE: ['Enforcing', '强制模式', 'good'],
};
