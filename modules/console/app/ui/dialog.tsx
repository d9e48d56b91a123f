import { Button, Group, Modal, Stack, Text } from '@mantine/core';
import { type ReactNode, useRef, useState } from 'react';
import { Store, useStore } from '../api/store.ts';
import { type Form, useForm } from './form.tsx';
import { t } from './language.ts';
import { Problem } from './loaded.tsx';
import { tell } from './notice.tsx';

/** What an action asks before it runs. */
export interface Question<Values> {
  /** Names what it will touch. */
  title: string;
  consequence?: string;
  confirm: string;
  isRisky?: boolean;
  initial?: Values;
  fields?(form: Form<Values>): ReactNode;
  /** `once` is the same for every try. */
  run(values: Values, once: string): Promise<unknown>;
  /** Shows what `run` returned, in place of the form. */
  report?(result: never): ReactNode;
}

// Apart from its button, so that it outlives a row that a live list drops.
export const dialog = new Store<ReactNode>(null);

// `crypto.randomUUID` needs HTTPS.
export function randomId(): string {
  return `console-${crypto.getRandomValues(new Uint32Array(4)).join('-')}`;
}

function Asking<Values extends object>({ question }: { question: Question<Values> }): ReactNode {
  const form = useForm(question.initial ?? ({} as Values));
  const [once] = useState(randomId);
  const [state, setState] = useState<{ busy?: boolean; error?: Error; report?: ReactNode }>({});
  const hasActed = useRef(false);
  const close = (): void => dialog.set(null);

  async function submit(): Promise<void> {
    if (hasActed.current) return;
    hasActed.current = true;
    setState({ busy: true });
    try {
      const result = await question.run(form.values, once);
      if (question.report) return setState({ report: question.report(result as never) });
      close();
      tell(t('Done.', '已完成。'));
    } catch (error) {
      hasActed.current = false;
      setState({ error: error as Error });
    }
  }

  return (
    <Modal
      opened
      size="lg"
      zIndex={300}
      title={question.title}
      onClose={() => state.busy || close()}
      // The second half of a double click would land there.
      closeOnClickOutside={false}
      withCloseButton={false}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void submit();
        }}
      >
        <Stack gap="sm">
          {state.report ?? (
            <>
              {question.consequence && <Text size="sm">{question.consequence}</Text>}
              {question.fields?.(form)}
            </>
          )}
          {state.error && <Problem>{state.error.message}</Problem>}
          <Group justify="end" gap="xs">
            <Button
              variant="default"
              disabled={state.busy}
              onClick={({ detail }) => detail < 2 && close()}
            >
              {state.report ? t('Close', '关闭') : t('Cancel', '取消')}
            </Button>
            {!state.report && (
              <Button
                type="submit"
                color={question.isRisky ? 'red' : undefined}
                loading={state.busy}
                onClick={(event) => event.detail > 1 && event.preventDefault()}
              >
                {question.confirm}
              </Button>
            )}
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}

export function ask<Values extends object>(question: Question<Values>): void {
  const opener = document.activeElement;
  dialog.set(<Asking key={randomId()} question={question} />);
  const stop = dialog.listen(() => {
    stop();
    if (opener instanceof HTMLElement) setTimeout(() => opener.focus());
  });
}

export function Dialog(): ReactNode {
  return useStore(dialog);
}
