// The quotas of a group's form: the periods are ticked, and each then has its two numbers.
import { type Choices, type FieldOptions, FieldRow, labelOf, optionsOf, t } from 'ballast/console';
import type { ReactNode } from 'react';
import type { QuotaInput, QuotaPeriod } from '../generated/graphql.ts';
import { QUOTA_PERIODS } from './labels.ts';

const MAX_CALLS = 1_000_000_000;
const PERIODS: QuotaPeriod[] = ['MINUTE', 'HOUR', 'DAY', 'MONTH'];

type Numbers = Record<`${'max' | 'reserved'}${QuotaPeriod}`, string>;
export type QuotaValues = Numbers & { quotaPeriods: string[] };

function chosenOf({ quotaPeriods }: QuotaValues): QuotaPeriod[] {
  return PERIODS.filter((period) => quotaPeriods.includes(period));
}

export function quotaValuesOf(quotas: QuotaInput[] = []): QuotaValues {
  const numbers = PERIODS.flatMap((period) => {
    const quota = quotas.find((one) => one.period === period);
    return [
      [`max${period}`, String(quota?.maxCalls ?? '')],
      [`reserved${period}`, String(quota?.reservedCalls ?? 0)],
    ];
  });
  const quotaPeriods = quotas.map(({ period }) => period);
  return { ...(Object.fromEntries(numbers) as Numbers), quotaPeriods };
}

export function quotasOf(values: QuotaValues): QuotaInput[] {
  return chosenOf(values).map((period) => ({
    period,
    maxCalls: Number(values[`max${period}`]),
    reservedCalls: Number(values[`reserved${period}`]),
  }));
}

/** The part of the group's form that these fields use. */
interface QuotaForm {
  values: QuotaValues;
  text: (name: keyof Numbers, label: string, options: FieldOptions) => ReactNode;
  checks: (
    name: 'quotaPeriods',
    label: string,
    choices: Choices,
    options: FieldOptions,
  ) => ReactNode;
}

export function QuotaFields({ form }: { form: QuotaForm }): ReactNode {
  const count = { type: 'number', required: true, max: MAX_CALLS } as const;
  return (
    <>
      {form.checks('quotaPeriods', t('Quotas', '配额'), optionsOf(QUOTA_PERIODS), {
        description: t(
          "Automatic work over a quota waits for its reset, in both modes. Periods follow the carrier's time zone.",
          '两种模式下，超出配额的自动任务都会等待配额重置。周期按运营商的时区计算。',
        ),
      })}
      {chosenOf(form.values).map((period, index) => {
        const each = labelOf(QUOTA_PERIODS, period).toLowerCase();
        return (
          <FieldRow key={period}>
            {form.text(`max${period}`, t(`Calls ${each}`, `${each}调用数`), {
              ...count,
              min: 1,
              path: `quotas.${index}.maxCalls`,
            })}
            {form.text(
              `reserved${period}`,
              t(`Kept for high priority ${each}`, `${each}高优先级预留`),
              {
                ...count,
                path: `quotas.${index}.reservedCalls`,
              },
            )}
          </FieldRow>
        );
      })}
    </>
  );
}
