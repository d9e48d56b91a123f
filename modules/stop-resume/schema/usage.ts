import type { SchemaKit } from '../../../server/index.ts';
import type { StopResume } from '../service.ts';
import type { Cycle } from '../usage/cycles.ts';
import {
  type CycleUsage,
  type DayUsage,
  daysBetween,
  daysOfCard,
  MAX_DAYS,
  MAX_PAST_CYCLES,
  pastCyclesOfCard,
  presentCycles,
} from '../usage/lookups.ts';
import type { StopResumeTypes } from './types.ts';

const LONGEST_CYCLE_DAYS = 31;
const DEFAULT_PAST_CYCLES = 12;

function mostDays({ from, to }: { from?: string | null; to?: string | null }): number {
  if (!from && !to) return LONGEST_CYCLE_DAYS;
  const days = from && to ? daysBetween(from, to) : MAX_DAYS;
  return days > 0 ? Math.min(days, MAX_DAYS) : 0;
}

export function addUsageSchema(
  { builder, service }: SchemaKit<StopResume>,
  types: StopResumeTypes,
): void {
  const cycles = presentCycles(service.cycles);

  const CycleType = builder.objectRef<CycleUsage>('CardCycle').implement({
    description: 'A billing cycle of a card, and what it used in it.',
    fields: (t) => ({
      startsAt: t.expose('startsAt', { type: 'DateTime', description: 'Its first moment.' }),
      endsAt: t.expose('endsAt', { type: 'DateTime', description: 'When the next one starts.' }),
      firstDay: t.expose('firstDay', { type: 'Date', description: 'In its time zone.' }),
      lastDay: t.expose('lastDay', { type: 'Date', description: 'In its time zone.' }),
      bytes: t.exposeFloat('bytes', {
        description: "The total, whatever the carrier's counter did.",
      }),
    }),
  });

  const Day = builder.objectRef<DayUsage>('CardUsageDay').implement({
    description: 'What a card used on one day.',
    fields: (t) => ({
      day: t.expose('day', { type: 'Date', description: "In the time zone of the card's cycle." }),
      bytes: t.exposeFloat('bytes', { description: 'What the readings of that day added.' }),
    }),
  });

  builder.objectFields(types.Card, (t) => ({
    usageMeasuredAt: t.expose('usageMeasuredAt', {
      type: 'DateTime',
      nullable: true,
      description: 'When the counter was at `usedBytes`. Null until its first reading.',
    }),
    cycle: t.field({
      type: CycleType,
      description: "Its present billing cycle: its pool's, else its own, else its carrier's.",
      resolve: ({ id }, _, request) => request.load(cycles, id),
    }),
    pastCycles: t.field({
      type: [CycleType],
      description: 'The ended cycles in which it used data, newest first.',
      args: {
        last: t.arg.int({
          required: false,
          defaultValue: DEFAULT_PAST_CYCLES,
          description: `How many, up to ${MAX_PAST_CYCLES}.`,
        }),
      },
      cost: {
        own: 100,
        rows: ({ last }) => Math.min(Math.max(last ?? DEFAULT_PAST_CYCLES, 0), MAX_PAST_CYCLES),
      },
      resolve: ({ id }, { last }, { em, caller }) =>
        pastCyclesOfCard(em, caller, id, last ?? DEFAULT_PAST_CYCLES),
    }),
    usageDays: t.field({
      type: [Day],
      description: `The days on which it used data, oldest first, over at most ${MAX_DAYS} days.`,
      args: {
        from: t.arg({
          type: 'Date',
          required: false,
          description: "The first day. By default the present cycle's.",
        }),
        to: t.arg({
          type: 'Date',
          required: false,
          description: "The last day. By default the present cycle's.",
        }),
      },
      cost: { own: 100, rows: mostDays },
      async resolve({ id }, { from, to }, request) {
        const cycle = (): Promise<Cycle> => request.load(cycles, id);
        return daysOfCard(request.em, request.caller, id, {
          from: from ?? (await cycle()).firstDay,
          to: to ?? (await cycle()).lastDay,
        });
      },
    }),
  }));
}
