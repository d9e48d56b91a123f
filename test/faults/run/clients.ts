import { Random } from '../../../server/testing/faults/random.ts';
import type { Journal } from './journal.ts';
import type { Site } from './site.ts';
import type { Actor, Step } from './work/actor.ts';
import { ticketWork } from './work/checkout.ts';
import { classificationWork } from './work/classification.ts';
import { gatewayWork } from './work/gateway.ts';
import { holdWork } from './work/holds.ts';
import { notificationWork } from './work/notifications.ts';
import { stockWork } from './work/stock.ts';
import { switchWork } from './work/switches.ts';

const REPLAY_WEIGHT = 14;
const LAST_REPLAYS_OF_A_CLIENT = 20;

/** Registers what the clients work on. Call it before the faults begin. */
export async function prepareClients(site: Site, journal: Journal, seed: number, count: number) {
  const works = [
    await stockWork(site),
    holdWork,
    notificationWork,
    classificationWork,
    gatewayWork(site),
    switchWork(site),
    ticketWork(site),
  ];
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
    steps.push([REPLAY_WEIGHT, replay]);
    return { replay, step: () => random.weighted(steps)() };
  };
  const clients = await Promise.all(Array.from({ length: count }, prepare));
  return {
    workUntil: (isDone: () => boolean) =>
      Promise.all(
        clients.map(async ({ step }) => {
          while (!isDone()) await step();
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
