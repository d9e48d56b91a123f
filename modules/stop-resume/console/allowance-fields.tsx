// What the forms of a card, of many cards and of a pool share.
import {
  type Amount,
  amountOf,
  bytes,
  type Choices,
  type FieldOptions,
  FieldRow,
  figure,
  Progress,
  Text,
  t,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from './generated/gql.ts';

graphql(`fragment StoppedCards on CardConnection { nodes { iccid } }`);

const UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB'].map((label, power) => ({
  label,
  size: 1024 ** power,
}));
const NEAR_END = 0.8;

export interface TermValues extends Amount {
  cycleStartDay: string;
  cycleTimeZone: string;
}

export interface Terms {
  allowanceBytes: number | null;
  cycleStartDay: number | null;
  cycleTimeZone: string | null;
}

/** Any form that has these fields among its own. */
export interface FormWith<Name extends string> {
  values: Record<Name, string>;
  text: (name: Name, label: string, options?: FieldOptions & { suggests?: Choices }) => ReactNode;
  choice: (
    name: Name,
    label: string,
    choices: Choices,
    options?: FieldOptions & { none?: string },
  ) => ReactNode;
}

export const NO_TERMS: Terms = { allowanceBytes: null, cycleStartDay: null, cycleTimeZone: null };

export function termValuesOf({ allowanceBytes, cycleStartDay, cycleTimeZone }: Terms): TermValues {
  const none = { value: '', unit: String(1024 ** 3) };
  return {
    ...(allowanceBytes === null ? none : amountOf(allowanceBytes, UNITS)),
    cycleStartDay: String(cycleStartDay ?? ''),
    cycleTimeZone: cycleTimeZone ?? '',
  };
}

export function termsOf({ value, unit, cycleStartDay, cycleTimeZone }: TermValues): Terms {
  return {
    allowanceBytes: value.trim() ? Math.round(Number(value) * Number(unit)) : null,
    cycleStartDay: cycleStartDay.trim() ? Number(cycleStartDay) : null,
    cycleTimeZone: cycleTimeZone || null,
  };
}

export function allowanceFields(form: FormWith<keyof TermValues>): ReactNode {
  const scale = Number(form.values.unit);
  return (
    <FieldRow>
      {form.text('value', t('Allowance for each cycle', '每周期流量额度'), {
        type: 'number',
        decimals: scale > 1 ? 2 : 0,
        min: scale > 1 ? 0.01 : 1,
        max: Math.floor(Number.MAX_SAFE_INTEGER / scale),
        scale,
        path: 'allowanceBytes',
        placeholder: t('None', '不限'),
      })}
      {form.choice(
        'unit',
        t('Unit', '单位'),
        UNITS.map(({ size, label }) => ({ value: String(size), label })),
      )}
    </FieldRow>
  );
}

export function cycleFields(form: FormWith<keyof TermValues>): ReactNode {
  const inherited = t("The carrier's", '同运营商');
  const zones = [...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])];
  return (
    <FieldRow>
      {form.text('cycleStartDay', t('Cycle starts on day', '周期起始日'), {
        type: 'number',
        min: 1,
        max: 31,
        placeholder: inherited,
      })}
      {form.text('cycleTimeZone', t('Time zone of the cycle', '周期时区'), {
        placeholder: inherited,
        suggests: zones.map((zone) => ({ value: zone, label: zone })),
      })}
    </FieldRow>
  );
}

export function WouldStop(props: {
  stopCount: number;
  stoppedCards: { nodes: { iccid: string }[] };
}): ReactNode {
  const iccids = props.stoppedCards.nodes.map(({ iccid }) => iccid);
  const count = figure(props.stopCount);
  return (
    <div role="status">
      <Text fw={600}>
        {props.stopCount === 0
          ? t('No card would be stopped now.', '当前不会有卡被停机。')
          : t(`Cards that would be stopped at once: ${count}`, `将立即停机：${count} 张`)}
      </Text>
      <Text size="sm">
        {iccids.join(', ')}
        {props.stopCount > iccids.length && ', …'}
      </Text>
    </div>
  );
}

export function UsageBar(props: { usedBytes: number; allowanceBytes: number | null }): ReactNode {
  const { usedBytes, allowanceBytes } = props;
  if (allowanceBytes === null) return bytes(usedBytes);
  const share = usedBytes / allowanceBytes;
  const [used, all, percent] = [bytes(usedBytes), bytes(allowanceBytes), Math.floor(share * 100)];
  const text = t(`${used} of ${all} (${percent}%)`, `${used} / ${all}（${percent}%）`);
  const color = share >= 1 ? 'red' : share >= NEAR_END ? 'yellow' : undefined;
  return (
    <>
      {text}
      <Progress
        aria-label={text}
        value={Math.min(percent, 100)}
        color={color}
        miw={120}
        maw={280}
      />
    </>
  );
}
