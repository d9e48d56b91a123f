import { Checkbox, NativeSelect, Textarea, TextInput } from '@mantine/core';
import { type ChangeEvent, type ReactNode, useState } from 'react';
import type { Option } from './values.tsx';

type NamesOf<Values, Type> = {
  [Name in keyof Values]: Values[Name] extends Type ? Name : never;
}[keyof Values] &
  string;

interface FieldOptions {
  description?: string;
  required?: boolean;
  type?: 'number' | 'date' | 'datetime-local' | 'password' | 'url';
  min?: number | string;
  max?: number;
}

/** The values of a form, and a field for each. Numbers and lists are text while they are typed. */
export interface Form<Values> {
  values: Values;
  set(patch: Partial<Values>): void;
  text(name: NamesOf<Values, string>, label: string, options?: FieldOptions): ReactNode;
  area(name: NamesOf<Values, string>, label: string, options?: FieldOptions): ReactNode;
  choice(name: NamesOf<Values, string>, label: string, options: Option[]): ReactNode;
  check(name: NamesOf<Values, boolean>, label: string): ReactNode;
}

export const TYPING_PAUSE_MS = 300;
export const REQUIRED = { required: true };

export function useForm<Values extends object>(initial: Values): Form<Values> {
  const [values, setValues] = useState(initial);
  const set = (patch: object): void => setValues((old) => ({ ...old, ...patch }));
  const bind = (name: keyof Values & string, label: string): object => ({
    label,
    value: values[name],
    onChange: (event: ChangeEvent<HTMLInputElement>) => set({ [name]: event.currentTarget.value }),
  });
  return {
    values,
    set,
    text: (name, label, options) => (
      // A password manager ignores "off", and would offer the token as a channel's secret.
      <TextInput
        {...bind(name, label)}
        {...options}
        autoComplete={options?.type === 'password' ? 'new-password' : 'off'}
      />
    ),
    area: (name, label, options) => (
      <Textarea {...bind(name, label)} {...options} rows={6} resize="vertical" spellCheck={false} />
    ),
    choice: (name, label, options) => <NativeSelect {...bind(name, label)} data={options} />,
    check: (name, label) => (
      <Checkbox
        label={label}
        checked={values[name] === true}
        onChange={({ currentTarget }) => set({ [name]: currentTarget.checked })}
      />
    ),
  };
}
