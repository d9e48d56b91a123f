import { figure } from './report.ts';

export interface Progress {
  advance: () => void;
  end: () => void;
}

/** One line that is rewritten on a terminal; in a pipe, a line for each tenth. */
export function showProgress(total: number): Progress {
  const output = process.stderr;
  const steps = output.isTTY ? 100 : 10;
  const stepAt = (count: number): number => Math.floor((count * steps) / total);
  const erase = output.isTTY ? '\r\x1b[K' : '';
  let done = 0;
  return {
    advance() {
      done++;
      if (stepAt(done) === stepAt(done - 1)) return;
      const percent = String(Math.floor((done * 100) / total)).padStart(3);
      const text = `  ${percent}%  ${figure(done)} of ${figure(total)} stays`;
      output.write(output.isTTY ? erase + text : `${text}\n`);
    },
    end: () => void output.write(erase),
  };
}
