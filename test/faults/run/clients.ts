import { setTimeout as sleep } from 'node:timers/promises';
import { Random } from '../../../server/testing/faults/random.ts';
import { NoAnswer } from '../../../server/testing/faults/wire.ts';
import type { Actor, Step, Work } from './actor.ts';
import type { Journal } from './journal.ts';

const REPLAYS_OF_A_STEP = 0.16;
const PAUSE_AFTER_LOSS_MS = 20;
const LAST_REPLAYS_OF_A_CLIENT = 20;

export type Clients = Awaited<ReturnType<typeof prepareClients>>;

/** Registers what the clients work on. Call it before the faults begin. */
export async function prepareClients(works: Work[], journal: Journal, seed: number, count: number) {
  const prepare = async (_: unknown, number: number) => {
    const random = new Random(seed, `client ${number}`);
    let keys = 0;
    const actor: Actor = {
      number,
      random,
      perform: (intent) => journal.perform(intent),
      newKey: () => `${number}-${keys++}`,
    };
    const replay: Step = () => journal.replay(random);
    const steps = (await Promise.all(works.map((work) => work(actor)))).flat();
    steps.push([REPLAYS_OF_A_STEP * steps.reduce((sum, [weight]) => sum + weight, 0), replay]);
    return { replay, step: () => random.weighted(steps)() };
  };
  const clients = await Promise.all(Array.from({ length: count }, prepare));
  const excuse = (error: unknown) => {
    if (!journal.mayHaveLosses || error instanceof NoAnswer) throw error;
    // The step rested on something that was lost. The next may fail as fast.
    return sleep(PAUSE_AFTER_LOSS_MS);
  };
  return {
    workUntil: (isDone: () => boolean) =>
      Promise.all(
        clients.map(async ({ step }) => {
          while (!isDone()) await step().catch(excuse);
        }),
      ),
    /** For when all has settled, and a replay could no longer repair what a fault had undone. */
    replaySome: () =>
      Promise.all(
        clients.map(async ({ replay }) => {
          for (let done = 0; done < LAST_REPLAYS_OF_A_CLIENT; done++) await replay();
        }),
      ),
  };
}
