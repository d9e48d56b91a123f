import { Notification } from '@mantine/core';
import type { ReactNode } from 'react';
import { Store, useStore } from '../api/store.ts';
import { t } from './language.ts';

const SHOWN_MS = 5000;

const notice = new Store<{ text: string; isBad: boolean } | undefined>(undefined);

/** Bad news stays until it is dismissed. */
export function tell(text: string, isBad = false): void {
  const shown = { text, isBad };
  notice.set(shown);
  if (!isBad) setTimeout(() => notice.get() === shown && notice.set(undefined), SHOWN_MS);
}

export function Notice(): ReactNode {
  const shown = useStore(notice);
  return (
    shown && (
      <Notification
        className="notice"
        withBorder
        color={shown.isBad ? 'red' : 'green'}
        closeButtonProps={{ 'aria-label': t('Dismiss', '关闭提示') }}
        onClose={() => notice.set(undefined)}
      >
        {shown.text}
      </Notification>
    )
  );
}
