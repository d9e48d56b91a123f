import type { ReactNode } from 'react';
import { type AuditAction, type AuditRow, Link, type Params, seesAll, t } from '../index.ts';
import { moduleTitle } from '../modules/registry.ts';
import { managesKeys, seesSettings } from './rights.ts';
import { settingText } from './setting-values.tsx';

function linked(isOpen: boolean, to: Params, name: string): ReactNode {
  return isOpen ? <Link to={{ page: 'administration', ...to }}>{name}</Link> : name;
}

function nameIn({ before, after, target }: AuditRow): string {
  return ((after ?? before) as { name?: string } | null)?.name ?? target;
}

/** The host's own. */
export function auditActions(): Record<string, AuditAction> {
  const key: Omit<AuditAction, 'label'> = {
    target: (row) => linked(managesKeys(), { tab: 'keys', key: row.target }, nameIn(row)),
    value: (field, value) =>
      field === 'modules' && typeof value === 'string' ? moduleTitle(value) : undefined,
  };
  const setting: Omit<AuditAction, 'label'> = {
    target: ({ target }) => linked(seesSettings(), { tab: 'settings', find: target }, target),
    value: (_, value, { target }) => settingText(target, value),
  };
  const consumer: Omit<AuditAction, 'label'> = {
    target: ({ target }) => linked(seesAll('platform'), { tab: 'consumers' }, target),
  };
  const calls = { target: () => t('Outside calls', '对外调用') };
  return {
    apiKeyCreate: { label: t('Key created', '创建密钥'), ...key },
    apiKeyUpdate: { label: t('Key changed', '修改密钥'), ...key },
    apiKeyRotate: { label: t('Key rotated', '轮换密钥'), ...key },
    apiKeyRevoke: { label: t('Key revoked', '吊销密钥'), ...key },
    settingSet: { label: t('Setting changed', '修改设置'), ...setting },
    settingReset: { label: t('Setting reset', '恢复默认设置'), ...setting },
    jobRetry: {
      label: t('Job retried', '重试任务'),
      target: (row) => linked(seesAll('platform'), { tab: 'jobs', name: nameIn(row) }, nameIn(row)),
    },
    eventConsumerRetry: { label: t('Consumer retried', '重试事件消费者'), ...consumer },
    eventConsumerSkip: { label: t('Event skipped', '跳过事件'), ...consumer },
    eventConsumerRemove: { label: t('Consumer removed', '移除事件消费者') },
    outsideCallsPause: { label: t('Outside calls paused', '暂停对外调用'), ...calls },
    outsideCallsResume: { label: t('Outside calls resumed', '恢复对外调用'), ...calls },
    configurationApply: { label: t('Configuration file applied', '应用配置文件') },
    secretKeyRotate: { label: t('Encryption key rotated', '轮换加密密钥') },
    secretKeyRetire: { label: t('Old encryption keys retired', '停用旧的加密密钥') },
  };
}
