import { type AuditAction, type AuditRow, Link, t } from 'ballast/console';
import type { ReactNode } from 'react';
import { endpointView } from './states.ts';

function nameOf({ before, after, target }: AuditRow): string {
  return ((after ?? before) as { name?: string } | null)?.name ?? target;
}

function value(field: string, replaced: unknown): ReactNode {
  if (field !== 'replaced' || !Array.isArray(replaced)) return undefined;
  const parts = replaced.map((part) => (part === 'url' ? 'URL' : t('Secret', '密钥')));
  return parts.join(t(', ', '、')) || undefined;
}

function labelled(label: string): AuditAction {
  return {
    label,
    value,
    target: (row) => <Link to={endpointView(row.target)}>{nameOf(row)}</Link>,
  };
}

export function auditActions(): Record<string, AuditAction> {
  return {
    webhookEndpointCreate: labelled(t('Endpoint added', '添加端点')),
    webhookEndpointUpdate: labelled(t('Endpoint changed', '修改端点')),
    webhookEndpointRotateSecret: labelled(t("Endpoint's secret rotated", '轮换端点密钥')),
    webhookEndpointTest: labelled(t('Endpoint tested', '测试端点')),
    webhookEndpointPause: labelled(t('Endpoint paused', '暂停端点')),
    webhookEndpointResume: labelled(t('Endpoint resumed', '恢复端点')),
    webhookEndpointRetry: labelled(t('Endpoint tried again', '重试端点')),
    webhookEndpointSkip: labelled(t("Endpoint's event skipped", '跳过端点事件')),
    webhookEndpointReplay: labelled(t("Endpoint's events replayed", '重放端点事件')),
    webhookEndpointAcknowledgeLoss: labelled(t('Lost events acknowledged', '确认事件丢失')),
    webhookEndpointDelete: { label: t('Endpoint deleted', '删除端点'), target: nameOf },
  };
}
