import { chmodSync, globSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, inject } from 'vitest';
import { temporaryFolder } from './deployment.ts';

const [LIBRARY] = globSync('/usr/{,local/}lib{,64,/*}/faketime/libfaketime.so.1');

export const CAN_MOVE_CLOCKS = LIBRARY !== undefined;

/** The time of day of the programs that run with `env`. Their timers are left alone, as in life. */
export function movableClock() {
  const folder = temporaryFolder();
  // PostgreSQL may run as another user.
  chmodSync(folder.path, 0o755);
  const file = join(folder.path, 'offset');
  let offset = 0;
  const move = (seconds: number) => {
    offset += seconds;
    writeFileSync(`${file}.new`, `${offset < 0 ? '' : '+'}${offset}\n`, { mode: 0o644 });
    renameSync(`${file}.new`, file);
  };
  move(0);
  return {
    env: {
      LD_PRELOAD: LIBRARY,
      FAKETIME_TIMESTAMP_FILE: file,
      FAKETIME_NO_CACHE: '1',
      FAKETIME_DONT_FAKE_MONOTONIC: '1',
      FAKETIME_DISABLE_SHM: '1',
      NO_FAKE_STAT: '1',
    },
    move,
    now: () => new Date(Date.now() + offset * 1000),
    [Symbol.dispose]: folder[Symbol.dispose],
  };
}

/** A suite that is left out, and named, without libfaketime or the store that it starts. */
export function describeWithMovableClock(
  name: string,
  store: 'PostgreSQL' | 'Valkey',
  suite: () => void,
) {
  const hasStore = inject(store === 'Valkey' ? 'canStartValkey' : 'postgresUrl');
  describe.skipIf(!CAN_MOVE_CLOCKS || !hasStore)(`${name}, on ${store} under libfaketime`, suite);
}
