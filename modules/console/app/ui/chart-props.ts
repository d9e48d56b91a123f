import type { Tone } from './values.tsx';

interface Line {
  label: string;
  tone: Tone;
  values: (number | null)[];
  isDashed?: boolean;
  isBars?: boolean;
}

export interface ChartProps {
  name: string;
  times: string[];
  lines: Line[];
  /** `times` are dates, which are the same in the reader's time zone. They may be weeks or months apart. */
  isByDay?: boolean;
  /** Writes a number of bytes with its unit. */
  format?: (value: number) => string;
}
