import { NotFoundError, type SchemaKit, ValidationError } from '../../../server/index.ts';
import { CLOCK_MARGIN_SECONDS } from '../reports/input.ts';
import type { StopResume } from '../service.ts';
import type { UsageReported } from '../usage/reports.ts';
import type { StopResumeTypes } from './types.ts';

export function addUsageReportSchema(
  { builder, platform, service }: SchemaKit<StopResume>,
  types: StopResumeTypes,
): void {
  const Input = builder.inputType('CardUsageReportInput', {
    description: "One reading of a card's data counter, which the caller got from the carrier.",
    fields: (t) => ({
      iccid: t.string({ description: "The card's ICCID, in any letter case." }),
      usedBytes: t.float({
        description: "The carrier's counter for the cycle, as a usage poll gives it.",
      }),
      measuredAt: t.field({
        type: 'DateTime',
        description:
          `When the counter had that value: at most ${CLOCK_MARGIN_SECONDS} s ahead of the ` +
          "database's clock, and no earlier than days are kept.",
      }),
    }),
  });

  const Reported = builder.objectRef<UsageReported>('CardUsageReported').implement({
    description: 'A reading that was taken.',
    fields: (t) => ({
      card: t.expose('card', { type: types.Card, description: 'The card after it.' }),
      applied: t.exposeBoolean('isLatest', {
        description: "Whether it became the card's `usedBytes`. False if it came late, or twice.",
      }),
      countedBytes: t.exposeFloat('countedBytes', {
        description: 'What it added to the day and the cycle in which it was measured.',
      }),
    }),
  });

  builder.mutationField('cardUsageReport', (t) =>
    t.field({
      type: platform.result('CardUsageReportResult', Reported, [ValidationError, NotFoundError]),
      description:
        "Counts a reading of a card's usage, and checks its allowance and pool. Readings may come " +
        'twice, and in any order.',
      args: platform.inputArg(Input),
      access: { role: 'SERVICE', tenants: 'none' },
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => service.usageReports.take(transaction, input)),
    }),
  );
}
