import { type AuditAction, type AuditRow, figure, Link, Mention, t } from 'ballast/console';
import type { ReactNode } from 'react';
import { PLATFORM } from './kinds.ts';
import { OUTBOX_VIEW, opening } from './views.ts';

function factsOf({ after }: AuditRow): { name?: string; count?: number; notificationId?: string } {
  return after ?? {};
}

function channel(row: AuditRow): ReactNode {
  const { name } = factsOf(row);
  return (
    <Mention kind="channel" id={name}>
      {name ?? row.target}
    </Mention>
  );
}

function notification({ target, tenantId }: AuditRow): ReactNode {
  const opened = opening({ id: target, tenantId: tenantId ?? '' });
  return <Link to={{ ...OUTBOX_VIEW, ...opened }}>{target}</Link>;
}

function bulk(row: AuditRow): ReactNode {
  const count = figure(factsOf(row).count ?? 0);
  const name = t(`Notifications: ${count}`, `${count} 条通知`);
  // 0.1.0 wrote this target, and kept no list of what a bulk retry took.
  if (row.target === 'notifications') return name;
  return <Link to={{ ...OUTBOX_VIEW, bulk: row.target, tenant: row.tenantId ?? '' }}>{name}</Link>;
}

function testMessage(row: AuditRow): ReactNode {
  const { name, notificationId = '' } = factsOf(row);
  const opened = opening({ id: notificationId, tenantId: PLATFORM });
  return <Link to={{ ...OUTBOX_VIEW, ...opened }}>{name ?? t('Test message', '测试消息')}</Link>;
}

function replacedParts(field: string, value: unknown): ReactNode {
  if (field !== 'replaced' || !Array.isArray(value)) return undefined;
  const names: Record<string, string> = {
    url: 'URL',
    secret: t('Secret', '密钥'),
    configId: t('Config id', '配置 ID'),
    mentions: t('Mentions', '提醒对象'),
    username: t('User name', '用户名'),
    from: t('Sender', '发件人'),
    recipients: t('Recipients', '收件人'),
  };
  return value.map((part: string) => names[part] ?? part).join(', ') || undefined;
}

export function auditActions(): Record<string, AuditAction> {
  return {
    channelCreate: { label: t('Channel added', '添加渠道'), target: channel },
    channelUpdate: {
      label: t('Channel changed', '修改渠道'),
      target: channel,
      value: replacedParts,
    },
    channelRetire: { label: t('Channel retired', '弃用渠道'), target: channel },
    channelTest: { label: t('Channel tested', '测试渠道'), target: testMessage },
    notificationRetry: { label: t('Notification retried', '重试通知'), target: notification },
    notificationDiscard: { label: t('Notification discarded', '丢弃通知'), target: notification },
    notificationClose: { label: t('Notification closed', '关闭通知'), target: notification },
    notificationResend: { label: t('Notification resent', '重发通知'), target: notification },
    notificationAcknowledge: {
      label: t('Notification acknowledged', '确认通知'),
      target: notification,
    },
    notificationSummaryAcknowledge: { label: t('Summary acknowledged', '确认汇总'), target: bulk },
    notificationBulkAcknowledge: {
      label: t('Notifications acknowledged in bulk', '批量确认通知'),
      target: bulk,
    },
    notificationBulkRetry: {
      label: t('Notifications retried in bulk', '批量重试通知'),
      target: bulk,
    },
    notificationBulkClose: {
      label: t('Notifications closed in bulk', '批量关闭通知'),
      target: bulk,
    },
    notificationBulkResend: {
      label: t('Notifications resent in bulk', '批量重发通知'),
      target: bulk,
    },
    notificationBulkDiscard: {
      label: t('Notifications discarded in bulk', '批量丢弃通知'),
      target: bulk,
    },
  };
}
