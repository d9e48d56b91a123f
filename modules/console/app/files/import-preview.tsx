// The dry run of a chosen file, and the button that imports it.
import { Group } from '@mantine/core';
import { type ReactNode, useEffect, useMemo, useRef } from 'react';
import { RequestError } from '../api/errors.ts';
import type { RouteOptions } from '../api/routes.ts';
import { reloadViews } from '../api/socket.ts';
import { STILL, useRead } from '../api/use-load.ts';
import { Action } from '../ui/action.tsx';
import { t } from '../ui/language.ts';
import { Heading } from '../ui/layout.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { type Outcome, outcome } from '../ui/outcome.ts';
import { Facts } from '../ui/rows.tsx';
import { figure } from '../ui/values.tsx';
import type { ChosenFile } from './chosen-file.ts';
import { forgetImportId, importIdOf, keepingImportId } from './import-ids.ts';
import type { ImportFormProps } from './import-kind.ts';
import { NewIds } from './new-ids.tsx';
import { FileProblems, namesProblems, Warnings } from './problems.tsx';
import { type ImportResult, upload } from './upload.ts';

type Counting = Pick<ImportFormProps<RouteOptions, unknown>, 'counts' | 'changes'>;

function factsOf({ counts }: Counting, result: ImportResult): [string, string][] {
  return Object.entries(counts).map(([name, label]) => [label, figure(result.counts[name] ?? 0)]);
}

function countsText(kind: Counting, result: ImportResult): string {
  const facts = factsOf(kind, result);
  return facts.map(([label, count]) => t(`${label}: ${count}.`, `${label}：${count}。`)).join(' ');
}

export function outcomeOf(kind: Counting, { name }: ChosenFile, result: ImportResult): Outcome {
  const counts = countsText(kind, result);
  if (result.duplicated) {
    return outcome.unchanged(
      t(
        `An earlier try had already imported ${name}, so it was not imported twice. ${counts}`,
        `此前的提交已导入 ${name}，未重复导入。${counts}`,
      ),
    );
  }
  if (kind.changes?.every((count) => !result.counts[count])) {
    return outcome.unchanged(
      t(`${name} changed nothing. ${counts}`, `${name} 未带来任何变更。${counts}`),
    );
  }
  if (result.warnings.length === 0) {
    return outcome.done(t(`Imported ${name}. ${counts}`, `已导入 ${name}。${counts}`));
  }
  return outcome.doubtful(
    t(`Imported ${name}, with warnings. ${counts}`, `已导入 ${name}，但有警告。${counts}`),
  );
}

export function ImportPreview<Options extends RouteOptions, Preview>(props: {
  kind: ImportFormProps<Options, Preview>;
  file: ChosenFile;
  options: Options;
  onImported(result: ImportResult<Preview>): void;
}): ReactNode {
  const { kind, file, options } = props;
  const request = JSON.stringify([kind.name, file.checksum, options]);
  const id = useMemo(() => importIdOf(request), [request]);
  const sent = { ...options, importId: kind.withoutImportId ? undefined : id };

  // A caller may have only two imports under way, so a dry run that nobody waits for is ended.
  const running = useRef<AbortController>(undefined);
  useEffect(() => () => running.current?.abort(), [request]);
  const check = (): Promise<ImportResult<Preview>> => {
    running.current = new AbortController();
    return upload(kind.name, file.content, { ...sent, dryRun: true }, running.current.signal);
  };
  const load = useRead(request, check, STILL);

  const confirmed = useRef<Preview>(undefined);
  // The reply to an earlier try was lost, and the dry run has found out.
  useEffect(() => {
    if (!load.data?.duplicated) return;
    forgetImportId(request);
    props.onImported({ ...load.data, preview: confirmed.current });
  }, [load.data]);

  async function run(preview: Preview | undefined): Promise<Outcome> {
    confirmed.current = preview;
    try {
      const send = (): Promise<ImportResult<Preview>> => upload(kind.name, file.content, sent);
      const result = await keepingImportId(request, id, send);
      props.onImported({ ...result, preview });
      return outcomeOf(kind, file, result);
    } catch (error) {
      if (!(error instanceof RequestError && namesProblems(error))) throw error;
      const refused = t('Nothing was imported.', '未导入任何内容。');
      return outcome.failed(refused, <FileProblems error={error} columns={kind.columns} />);
    } finally {
      // Once the preview is gone, or it would check the file again.
      setTimeout(reloadViews);
    }
  }

  if (load.error && namesProblems(load.error)) {
    return <FileProblems error={load.error} columns={kind.columns} />;
  }
  return (
    <Loaded load={load.error ? { error: load.error } : load}>
      {(result) => (
        <>
          <Heading>{t('Preview: nothing is imported yet', '预览（尚未导入）')}</Heading>
          <Facts facts={factsOf(kind, result)} />
          <NewIds labels={kind.newIds} result={result} />
          <Warnings warnings={result.warnings} />
          {kind.preview?.(result)}
          <Group>
            <Action
              needs={kind.needs ?? 'OPERATOR'}
              isPrimary
              label={t('Import the file', '导入文件')}
              title={t(`Import ${file.name}`, `导入 ${file.name}`)}
              consequence={`${kind.consequence?.(options) ?? ''} ${countsText(kind, result)}`}
              run={() => run(result.preview)}
            />
          </Group>
        </>
      )}
    </Loaded>
  );
}
