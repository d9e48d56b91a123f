import type { Labels } from 'ballast/console';
import type {
  ChannelHealthState,
  ChannelKind,
  FailureReason,
  NotificationAttemptOutcome,
  NotificationBulkKind,
  NotificationOrigin,
  NotificationState,
  Severity,
} from './generated/graphql.ts';

export const STATES: Labels<NotificationState> = {
  UNKNOWN: ['In doubt', '结果未知', 'bad'],
  PAUSED_CONFIGURATION: ['Paused', '已暂停', 'warn'],
  FAILED_RETRYABLE: ['Failed', '失败', 'warn'],
  READY: ['Waiting', '等待中', 'busy'],
  HELD: ['Silenced', '静默中'],
  RETRY_WAIT: ['Waiting to retry', '等待重试', 'busy'],
  CLAIMED: ['About to be sent', '即将发送', 'busy'],
  SENDING: ['Sending', '发送中', 'busy'],
  ACCEPTED: ['Accepted', '已接收', 'good'],
  CLOSED: ['Closed', '已关闭'],
  DISCARDED: ['Discarded', '已丢弃'],
};

export const RETRYABLE: NotificationState[] = ['PAUSED_CONFIGURATION', 'FAILED_RETRYABLE'];
export const DISCARDABLE: NotificationState[] = ['HELD', 'READY', 'RETRY_WAIT', ...RETRYABLE];

export const SEVERITIES: Labels<Severity> = {
  CRITICAL: ['Critical', '紧急', 'bad'],
  WARNING: ['Warning', '警告'],
  INFO: ['Info', '提示'],
};

export const ORIGINS: Labels<NotificationOrigin> = {
  FAILURE: ['Failure', '故障报告'],
  MESSAGE: ['Message', '消息'],
  ALERT: ["Ballast's alert", 'Ballast 告警'],
  TEST: ['Test', '测试'],
};

export const HEALTH: Labels<ChannelHealthState> = {
  FAILING: ['Failing', '发送异常', 'bad'],
  THROTTLED: ['Throttled', '被限流', 'warn'],
  HEALTHY: ['Working', '正常', 'good'],
  UNTRIED: ['Not tried yet', '尚未验证'],
};

export const UNHEALTHY: ChannelHealthState[] = ['FAILING', 'THROTTLED'];

export const OUTCOMES: Labels<NotificationAttemptOutcome> = {
  ACCEPTED: ['Accepted', '已接收', 'good'],
  NOT_SENT: ['Not sent', '未发出', 'warn'],
  REFUSED: ['Refused', '被拒绝', 'warn'],
  THROTTLED: ['Throttled', '被限流', 'warn'],
  UNKNOWN: ['In doubt', '结果未知', 'bad'],
};

export const BULK_KINDS: Labels<NotificationBulkKind> = {
  RETRY: ['Retried in bulk', '批量重试通知'],
  DISCARD: ['Discarded in bulk', '批量丢弃通知'],
  CLOSE: ['Closed in bulk', '批量关闭通知'],
  RESEND: ['Resent in bulk', '批量重发通知'],
  ACKNOWLEDGE: ['Acknowledged in bulk', '批量确认通知'],
};

export const REASONS: Labels<FailureReason> = {
  INTERNAL_ERROR: ['Internal error', '内部错误'],
  INVALID_RESPONSE: ['Invalid response', '响应无效'],
  RECOVERY_EXHAUSTED: ['Recovery exhausted', '恢复次数用尽'],
  STORAGE_FAILURE: ['Storage failure', '存储故障'],
  TIMEOUT: ['Timeout', '超时'],
  UPSTREAM_UNAVAILABLE: ['Upstream unavailable', '上游不可用'],
};

export const KINDS: Labels<ChannelKind> = {
  WEBHOOK: ['Webhook', 'Webhook'],
  SLACK: ['Slack', 'Slack'],
  WECOM: ['WeCom', '企业微信'],
  DINGTALK: ['DingTalk', '钉钉'],
  FEISHU: ['Feishu', '飞书'],
  EMAIL: ['E-mail', '电子邮件'],
  RELAY: ['Relay', '中转服务'],
};
