import { Alert, Stack } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { may } from '../api/caller.ts';
import type { RouteOptions } from '../api/routes.ts';
import { useForm } from '../ui/form.tsx';
import { t } from '../ui/language.ts';
import { Empty } from '../ui/loaded.tsx';
import type { Outcome } from '../ui/outcome.ts';
import { COLORS } from '../ui/values.tsx';
import type { ChosenFile } from './chosen-file.ts';
import { FileChooser } from './file-chooser.tsx';
import type { ImportFormProps } from './import-kind.ts';
import { ImportPreview, outcomeOf } from './import-preview.tsx';
import { NewIds } from './new-ids.tsx';
import { Warnings } from './problems.tsx';
import { useReading } from './reading.tsx';
import type { ImportResult } from './upload.ts';

/** Imports a workbook or CSV file through `POST /imports/<name>`, after a dry run and a confirmation. */
export function ImportForm<Options extends RouteOptions = RouteOptions, Preview = unknown>(
  kind: ImportFormProps<Options, Preview>,
): ReactNode {
  const own = useForm(kind.initial ?? ({} as Options));
  const [{ file, imported }, setState] = useState<{
    file?: ChosenFile;
    imported?: Outcome & { result: ImportResult<Preview> };
  }>({});
  const reading = useReading(file, kind.hasDates);
  if (!may(kind.needs ?? 'OPERATOR')) {
    return <Empty>{t('Your role cannot import files.', '当前角色无权导入文件。')}</Empty>;
  }
  const missing = kind.missing?.(own.values);
  return (
    <Stack maw={900} gap="sm">
      <FileChooser
        description={kind.description}
        chosen={file}
        onChoose={(chosen) => setState({ file: chosen })}
      />
      {reading.fields}
      {kind.fields?.(own)}
      {imported ? (
        <>
          <Alert role="note" data-imported={imported.tone} color={COLORS[imported.tone]} p="sm">
            {imported.text}
          </Alert>
          <NewIds labels={kind.newIds} result={imported.result} />
          <Warnings warnings={imported.result.warnings} />
          {kind.after?.(imported.result)}
        </>
      ) : file && !missing ? (
        <ImportPreview
          kind={kind}
          file={file}
          options={{ ...own.values, ...reading.options }}
          onImported={(result) =>
            setState({ imported: { ...outcomeOf(kind, file, result), result } })
          }
        />
      ) : (
        <Empty>
          {file
            ? missing
            : t('Choose a file to see what it would change.', '选择文件后可预览变更。')}
        </Empty>
      )}
    </Stack>
  );
}
