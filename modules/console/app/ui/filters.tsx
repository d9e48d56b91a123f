import { Group, NativeSelect, TextInput } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { type ReactNode, useEffect, useState } from 'react';
import { filterBy, type Params, useParams } from './address.ts';
import { TYPING_PAUSE_MS } from './form.tsx';
import { t } from './language.ts';
import { type Option, zoneAt } from './values.tsx';

export function Filters({ children, end }: { children?: ReactNode; end?: ReactNode }): ReactNode {
  return (
    <Group align="end" gap="xs">
      {children}
      <Group gap="xs" ml="auto">
        {end}
      </Group>
    </Group>
  );
}

export function TextFilter(props: {
  name: string;
  label: string;
  type?: 'date' | 'datetime-local';
  preset?: string;
  width?: number;
}): ReactNode {
  const { name, label, type, preset = '', width = type === 'datetime-local' ? 190 : 150 } = props;
  const applied = useParams()[name] ?? preset;
  const [typed, setTyped] = useState(applied);
  const apply = useDebouncedCallback(
    (text: string) => filterBy({ [name]: text.trim() }),
    TYPING_PAUSE_MS,
  );
  useEffect(() => setTyped((text) => (text.trim() === applied ? text : applied)), [applied]);
  return (
    <TextInput
      size="xs"
      w={width}
      type={type}
      label={type === 'datetime-local' ? `${label} (${zoneAt()})` : label}
      value={typed}
      onChange={({ currentTarget: { value } }) => {
        setTyped(value);
        apply(value);
      }}
    />
  );
}

/** With a `value`, one option is always chosen. `resets` are the parameters that depend on it. */
export function ChoiceFilter(props: {
  name: string;
  label: string;
  options: Option[];
  value?: string;
  resets?: Params;
}): ReactNode {
  const { name, label, options, value, resets } = props;
  const params = useParams();
  const chosen = value ?? params[name] ?? '';
  const data = value === undefined ? [{ value: '', label: t('All', '全部') }, ...options] : options;
  const unlisted = data.some((one) => one.value === chosen)
    ? []
    : [{ value: chosen, label: chosen }];
  return (
    <NativeSelect
      size="xs"
      miw={120}
      maw={260}
      label={label}
      data={[...data, ...unlisted]}
      value={chosen}
      onChange={({ currentTarget }) => filterBy({ ...resets, [name]: currentTarget.value })}
    />
  );
}

export function TimeFilters(): ReactNode {
  return (
    <>
      <TextFilter name="from" label={t('From', '开始')} type="datetime-local" />
      <TextFilter name="to" label={t('Until', '结束')} type="datetime-local" />
    </>
  );
}
