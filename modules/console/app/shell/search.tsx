import { Text, TextInput } from '@mantine/core';
import { type ReactNode, useEffect, useState } from 'react';
import { STILL, useRead } from '../api/use-load.ts';
import type { Found } from '../modules/contribution.ts';
import { registry } from '../modules/registry.ts';
import { TimelineLink } from '../timeline/link.tsx';
import { go, useParams } from '../ui/address.ts';
import { explainError } from '../ui/explain.ts';
import { t } from '../ui/language.ts';
import { Link } from '../ui/link.tsx';
import { Loaded, Problem } from '../ui/loaded.tsx';
import { Rows } from '../ui/rows.tsx';

// No id or key is longer.
const MAX_LENGTH = 256;

export const SEARCH_PAGE = 'search';

export function SearchBox(): ReactNode {
  const { page, q = '' } = useParams();
  const asked = page === SEARCH_PAGE ? q : '';
  const [typed, setTyped] = useState(asked);
  useEffect(() => setTyped(asked), [asked, page]);
  if (!registry.get().some(({ search }) => search)) return null;
  return (
    <form
      role="search"
      onSubmit={(event) => {
        event.preventDefault();
        if (typed.trim()) go({ page: SEARCH_PAGE, q: typed.trim() });
      }}
    >
      <TextInput
        size="xs"
        type="search"
        maxLength={MAX_LENGTH}
        aria-label={t('Find by id or key', '按 ID 或业务键查找')}
        placeholder={t('Find by id, key or last digits', '按 ID、业务键或尾号查找')}
        value={typed}
        onChange={({ currentTarget }) => setTyped(currentTarget.value)}
      />
    </form>
  );
}

/** A module that fails hides no other's results, and is not taken for one that found nothing. */
async function searchAll(text: string): Promise<{ found: Found[]; problems: string[] }> {
  const problems: string[] = [];
  const lists = await Promise.all(
    registry.get().map(async ({ name, search }) => {
      try {
        return search && text ? await search(text) : [];
      } catch (error) {
        const cause = explainError(error);
        problems.push(t(`${name} was not searched: ${cause}`, `未能查找 ${name}：${cause}`));
        return [];
      }
    }),
  );
  return { found: lists.flat(), problems };
}

export function SearchResults(): ReactNode {
  const text = (useParams().q ?? '').trim().slice(0, MAX_LENGTH);
  return (
    <Loaded load={useRead(text, () => searchAll(text), STILL)}>
      {({ found, problems }) => (
        <>
          {problems.length > 0 && <Problem>{problems.join('\n')}</Problem>}
          <Rows
            name={t('Results', '查找结果')}
            rows={found}
            empty={t(
              `Nothing that you may see matches “${text}”. An id or key must be given whole.`,
              `在你有权查看的范围内没有找到“${text}”。ID 或业务键需完整填写。`,
            )}
            columns={[
              [t('Kind', '类型'), (row) => row.kind],
              [t('Found', '结果'), (row) => <Link to={row.to}>{row.title}</Link>],
              [t('Details', '详情'), (row) => row.detail],
            ]}
          />
          {found.length > 0 && (
            <Text size="sm" c="dimmed">
              {t(`${found.length} found`, `找到 ${found.length} 项`)}
            </Text>
          )}
          {text && (
            <Text size="sm">
              <TimelineLink id={text}>
                {t('Show the timeline of this id', '查看此 ID 的时间线')}
              </TimelineLink>
            </Text>
          )}
        </>
      )}
    </Loaded>
  );
}
