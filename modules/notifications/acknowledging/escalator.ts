import type { Transaction } from '../../../server/index.ts';
import { type Loop, type Stoppable, startLoop } from '../../../server/public/work.ts';
import type { Changes } from '../changes.ts';
import { Notification } from '../entities.ts';
import { type Draft, type Outbox, sameReportAs } from '../outbox.ts';
import type { Context } from '../settings.ts';
import { readHoldRule } from '../silences/active.ts';
import { escalationContent } from './content.ts';
import {
  type DueChannel,
  deleteSteps,
  lockDueSteps,
  msUntilNextStep,
  restartSteps,
} from './escalations-sql.ts';

const CHUNK_REPORTS = 100;
// No step is due sooner after its report, and all the reports of that time share one look.
const LOOK_AGAIN_MS = 1000;

/**
 * How long people have been able to acknowledge a report, if silences have made that less than the
 * step allows them. A step to a channel that no silence covers does not wait for one to end.
 */
function secondsSinceSilence(due: DueChannel, isStepSilenced: boolean): number | undefined {
  const { allHeld, releasedSecondsAgo, afterSeconds } = due;
  // The silence may be ended at any moment, so this looks again at the earliest time that could make.
  if (allHeld) return isStepSilenced ? 0 : undefined;
  return releasedSecondsAgo !== null && releasedSecondsAgo < afterSeconds
    ? Math.max(releasedSecondsAgo, 0)
    : undefined;
}

/** Turns due escalation steps into notifications. It calls nobody outside, so it goes on in a pause. */
export class Escalator {
  readonly #context: Context;
  readonly #outbox: Outbox;
  /** Set while this instance works. */
  #loop: Loop | undefined;

  constructor(context: Context, outbox: Outbox, changes: Changes) {
    this.#context = context;
    this.#outbox = outbox;
    context.clock.track({ table: 'notifications_escalation', waits: ['due_at'] });
    context.clock.afterStep(() => this.#loop?.wake());
    // Steps are stored with their report, which is an event on every instance.
    changes.watch(() => this.#loop?.wake(LOOK_AGAIN_MS));
  }

  start(): Stoppable {
    const { settings, log } = this.#context;
    const timing = { pauseMs: () => settings.pollSeconds * 1000 };
    const loop = startLoop('escalating notifications', timing, log, async () =>
      loop.wake(await this.#run()),
    );
    loop.wake();
    this.#loop = loop;
    return loop;
  }

  /** Takes one chunk, and says in how many milliseconds to go on. */
  async #run(): Promise<number> {
    const { database, clock } = this.#context;
    const inMs = (await msUntilNextStep(database.fork())) ?? Infinity;
    if (inMs > 0) return inMs;
    await clock.catchUp();
    const hasFound = await database.transaction((transaction) => this.#takeDue(transaction));
    // What another holds may be rolled back.
    return hasFound ? 0 : LOOK_AGAIN_MS;
  }

  async #takeDue(transaction: Transaction): Promise<boolean> {
    const due = await lockDueSteps(transaction, CHUNK_REPORTS);
    if (due.length === 0) return false;
    const steps = Map.groupBy(
      due.filter(({ allDiscarded }) => !allDiscarded),
      ({ reportId }) => reportId,
    );
    const reports = await transaction.em.find(Notification, { id: [...steps.keys()] });
    const holdOf = due.some(({ allHeld }) => allHeld) ? await readHoldRule(transaction) : undefined;
    const drafts: Draft[] = [];
    const restarts: { reportId: string; secondsAgo: number }[] = [];
    for (const report of reports) {
      const step = steps.get(report.id) as [DueChannel, ...DueChannel[]];
      const isSilenced = step.every(({ channel }) => holdOf?.({ ...report, channel }));
      const secondsAgo = secondsSinceSilence(step[0], isSilenced);
      if (secondsAgo === undefined) drafts.push(...step.map((one) => this.#draft(report, one)));
      else restarts.push({ reportId: report.id, secondsAgo });
    }
    const restarted = new Set(restarts.map(({ reportId }) => reportId));
    await restartSteps(transaction, restarts);
    await deleteSteps(
      transaction,
      due.filter(({ reportId }) => !restarted.has(reportId)),
    );
    await this.#outbox.add(transaction, drafts);
    return true;
  }

  #draft(report: Notification, { channel, afterSeconds }: DueChannel): Draft {
    return {
      ...sameReportAs(report),
      channel,
      escalatedAfterSeconds: afterSeconds,
      content: escalationContent(report.content, afterSeconds, this.#context.settings.language),
    };
  }
}
