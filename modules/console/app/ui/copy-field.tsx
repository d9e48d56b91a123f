import { Button, CopyButton, Group, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { t } from './language.ts';

/** A value that cannot be edited, such as a new token, with a button that copies it. */
export function CopyField({ label, value }: { label: string; value: string }): ReactNode {
  return (
    <Group align="end" gap="xs">
      <TextInput label={label} value={value} readOnly flex={1} />
      <CopyButton value={value}>
        {({ copied, copy }) => (
          <Button size="sm" onClick={copy}>
            {copied ? t('Copied', '已复制') : t('Copy', '复制')}
          </Button>
        )}
      </CopyButton>
    </Group>
  );
}
