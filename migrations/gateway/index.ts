import type { Migration } from '../../server/index.ts';
import { limiterWindows } from './0001-limiter-windows.ts';
import { carriersAndFigures } from './0002-carriers-and-figures.ts';
import { protocols } from './0003-protocols.ts';
import { limiterClock } from './0004-limiter-clock.ts';
import { circuits } from './0005-circuits.ts';
import { quotas } from './0006-quotas.ts';
import { pace } from './0007-pace.ts';
import { signInSuccess } from './0008-sign-in-success.ts';
import { billingDay } from './0009-billing-day.ts';

export const migrations: Migration[] = [
  limiterWindows,
  carriersAndFigures,
  protocols,
  limiterClock,
  circuits,
  quotas,
  pace,
  signInSuccess,
  billingDay,
];
