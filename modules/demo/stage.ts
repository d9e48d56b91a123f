import { defineModule, type Module } from '../../server/index.ts';
import { type Job } from '../../server/public/work.ts';
import { webConsole } from '../console/index.ts';
import { errorClassification } from '../error-classification/index.ts';
import { gateway } from '../gateway/index.ts';
import { idempotency } from '../idempotency/index.ts';
import { inventory } from '../inventory/index.ts';
import { notifications } from '../notifications/index.ts';
import { passengers } from '../passengers/index.ts';
import { payments } from '../payments/index.ts';
import { stopResume } from '../stop-resume/index.ts';
import { ticketing } from '../ticketing/index.ts';
import { webhooks } from '../webhooks/index.ts';
import { office } from './office.ts';

// Its own list, as a module may import only those that it declares.
export const DRIVEN = {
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
};

/** It fails once, so that there is a job to retry. */
function reportJob(): Job {
  let hasFailed = false;
  return {
    name: 'demo.nightly-report',
    retryLimit: 0,
    async run() {
      if (hasFailed) return;
      hasFailed = true;
      throw new Error('The made-up report server was away.');
    },
  };
}

const stage = defineModule({
  name: 'demo',
  create: (context) => ({ context, job: reportJob() }),
  jobs: ({ job }) => [job],
  start: ({ context: { database, jobs }, job }) =>
    database.transaction((transaction) => jobs.enqueue(transaction, job.name, {})),
});

export const DEMO_MODULES: Module[] = [...Object.values(DRIVEN), stage, office];
