import { Button, Group, Input, Text } from '@mantine/core';
import { type ReactNode, useId, useRef, useState } from 'react';
import { t } from '../ui/language.ts';
import { bytes } from '../ui/units.ts';
import { timeText } from '../ui/values.tsx';
import { type ChosenFile, MAX_FILE_BYTES, readFile } from './chosen-file.ts';

export function FileChooser(props: {
  description: string;
  chosen: ChosenFile | undefined;
  onChoose(file: ChosenFile | undefined): void;
}): ReactNode {
  const id = useId();
  const input = useRef<HTMLInputElement>(null);
  const latest = useRef<File>(undefined);
  const [problem, setProblem] = useState<string>();
  const { chosen } = props;
  const limit = bytes(MAX_FILE_BYTES);

  async function read(chooser: HTMLInputElement): Promise<void> {
    const file = chooser.files?.[0];
    if (!file) return;
    // Chromium reports no change when the file that it holds is chosen again.
    chooser.value = '';
    latest.current = file;
    setProblem(undefined);
    props.onChoose(undefined);
    try {
      const copy = await readFile(file);
      if (latest.current === file) props.onChoose(copy);
    } catch (error) {
      if (latest.current === file) setProblem((error as Error).message);
    }
  }

  return (
    <Input.Wrapper
      id={id}
      label={t('Workbook or CSV file', '工作簿（.xlsx）或 CSV 文件')}
      description={`${props.description} ${t(`At most ${limit}.`, `最大 ${limit}。`)}`}
      error={problem}
      errorProps={{ role: 'alert' }}
    >
      <input
        ref={input}
        id={id}
        hidden
        type="file"
        onChange={({ currentTarget }) => void read(currentTarget)}
      />
      <Group gap="sm" my={6}>
        <Button
          variant="default"
          aria-describedby={`${id}-description`}
          onClick={() => input.current?.click()}
        >
          {t('Choose a file…', '选择文件…')}
        </Button>
        {chosen && (
          <Text size="sm" className="verbatim">
            {chosen.name}{' '}
            <Text span inherit c="dimmed">
              {bytes(chosen.content.size)} ·{' '}
              {t(`read at ${timeText(chosen.readAt)}`, `读取于 ${timeText(chosen.readAt)}`)}
            </Text>
          </Text>
        )}
      </Group>
    </Input.Wrapper>
  );
}
