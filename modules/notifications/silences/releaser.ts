import { query, type Topic, type Transaction } from '../../../server/index.ts';
import { runInChunks } from '../../../server/public/database.ts';
import { type Loop, type Stoppable, startLoop } from '../../../server/public/work.ts';
import { type Changes, publishChanges } from '../changes.ts';
import { hold } from '../delivery/leases-sql.ts';
import type { Context } from '../settings.ts';
import { readHoldRule } from './active.ts';
import { type HeldGroup, holdingsOf, lockDue, release, surveyHeld } from './held-sql.ts';

const ROWS_AT_A_TIME = 5000;
// Many events share one look, and what was locked is looked at again after this.
const GAP_MS = 250;

// A transaction that read a silence before its end may commit well after it.
const ANY_RECENT = `
  select from notifications_silence
  where ends_at is null or ends_at > statement_timestamp() - interval '10 minutes' limit 1`;

/** Queues what was held once its time has come. It calls nobody outside, so it runs in a pause too. */
export class Releaser {
  readonly #context: Context;
  readonly #changes: Changes;
  /** Set while this instance does background work. */
  #loop: Loop | undefined;
  /** Without silences, notifications come and go without waking it. */
  #mayBeHolding = false;

  constructor(context: Context, changes: Changes, silenceChanges: Topic<{ id: string }>) {
    this.#context = context;
    this.#changes = changes;
    silenceChanges.watch(() => this.#loop?.wake());
    changes.watch(() => this.#mayBeHolding && this.#loop?.wake());
    context.clock.afterStep(() => this.#loop?.wake());
  }

  start(): Stoppable {
    const { settings, log } = this.#context;
    const stopping = new AbortController();
    const timing = { pauseMs: () => settings.pollSeconds * 1000, gapMs: GAP_MS };
    const loop = startLoop('releasing silenced notifications', timing, log, () =>
      this.#releaseDue(stopping.signal),
    );
    this.#loop = loop;
    loop.wake();
    return {
      stop() {
        stopping.abort();
        return loop.stop();
      },
    };
  }

  async #releaseDue(signal: AbortSignal): Promise<void> {
    const { database } = this.#context;
    this.#mayBeHolding = (await query(database.fork(), ANY_RECENT)).length > 0;
    const groups = await surveyHeld(database.fork());
    if (groups[0]) this.#loop?.wake(Math.max(groups[0].inMs, 0));
    for (const group of groups.filter(({ inMs }) => inMs <= 0)) {
      await runInChunks(
        () => database.transaction((transaction) => this.#releaseSome(transaction, group)),
        signal,
      );
    }
  }

  /** Says whether more may be due. */
  async #releaseSome(transaction: Transaction, group: HeldGroup): Promise<boolean> {
    const due = await lockDue(transaction, group, ROWS_AT_A_TIME);
    if (due.length === 0) return false;
    const kept = holdingsOf(due, await readHoldRule(transaction, due));
    // These stay HELD, so they have no event.
    if (kept.length > 0) await hold(transaction, kept);
    const keptIds = new Set(kept.map(({ id }) => id));
    const free = due.map(({ id }) => id).filter((id) => !keptIds.has(id));
    await publishChanges(this.#changes, transaction, await release(transaction, free));
    return due.length === ROWS_AT_A_TIME;
  }
}
