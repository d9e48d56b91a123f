import { type Choices, type Form, plainOptions, Refusal, Stack, t, useForm } from 'ballast/console';
import { type ReactNode, useState } from 'react';
import { jsonProblem } from '../json-field.ts';
import { reworded } from '../refusals.ts';
import { CallFields, FETCH_TOKEN, NO_CALL } from '../trial/call-fields.tsx';
import { type Draft, Preview } from '../trial/preview.tsx';
import { CONFIGURED, placeIssues, protocolOf } from './protocol.ts';
import type { Values } from './values.ts';

interface Props {
  carrierId: string | undefined;
  draft: Form<Values>;
}

function operationsOf({ strategy, definition }: Values): Choices {
  if (strategy !== CONFIGURED) return { kind: 'operation' };
  if (jsonProblem(definition)) return [];
  const parsed = JSON.parse(definition) as { operations?: object; auth?: { kind?: string } } | null;
  const names = Object.keys(parsed?.operations ?? {});
  return plainOptions(parsed?.auth?.kind === 'TOKEN' ? [...names, FETCH_TOKEN] : names);
}

function draftOf({ carrierId, draft }: Props): Draft {
  const { values } = draft;
  const protocol = (): ReturnType<typeof protocolOf> => protocolOf(values, 'stand-in');
  return {
    version: [
      values.baseUrl,
      values.timeZone,
      values.billingDay,
      values.strategy,
      values.definition,
      values.namedSecrets,
    ],
    input() {
      const problem = values.strategy && jsonProblem(values.definition);
      if (problem) throw Refusal.at('definition', problem);
      // With its id and no draft, the server would take the protocol that is saved.
      const id = values.strategy ? carrierId : undefined;
      return {
        carrierId: id,
        baseUrl: values.baseUrl.trim() || null,
        timeZone: values.timeZone.trim() || null,
        billingDay: Number(values.billingDay) || null,
        protocol: protocol(),
      };
    },
    refuse: (error) =>
      draft.refuse(
        reworded(error, (issues) =>
          issues.some(({ path }) => path[0] === 'protocol')
            ? placeIssues(issues, values, protocol())
            : issues,
        ),
      ),
  };
}

function Opened(props: Props): ReactNode {
  const form = useForm(NO_CALL);
  return (
    <Stack
      gap="sm"
      mt="sm"
      // Enter would save the carrier.
      onKeyDown={(event) =>
        event.key === 'Enter' && event.target instanceof HTMLInputElement && event.preventDefault()
      }
    >
      <CallFields form={form} operations={operationsOf(props.draft.values)} />
      <Preview form={form} draft={draftOf(props)} />
    </Stack>
  );
}

/** The preview of what a carrier's form holds, before it is saved. */
export function DraftPreview(props: Props): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary style={{ cursor: 'pointer', fontSize: '0.875rem' }}>
        {t('Preview a call before saving', '保存前预览调用')}
      </summary>
      {isOpen && <Opened {...props} />}
    </details>
  );
}
