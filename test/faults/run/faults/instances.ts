import { setTimeout as sleep } from 'node:timers/promises';
import type { Occasion } from './fault.ts';

// Past the leases of claims, notifications and switches.
const SHORT_PAUSE_MS = 8000;
// Also past a job's heartbeat and its next inspection, polling's lease and an idle transaction.
const LONG_PAUSE_MS = 21_000;

export async function kill({ instance }: Occasion) {
  const requests = await instance.amidRequests(() => instance.kill());
  await instance.start();
  return requests;
}

export async function pause({ instance, earlier }: Occasion) {
  const requests = await instance.amidRequests(() => instance.signal('SIGSTOP'));
  await sleep(earlier % 2 === 0 ? LONG_PAUSE_MS : SHORT_PAUSE_MS);
  instance.signal('SIGCONT');
  return requests;
}

export async function restartInTurn({ site, wire, random }: Occasion) {
  let requests = 0;
  for (const instance of random.shuffled(site.instances)) {
    requests += await instance.amidRequests(async () => {
      instance.suspect();
      const { code, signal } = (await instance.kill('SIGTERM'))!;
      if (code !== 0) wire.surprises.push(`SIGTERM ended ${instance.name} with ${code ?? signal}.`);
    });
    await instance.start();
  }
  return requests;
}
