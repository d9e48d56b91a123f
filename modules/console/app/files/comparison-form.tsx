import { Button, Group, Stack } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { noAnswer } from '../api/client.ts';
import { RequestError } from '../api/errors.ts';
import { callRoute, type RouteOptions } from '../api/routes.ts';
import { QuickAction } from '../ui/action.tsx';
import { explainError } from '../ui/explain.ts';
import { saveFile } from '../ui/export-button.tsx';
import { type Form, useForm } from '../ui/form.tsx';
import { t } from '../ui/language.ts';
import { Empty, Loading, Problem } from '../ui/loaded.tsx';
import type { ChosenFile } from './chosen-file.ts';
import { FileChooser } from './file-chooser.tsx';
import { FileProblems, namesProblems, Warnings } from './problems.tsx';
import { useReading } from './reading.tsx';

type Result<Details> = Details & {
  differences: number;
  counts: Record<string, number>;
  warnings: string[];
};

interface Compared<Details> {
  result: Result<Details>;
  /** Of the same comparison, so that it agrees with what is shown. */
  csv: Blob;
}

interface Line<Details> {
  csv?: string;
  result?: Result<Details>;
  error?: { code: string; message: string };
}

async function compare<Details>(
  name: string,
  { content }: ChosenFile,
  options: RouteOptions,
): Promise<Compared<Details>> {
  const query = { ...options, progress: true, csv: true };
  const reply = await callRoute(`comparisons/${name}`, query, content);
  const lines = await reply
    .text()
    .then((text) =>
      text
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line) as Line<Details>),
    )
    .catch(() => Promise.reject(noAnswer()));
  const { result, error } = lines.at(-1) ?? {};
  if (!result) throw error ? new RequestError(error.message, error.code, false) : noAnswer();
  return {
    result,
    csv: new Blob(
      lines.flatMap(({ csv }) => csv ?? []),
      { type: 'text/csv' },
    ),
  };
}

/** Compares a file through `POST /comparisons/<name>`, shows the result, and offers all of it as CSV. */
export function ComparisonForm<Values extends object, Details>(kind: {
  name: string;
  /** Names the file's columns. */
  description: string;
  /** The columns' names in the chosen language, for the problems. */
  columns?: Record<string, string>;
  initial: Values;
  fields(form: Form<Values>): ReactNode;
  /** The route's own options. */
  options(values: Values): RouteOptions;
  children(result: Result<Details>): ReactNode;
}): ReactNode {
  const own = useForm(kind.initial);
  const [file, setFile] = useState<ChosenFile>();
  const reading = useReading(file, true);
  const [last, setLast] = useState<{ request: string; found?: Compared<Details>; error?: Error }>();
  // A result is shown only beside the file and the options that gave it.
  const request = JSON.stringify([file?.checksum, file?.readAt, own.values, reading.options]);
  const current = last?.request === request ? last : undefined;
  const { found, error } = current ?? {};

  async function run(): Promise<undefined> {
    if (!own.validate() || !file) return;
    setLast({ request });
    const options = { ...kind.options(own.values), ...reading.options };
    await compare<Details>(kind.name, file, options).then(
      (compared) => setLast({ request, found: compared }),
      (failure: Error) => setLast({ request, error: failure }),
    );
  }

  return (
    <Stack gap="sm">
      <Stack maw={900} gap="sm">
        <FileChooser description={kind.description} chosen={file} onChoose={setFile} />
        {kind.fields(own)}
        {reading.fields}
      </Stack>
      <Group gap="xs">
        <QuickAction
          needs="VIEWER"
          isPrimary
          disabled={!file}
          label={t('Compare', '开始核对')}
          run={run}
        />
        {found && (
          <Button
            variant="default"
            onClick={() => saveFile(found.csv, `${kind.name}-differences.csv`)}
          >
            {t('Download CSV', '下载 CSV')}
          </Button>
        )}
      </Group>
      {found && <Warnings warnings={found.result.warnings} />}
      {found && kind.children(found.result)}
      {error &&
        (namesProblems(error) ? (
          <FileProblems error={error} columns={kind.columns} />
        ) : (
          <Problem>{explainError(error)}</Problem>
        ))}
      {current && !found && !error && <Loading />}
      {!current && (
        <Empty>
          {t(
            'Choose a file, and compare it. That changes nothing.',
            '选择文件后开始核对。核对不会修改任何数据。',
          )}
        </Empty>
      )}
    </Stack>
  );
}
