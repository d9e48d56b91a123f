import { useDebouncedValue } from '@mantine/hooks';
import type { ReactNode } from 'react';
import type { RouteOptions } from '../api/routes.ts';
import { FieldRow, useForm } from '../ui/form.tsx';
import { t } from '../ui/language.ts';
import { type Labels, optionsOf } from '../ui/values.tsx';
import type { ChosenFile } from './chosen-file.ts';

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

/** The fields that say how a file is read, and the route's options for them. */
export function useReading(
  file: ChosenFile | undefined,
  hasDates = false,
): { fields: ReactNode; options: RouteOptions } {
  const reading = useForm({ encoding: '', sheet: '', dateOrder: '' });
  const { encoding, dateOrder } = reading.values;
  // In an import's form, each change sends the file for a dry run.
  const [sheet] = useDebouncedValue(reading.values.sheet.trim(), TYPING_PAUSE_MS);
  const fields = (
    <FieldRow>
      {file?.isWorkbook
        ? reading.text('sheet', t('Sheet', '工作表'), {
            placeholder: t('The one with the header', '含表头的工作表'),
          })
        : reading.choice('encoding', t('Encoding', '编码'), optionsOf(ENCODINGS))}
      {hasDates && reading.choice('dateOrder', t('Date order', '日期顺序'), optionsOf(DATE_ORDERS))}
    </FieldRow>
  );
  return { fields, options: { ...(file?.isWorkbook ? { sheet } : { encoding }), dateOrder } };
}
