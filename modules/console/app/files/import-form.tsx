import { Alert, Stack } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { type ReactNode, useState } from 'react';
import { may } from '../api/caller.ts';
import type { RouteOptions } from '../api/routes.ts';
import { FieldRow, useForm } from '../ui/form.tsx';
import { t } from '../ui/language.ts';
import { Empty } from '../ui/loaded.tsx';
import type { Outcome } from '../ui/outcome.ts';
import { COLORS, type Labels, optionsOf } from '../ui/values.tsx';
import type { ChosenFile } from './chosen-file.ts';
import { FileChooser } from './file-chooser.tsx';
import type { ImportFormProps } from './import-kind.ts';
import { ImportPreview, outcomeOf } from './import-preview.tsx';
import { NewIds } from './new-ids.tsx';
import { Warnings } from './problems.tsx';
import type { ImportResult } from './upload.ts';

const TYPING_PAUSE_MS = 500;
const ENCODINGS: Labels<string> = {
  '': ['UTF-8 or UTF-16', 'UTF-8 或 UTF-16'],
  gb18030: ['GBK (Simplified Chinese)', 'GBK（简体中文）'],
  big5: ['Big5 (Traditional Chinese)', 'Big5（繁体中文）'],
  shift_jis: ['Shift JIS (Japanese)', 'Shift JIS（日文）'],
  'windows-1252': ['Windows-1252 (Western)', 'Windows-1252（西欧）'],
  'utf-16le': ['UTF-16 LE, unmarked', 'UTF-16 LE（无 BOM）'],
  'utf-16be': ['UTF-16 BE, unmarked', 'UTF-16 BE（无 BOM）'],
};
const DATE_ORDERS: Labels<string> = {
  '': ['Not given', '不指定'],
  DMY: ['Day first (31/12)', '日在前（31/12）'],
  MDY: ['Month first (12/31)', '月在前（12/31）'],
};

/** Imports a workbook or CSV file through `POST /imports/<name>`, after a dry run and a confirmation. */
export function ImportForm<Options extends RouteOptions = RouteOptions, Preview = unknown>(
  kind: ImportFormProps<Options, Preview>,
): ReactNode {
  const own = useForm(kind.initial ?? ({} as Options));
  const reading = useForm({ encoding: '', sheet: '', dateOrder: '' });
  // Each change sends the file for a dry run.
  const [sheet] = useDebouncedValue(reading.values.sheet.trim(), TYPING_PAUSE_MS);
  const [{ file, imported }, setState] = useState<{
    file?: ChosenFile;
    imported?: Outcome & { result: ImportResult<Preview> };
  }>({});
  if (!may(kind.needs ?? 'OPERATOR')) {
    return <Empty>{t('Your role cannot import files.', '当前角色无权导入文件。')}</Empty>;
  }
  const { encoding, dateOrder } = reading.values;
  const missing = kind.missing?.(own.values);
  return (
    <Stack maw={900} gap="sm">
      <FileChooser
        description={kind.description}
        chosen={file}
        onChoose={(chosen) => setState({ file: chosen })}
      />
      <FieldRow>
        {file?.isWorkbook
          ? reading.text('sheet', t('Sheet', '工作表'), {
              placeholder: t('The one with the header', '含表头的工作表'),
            })
          : reading.choice('encoding', t('Encoding', '编码'), optionsOf(ENCODINGS))}
        {kind.hasDates &&
          reading.choice('dateOrder', t('Date order', '日期顺序'), optionsOf(DATE_ORDERS))}
      </FieldRow>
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
          options={{ ...own.values, ...(file.isWorkbook ? { sheet } : { encoding }), dateOrder }}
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
