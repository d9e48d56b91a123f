import 'uplot/dist/uPlot.min.css';
import './plot.css';
import { useComputedColorScheme } from '@mantine/core';
import { useElementSize } from '@mantine/hooks';
import { type ReactNode, useEffect, useRef } from 'react';
import UPlot from 'uplot';
import type { ChartProps } from './chart-props.ts';
import { t } from './language.ts';
import { figure, type Tone, timeText, zoneAt } from './values.tsx';

// Ticks at these are round numbers of MiB or GiB.
const POWERS_OF_TWO = Array.from({ length: 54 }, (_, power) => 2 ** power);

const HEIGHT = 190;
const DAY_SECONDS = 86_400;
const MONTH_SECONDS = 28 * DAY_SECONDS;

function dateOf(seconds: number): string {
  return new Date(seconds * 1000).toISOString().slice(0, 10);
}

function datesOf(chart: UPlot): number[] {
  return Array.from(chart.data[0] ?? []);
}

/** A day, a week or a month. */
function stepOf(chart: UPlot): number {
  const dates = datesOf(chart);
  const gaps = dates.slice(1).map((date, index) => date - (dates[index] ?? 0));
  return gaps.length > 0 ? Math.min(...gaps) : DAY_SECONDS;
}

/** Each is under a value, and at least `apart` from the one before. */
function ticksOf(chart: UPlot, apart: number): number[] {
  const ticks: number[] = [];
  for (const date of datesOf(chart)) {
    if (date - (ticks.at(-1) ?? Number.NEGATIVE_INFINITY) >= apart) ticks.push(date);
  }
  return ticks;
}

function labelsOf(chart: UPlot, ticks: number[]): string[] {
  const dates = ticks.map(dateOf);
  const areMonths = stepOf(chart) >= MONTH_SECONDS && dates.every((date) => date.endsWith('-01'));
  return dates.map((date) => (areMonths ? date.slice(0, 7) : date.slice(5)));
}

const DAYS = {
  scale: {
    time: false,
    range: (chart, min, max) => [min - stepOf(chart) / 2, max + stepOf(chart) / 2],
  },
  axis: {
    space: 56,
    incrs: [1, 2, 3, 5, 7, 14, 28, 56, 84, 168, 364, 728].map((days) => days * DAY_SECONDS),
    splits: (chart, _axis, _min, _max, apart) => ticksOf(chart, apart),
    values: labelsOf,
  },
} satisfies { scale: UPlot.Scale; axis: UPlot.Axis };

function optionsOf({ lines, isByDay, format }: ChartProps, width: number): UPlot.Options {
  const style = getComputedStyle(document.documentElement);
  const color = (tone: Tone): string => style.getPropertyValue(`--${tone}`);
  const axis = {
    stroke: color('idle'),
    grid: { stroke: '#8883', width: 1 },
    ticks: { show: false },
  };
  const clock = (_: UPlot, ticks: number[]): string[] => {
    const step = (ticks[1] ?? 0) - (ticks[0] ?? 0);
    const [start, end] = step >= 21_600 ? [5, 16] : [11, step < 60 ? 19 : 16];
    return ticks.map((seconds) => timeText(new Date(seconds * 1000)).slice(start, end));
  };
  const when = (seconds: number): string =>
    isByDay ? dateOf(seconds) : timeText(new Date(seconds * 1000)).slice(5, 19);
  return {
    width,
    height: HEIGHT,
    cursor: { drag: { x: false, y: false } },
    scales: {
      ...(isByDay && { x: DAYS.scale }),
      y: { range: (_chart, _min, max) => [0, Math.max(1, max * 1.1)] },
    },
    axes: [
      { ...axis, size: 28, space: 78, values: clock, ...(isByDay && DAYS.axis) },
      format
        ? { ...axis, size: 72, incrs: POWERS_OF_TWO, values: (_, ticks) => ticks.map(format) }
        : { ...axis, size: 48 },
    ],
    series: [
      {
        label: isByDay ? t('Day', '日期') : t(`Time (${zoneAt()})`, `时间 (${zoneAt()})`),
        value: (_, seconds: number | null) => (seconds === null ? '' : when(seconds)),
      },
      ...lines.map(({ label, tone, isDashed, isBars }) => ({
        label,
        stroke: color(tone),
        fill: isDashed ? undefined : `${color(tone)}1f`,
        width: 1.5,
        dash: isDashed ? [6, 4] : undefined,
        value: (_: UPlot, value: number | null) =>
          value === null ? '' : (format?.(value) ?? figure(value, 1)),
        ...(isBars && {
          paths: UPlot.paths.bars?.({ size: [0.7] }),
          fill: `${color(tone)}99`,
          points: { show: false },
        }),
        ...(isByDay && isDashed && { points: { show: false } }),
      })),
    ],
  };
}

export function Plot(props: ChartProps): ReactNode {
  const { name, times, lines } = props;
  const { ref, width } = useElementSize<HTMLDivElement>();
  const holder = useRef<HTMLDivElement>(null);
  const chart = useRef<UPlot>(undefined);
  const scheme = useComputedColorScheme();
  useEffect(() => {
    if (!holder.current || width === 0) return undefined;
    const made = new UPlot(optionsOf(props, width), undefined, holder.current);
    chart.current = made;
    return () => made.destroy();
  }, [width, scheme, lines.map(({ label }) => label).join()]);
  useEffect(() => {
    const seconds = times.map((time) => Date.parse(time) / 1000);
    chart.current?.setData([seconds, ...lines.map(({ values }) => values)]);
  });
  return (
    <div
      ref={ref}
      className="chart"
      role="img"
      aria-label={name}
      style={{ minHeight: HEIGHT + 30, overflow: 'hidden' }}
    >
      <div ref={holder} />
    </div>
  );
}
