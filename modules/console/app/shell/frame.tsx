import { Alert, Button, Group, Stack, Text, Title } from '@mantine/core';
import { Component, lazy, type ReactNode, Suspense, useEffect } from 'react';
import { PauseBanner } from '../administration/pause-banner.tsx';
import { type Caller, seesAll } from '../api/caller.ts';
import { connection } from '../api/socket.ts';
import { useStore } from '../api/store.ts';
import { all, registry } from '../modules/registry.ts';
import { Overview } from '../overview/page.tsx';
import { TIMELINE_PAGE } from '../timeline/link.tsx';
import { useParams } from '../ui/address.ts';
import { Dialog, dialog } from '../ui/dialog.tsx';
import { language, t } from '../ui/language.ts';
import { linkTo } from '../ui/link.tsx';
import { Loading, Problem } from '../ui/loaded.tsx';
import { Notice } from '../ui/notice.tsx';
import { ROLE_LABELS } from '../ui/roles.ts';
import { labelOf, Tag } from '../ui/values.tsx';
import { Preferences } from './preferences.tsx';
import { SEARCH_PAGE, SearchBox, SearchResults } from './search.tsx';
import { signOut } from './session.ts';

const Timeline = lazy(() => import('../timeline/page.tsx'));

/** A page's script may be gone after an upgrade. */
class PageGuard extends Component<{ children: ReactNode }, { hasFailed: boolean }> {
  override state = { hasFailed: false };

  static getDerivedStateFromError(): { hasFailed: boolean } {
    return { hasFailed: true };
  }

  override render(): ReactNode {
    if (!this.state.hasFailed) return this.props.children;
    return (
      <Problem>{t('This page could not be shown: reload it.', '无法显示此页面，请刷新。')}</Problem>
    );
  }
}

export function Frame({ caller }: { caller: Caller }): ReactNode {
  const { page } = useParams();
  const state = useStore(connection);
  useStore(registry);
  const overview = { name: 'overview', title: t('Overview', '概览'), View: Overview };
  const results = { name: SEARCH_PAGE, title: t('Search', '查找'), View: SearchResults };
  const timeline = { name: TIMELINE_PAGE, title: t('Timeline', '时间线'), View: Timeline };
  const pages = [overview, ...all('pages')];
  const active = [...pages, results, timeline].find(({ name }) => name === page) ?? overview;
  const { title } = active;
  useEffect(() => {
    document.title = `${title} · Ballast`;
    document.querySelector('nav [aria-current]')?.scrollIntoView({ block: 'nearest' });
    return () => dialog.set(null);
  }, [title]);
  return (
    <div className="frame">
      <Group component="header" gap="sm">
        <Text fw={700} size="lg">
          Ballast
        </Text>
        {state === 'live' && <Tag tone="good">{t('Live', '实时')}</Tag>}
        {state === 'lost' && <Tag tone="bad">{t('Offline', '离线')}</Tag>}
        <SearchBox />
        <Text className="caller" size="sm" c="dimmed" ml="auto" maw={300} truncate>
          {caller.name} · {labelOf(ROLE_LABELS, caller.role)}
        </Text>
        <Preferences />
        <Button variant="default" onClick={() => signOut()}>
          {t('Sign out', '退出')}
        </Button>
      </Group>
      <nav aria-label={t('Pages', '页面')}>
        {pages.map((one) => (
          <a
            key={one.name}
            {...linkTo({ page: one.name })}
            aria-current={one === active ? 'page' : undefined}
          >
            {one.title}
          </a>
        ))}
      </nav>
      <Stack component="main" gap="sm">
        {state === 'lost' && (
          <Alert color="yellow" p="sm">
            {t(
              'The connection is lost, so this may be out of date. Reconnecting…',
              '连接已断开，当前内容可能已过时。正在重新连接…',
            )}
          </Alert>
        )}
        {seesAll('platform') && <PauseBanner />}
        <Title size="h3">{title}</Title>
        <PageGuard key={`${active.name} ${language.get()}`}>
          <Suspense fallback={<Loading />}>
            <active.View />
          </Suspense>
        </PageGuard>
      </Stack>
      <Dialog />
      <Notice />
    </div>
  );
}
