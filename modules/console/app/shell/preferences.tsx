import { Button, Group, useComputedColorScheme, useMantineColorScheme } from '@mantine/core';
import type { ReactNode } from 'react';
import { chooseLanguage, language, t } from '../ui/language.ts';

export function Preferences(): ReactNode {
  const { setColorScheme } = useMantineColorScheme({ keepTransitions: true });
  const isDark = useComputedColorScheme() === 'dark';
  const other = language.get() === 'en' ? 'zh' : 'en';
  return (
    <Group gap="xs">
      <Button variant="default" lang={other} onClick={() => chooseLanguage(other)}>
        {t('中文', 'English')}
      </Button>
      <Button variant="default" onClick={() => setColorScheme(isDark ? 'light' : 'dark')}>
        {isDark ? t('Light', '浅色') : t('Dark', '深色')}
      </Button>
    </Group>
  );
}
