import { Drawer, Stack, Tabs, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import { useStore } from '../api/store.ts';
import { change, go, useParams } from './address.ts';
import { dialog } from './dialog.tsx';
import { t } from './language.ts';

export type Tab = [name: string, label: string, content: ReactNode];

/** The first is the default. */
export function PageTabs({ tabs }: { tabs: (Tab | false)[] }): ReactNode {
  const { page, tab } = useParams();
  const shown = tabs.filter((one) => one !== false);
  const active = shown.find(([name]) => name === tab) ?? shown[0];
  return (
    <Tabs value={active?.[0]} onChange={(next) => go({ page, tab: next ?? undefined })}>
      <Tabs.List mb="md">
        {shown.map(([name, label]) => (
          <Tabs.Tab key={name} value={name}>
            {label}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {active && (
        <Tabs.Panel key={active[0]} value={active[0]}>
          <Stack gap="sm">{active[2]}</Stack>
        </Tabs.Panel>
      )}
    </Tabs>
  );
}

export function Heading({ children }: { children: ReactNode }): ReactNode {
  return (
    <Title order={2} size="h5" mt="xs">
      {children}
    </Title>
  );
}

/** One thing, over its list. Closing it removes `params` from the URL. */
export function Detail(props: { title: string; params: string[]; children: ReactNode }): ReactNode {
  const isAsking = useStore(dialog) !== null;
  return (
    <Drawer
      opened
      position="right"
      size={760}
      title={props.title}
      closeOnEscape={!isAsking}
      trapFocus={!isAsking}
      closeButtonProps={{ 'aria-label': t('Close', '关闭') }}
      onClose={() => change(Object.fromEntries(props.params.map((name) => [name, ''])))}
    >
      <Stack gap="sm">{props.children}</Stack>
    </Drawer>
  );
}
