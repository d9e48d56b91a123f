// The process of `startReaper`.
import { rm } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import type { Chore } from './reaper.ts';

const running = new Map<number, NodeJS.Signals>();
const leftovers: Chore[] = [];
for await (const line of createInterface(process.stdin)) {
  const chore = JSON.parse(line) as Chore;
  if ('pid' in chore) running.set(chore.pid, chore.signal);
  else if ('ended' in chore) running.delete(chore.ended);
  else leftovers.push(chore);
}

for (const [pid, signal] of running) {
  try {
    process.kill(pid, signal);
  } catch {
    // Ctrl-C has reached it already.
  }
}
for (const chore of leftovers) {
  // With retries, as a server that is ending may still write there.
  if ('folder' in chore) await rm(chore.folder, { recursive: true, force: true, maxRetries: 10 });
  if ('database' in chore) {
    const { dropDatabase } = await import('../postgres.ts');
    await dropDatabase(chore.serverUrl, chore.database);
  }
}
