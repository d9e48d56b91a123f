import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const FAILING = 'failing';

/** Names a file or folder through renames. Inode numbers alone are used again. */
export function idOf(path: string) {
  const stat = fs.statSync(path, { bigint: true, throwIfNoEntry: false });
  return stat && `${stat.isDirectory() ? 'folder' : 'file'}-${stat.ino}-${stat.birthtimeNs}`;
}

/** A folder, `root`, on the worst disk that keeps its promises. It needs Linux. */
export function fragileDisk() {
  const home = fs.mkdtempSync(join(tmpdir(), 'ballast-disk-'));
  const [root, disk] = [join(home, 'root'), join(home, 'disk')];
  for (const folder of [root, disk]) fs.mkdirSync(folder);

  function rebuild(id: string, path: string) {
    const kept = join(disk, id);
    const isKept = fs.existsSync(kept);
    if (id.startsWith('file'))
      return isKept ? fs.copyFileSync(kept, path) : fs.writeFileSync(path, '');
    fs.mkdirSync(path, { mode: 0o700 });
    const names = isKept ? JSON.parse(fs.readFileSync(kept, 'utf8')) : [];
    for (const [name, child] of names) rebuild(child, join(path, name));
  }

  return {
    root,
    /** For the processes that write to it. */
    env: {
      TEST_DISK: disk,
      NODE_OPTIONS: `--import=${import.meta.resolve('./power-cut-preload.ts')}`,
    },
    /** Gives a new folder with what a power cut would leave of `root` now. */
    afterPowerCut() {
      const left = join(fs.mkdtempSync(join(home, 'left-')), 'root');
      rebuild(idOf(root)!, left);
      return left;
    },
    /** From now on every fsync gives an I/O error. */
    fail: () => fs.writeFileSync(join(disk, FAILING), ''),
    [Symbol.dispose]: () => fs.rmSync(home, { recursive: true, force: true }),
  };
}
