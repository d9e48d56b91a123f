// The server's problems and warnings, which are lines of text that name the file's lines.
import { Alert, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { explain } from '../ui/explain.ts';
import { t } from '../ui/language.ts';
import { figure } from '../ui/values.tsx';

const SHOWN_PROBLEMS = 100;
const PLACE =
  /^Line(s?) (\d+(?:, \d+)*)(?: and (\d+) more)?(?:, column ("(?:[^"\\]|\\.)*"))?: (.*)$/;
const CELL = /^(\w+) ("(?:[^"\\]|\\.)*") (.*)\.$/;
const OF_COLUMNS = /^(There is no header|the header lacks|\w+ is empty:)/;
const UNNAMED = /^There are (\d+) more problems\.$/;
const ENDING = /Nothing was (imported|compared)\.$/;

type Columns = Record<string, string>;

/** A catalog has a cell's cause by itself, as it is written in the call of `cellError`. */
function causeText(cause: string, columns: Columns): string {
  const named = (text: string): string =>
    text.replaceAll(/\w+/g, (word) => (Object.hasOwn(columns, word) && columns[word]) || word);
  if (OF_COLUMNS.test(cause)) return named(explain(cause));
  const [, column = '', value, rest = ''] = CELL.exec(cause) ?? [];
  const said = explain(rest);
  if (said === rest) return explain(cause);
  return `${named(column)} ${value} ${said}${t('.', '。')}`;
}

function lineText(line: string, columns: Columns = {}): string {
  const [, plural, lines = '', more, heading, cause] = PLACE.exec(line) ?? [];
  if (!cause) return causeText(line, columns);
  const said = causeText(cause, columns);
  if (said === cause && explain(line) !== line) return explain(line);
  const [others, othersInChinese] = more ? [` and ${more} more`, `及另外 ${more} 行`] : ['', ''];
  const [column, columnInChinese] = heading ? [`, column ${heading}`, ` ${heading} 列`] : ['', ''];
  return t(
    `Line${plural} ${lines}${others}${column}: ${said}`,
    `第 ${lines.replaceAll(', ', '、')} 行${othersInChinese}${columnInChinese}：${said}`,
  );
}

/** Whether the file was refused for what its lines say. */
export function namesProblems(error: Error): boolean {
  return ENDING.test(error.message);
}

export function FileProblems({ error, columns }: { error: Error; columns?: Columns }): ReactNode {
  const lines = error.message.replace(ENDING, '').trimEnd().split('\n');
  const unnamed = Number(UNNAMED.exec(lines.at(-1) ?? '')?.[1] ?? 0);
  const named = unnamed > 0 ? lines.slice(0, -1) : lines;
  const hidden = unnamed + Math.max(0, named.length - SHOWN_PROBLEMS);
  const texts = named.slice(0, SHOWN_PROBLEMS).map((line) => lineText(line, columns));
  const title = error.message.endsWith('compared.')
    ? t('This file cannot be compared', '无法核对此文件')
    : t('This file cannot be imported', '无法导入此文件');
  return (
    <Alert color="red" p="sm" title={title}>
      <Stack gap={4}>
        {texts.map((text) => (
          <Text key={text} size="sm" className="verbatim">
            {text}
          </Text>
        ))}
        {hidden > 0 && (
          <Text size="sm" fw={600}>
            {t(`Further problems: ${figure(hidden)}.`, `另有 ${figure(hidden)} 个问题。`)}
          </Text>
        )}
      </Stack>
    </Alert>
  );
}

export function Warnings({ warnings }: { warnings: string[] }): ReactNode {
  return warnings.map((warning) => (
    <Alert key={warning} role="note" color="yellow" p="sm" className="verbatim">
      {lineText(warning)}
    </Alert>
  ));
}
