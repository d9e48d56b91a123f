// Preloaded into a process, it keeps what fsync has put on the disk, and nothing else: a file's bytes
// and a folder's names, each as of its last fsync. `power-cut.ts` reads that.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { dirname, join } from 'node:path';
import { FAILING, idOf } from './power-cut.ts';

const disk = process.env.TEST_DISK!;

function keep(fd: number) {
  if (fs.existsSync(join(disk, FAILING))) {
    throw Object.assign(new Error('EIO: i/o error, fsync'), { code: 'EIO', syscall: 'fsync' });
  }
  const path = `/proc/self/fd/${fd}`;
  const real = fs.realpathSync(path);
  if (!real.startsWith(dirname(disk))) return;
  const draft = join(disk, `draft-${process.pid}`);
  if (fs.statSync(path).isFile()) fs.copyFileSync(path, draft);
  else {
    const names = fs.readdirSync(path).map((name) => [name, idOf(join(path, name))]);
    fs.writeFileSync(draft, JSON.stringify(names.filter(([, id]) => id)));
  }
  fs.renameSync(draft, join(disk, idOf(path)!));
}

fs.fsyncSync = keep;
fs.fsync = ((fd: number, done: (error?: unknown) => void) =>
  void Promise.try(keep, fd).then(() => done(), done)) as typeof fs.fsync;
syncBuiltinESMExports();
