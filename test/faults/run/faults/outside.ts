import { setTimeout as sleep } from 'node:timers/promises';
import type { Random } from '../../../../server/testing/faults/random.ts';
import { until } from '../../../support/until.ts';
import { OUTSIDE_TIMEOUT_SECONDS } from '../domain.ts';
import type { Occasion } from './fault.ts';

const TIMEOUT_MS = OUTSIDE_TIMEOUT_SECONDS * 1000;

export async function emptyValkey({ site: { valkey } }: Occasion) {
  const keys = await until('Valkey holds keys', async () => Number(await valkey.command('dbsize')));
  await valkey.flush();
  return keys;
}

export async function stopValkey({ site: { valkey }, random }: Occasion) {
  const connections = await until('instances are connected to Valkey', async () => {
    const clients = String(await valkey.command('info', 'clients'));
    return Number(/connected_clients:(\d+)/.exec(clients)?.[1]) - 1;
  });
  await valkey.stop();
  await sleep(random.between(1000, 4000));
  await valkey.start();
  return connections;
}

/** Each party is slow until some calls have met that. */
function slowParties(delayMs: (random: Random) => number) {
  return async ({ parties, random }: Occasion) => {
    const slowed = parties.map(async (party) => {
      const before = party.callCount();
      party.slowDown(delayMs(random));
      await Promise.all([
        until(`calls reach the ${party.name}`, () => party.callCount() > before),
        sleep(TIMEOUT_MS),
      ]);
      party.slowDown(0);
      return party.callCount() - before;
    });
    return (await Promise.all(slowed)).reduce((sum, calls) => sum + calls);
  };
}

export const hang = slowParties(() => Infinity);

/** On either side of the timeout, so that answers also race with it. */
export const answerLate = slowParties((random) =>
  random.between(TIMEOUT_MS - 300, TIMEOUT_MS + 1000),
);
