import type { ReactNode } from 'react';
import { changedOf } from '../api/client.ts';
import { Action } from './action.tsx';
import type { Question } from './dialog.tsx';
import { t } from './language.ts';

type Asked<Values> = Required<Pick<Question<Values>, 'initial' | 'fields'>>;

/** The button with which an ADMIN adds to a list. */
export function AddAction<Values extends object>({
  label,
  title = label,
  confirm = t('Save', '保存'),
  ...question
}: Asked<Values> &
  Pick<Question<Values>, 'run' | 'report'> & {
    label: string;
    title?: string;
    confirm?: string;
  }): ReactNode {
  return (
    <Action needs="ADMIN" isPrimary label={label} title={title} confirm={confirm} {...question} />
  );
}

/** The button with which an ADMIN edits a row. `save` gets only what was changed. */
export function EditAction<Values extends object, Input extends object>({
  inputOf,
  save,
  ...question
}: Asked<Values> & {
  title: string;
  inputOf: (values: Values) => Input;
  save: (changes: Partial<Input>) => Promise<unknown>;
}): ReactNode {
  return (
    <Action
      needs="ADMIN"
      label={t('Edit', '编辑')}
      confirm={t('Save', '保存')}
      run={(values) => save(changedOf(inputOf(question.initial), inputOf(values)))}
      {...question}
    />
  );
}
