import type { Jobs } from '../../services/jobs/jobs.ts';
import { auditPart } from './audit-part.ts';
import { jobPart } from './job-part.ts';
import type { TimelineSource } from './source.ts';

/** The host's own part: audit rows and jobs. */
export function platformTimeline(jobs: Pick<Jobs, 'table'>): TimelineSource {
  return {
    access: { role: 'VIEWER', tenants: 'filtered' },
    // The audit trail is read at each depth, and a search of jobs may read thousands.
    cost: 15_000,
    find: (id, reading) => auditPart([{ kind: 'audit-target', id }], reading),
    async follow(references, reading) {
      const audited = await auditPart(references, reading);
      const queued = await jobPart(jobs.table, references, reading);
      const entries = [...audited.entries, ...queued.entries];
      return { entries, isCut: audited.isCut || queued.isCut };
    },
  };
}
