import type { Module } from '../server/index.ts';
import { webConsole } from './console/index.ts';
import { errorClassification } from './error-classification/index.ts';
import { gateway } from './gateway/index.ts';
import { idempotency } from './idempotency/index.ts';
import { inventory } from './inventory/index.ts';
import { notifications } from './notifications/index.ts';
import { passengers } from './passengers/index.ts';
import { payments } from './payments/index.ts';
import { stopResume } from './stop-resume/index.ts';
import { ticketing } from './ticketing/index.ts';
import { webhooks } from './webhooks/index.ts';

export { demo } from './demo/index.ts';
export {
  errorClassification,
  gateway,
  idempotency,
  inventory,
  notifications,
  passengers,
  payments,
  stopResume,
  ticketing,
  webConsole,
  webhooks,
};

/** The modules that are on by default. */
export const bundledModules: Module[] = [
  inventory,
  notifications,
  errorClassification,
  gateway,
  stopResume,
  idempotency,
  passengers,
  payments,
  ticketing,
  webhooks,
  webConsole,
];
