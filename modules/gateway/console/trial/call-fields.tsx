import { type Choices, FieldRow, type Form, t } from 'ballast/console';
import type { ReactNode } from 'react';
import { jsonObjectProblem } from '../json-field.ts';

export const FETCH_TOKEN = 'FETCH_TOKEN';

export interface CallValues
  extends Record<'operation' | 'iccid' | 'parameters' | 'status' | 'headers' | 'body', string> {
  hasReply: boolean;
}

export const NO_CALL: CallValues = {
  operation: '',
  iccid: '',
  parameters: '',
  hasReply: false,
  status: '200',
  headers: '',
  body: '',
};

export function objectOf(text: string): object {
  return text.trim() ? (JSON.parse(text) as object) : {};
}

export function parametersOf({ iccid, parameters }: CallValues): object {
  return { ...objectOf(parameters), ...(iccid.trim() && { iccid: iccid.trim() }) };
}

export function CallFields(props: { form: Form<CallValues>; operations: Choices }): ReactNode {
  const { form, operations } = props;
  return (
    <>
      <FieldRow>
        {form.choice('operation', t('Operation', '操作'), operations, { required: true })}
        {form.text('iccid', 'ICCID', { path: 'parameters.iccid' })}
      </FieldRow>
      <div className="json-field">
        {form.area('parameters', t('Other parameters, as JSON', '其他参数（JSON）'), {
          rows: 2,
          placeholder: '{ "reference": "…", "phoneNumber": "…", "carrierState": "…" }',
          check: () => jsonObjectProblem(form.values.parameters),
        })}
      </div>
    </>
  );
}
