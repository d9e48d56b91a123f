import type { ReactNode } from 'react';
import { noAnswer } from '../api/client.ts';
import { callRoute, type RouteOptions } from '../api/routes.ts';
import type { Role } from '../generated/graphql.ts';
import { QuickAction } from './action.tsx';
import { explainError } from './explain.ts';
import { t } from './language.ts';
import { type Outcome, outcome } from './outcome.ts';
import { bytes } from './units.ts';

// Browsers read the file some time after the click.
const KEPT_MS = 60_000;

export function saveFile(file: Blob, name: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

async function download(name: string, options: RouteOptions): Promise<Outcome> {
  const response = await callRoute(`exports/${name}`, options);
  // An export that fails cuts its connection, so no part of a file is saved.
  const file = await response.blob().catch(() => Promise.reject(noAnswer()));
  saveFile(file, `${name}.csv`);
  const size = bytes(file.size);
  return outcome.done(t(`Downloaded ${name}.csv (${size}).`, `已下载 ${name}.csv（${size}）。`));
}

/** Downloads `GET /exports/<name>`. Give it the view's filters as `options`. */
export function ExportButton(props: {
  name: string;
  needs: Role;
  options: RouteOptions;
}): ReactNode {
  return (
    <QuickAction
      needs={props.needs}
      label={t('Download CSV', '下载 CSV')}
      run={() =>
        download(props.name, props.options).catch((error) => outcome.failed(explainError(error)))
      }
    />
  );
}
