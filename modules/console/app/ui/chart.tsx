import { lazy, type ReactNode, Suspense } from 'react';
import type { ChartProps } from './chart-props.ts';

// Most pages draw none, so the library is fetched with the first chart.
const Plot = lazy(async () => ({ default: (await import('./plot.tsx')).Plot }));

/** Lines or bars over time. `name` stands for it where it cannot be seen, so give its figures in text as well. */
export function Chart(props: ChartProps): ReactNode {
  return (
    <Suspense>
      <Plot {...props} />
    </Suspense>
  );
}
