export type Language = 'en' | 'zh';

export const FAILURE_REASONS = [
  'TIMEOUT',
  'UPSTREAM_UNAVAILABLE',
  'INVALID_RESPONSE',
  'STORAGE_FAILURE',
  'RECOVERY_EXHAUSTED',
  'INTERNAL_ERROR',
] as const;
export type FailureReason = (typeof FAILURE_REASONS)[number];

export const REASON_WORDS: Record<FailureReason, Record<Language, string>> = {
  TIMEOUT: { en: 'It timed out', zh: '处理超时' },
  UPSTREAM_UNAVAILABLE: { en: 'An upstream service was unavailable', zh: '上游服务不可用' },
  INVALID_RESPONSE: { en: 'A response was not valid', zh: '响应无效' },
  STORAGE_FAILURE: { en: 'Storage failed', zh: '存储失败' },
  RECOVERY_EXHAUSTED: { en: 'Every attempt to recover failed', zh: '恢复次数已用尽' },
  INTERNAL_ERROR: { en: 'An internal error occurred', zh: '内部错误' },
};

const WORDS = {
  failure: { en: 'Processing has finally failed', zh: '处理最终失败' },
  tenant: { en: 'Tenant: ', zh: '租户：' },
  subject: { en: 'Subject: ', zh: '主题：' },
  stage: { en: 'Stage: ', zh: '阶段：' },
  reason: { en: 'Reason: ', zh: '原因：' },
  recordId: { en: 'Record id: ', zh: '记录编号：' },
  alert: { en: 'Ballast alert: ', zh: 'Ballast 告警：' },
  test: { en: 'Ballast test message for the channel ', zh: 'Ballast 测试消息，渠道：' },
} satisfies Record<string, Record<Language, string>>;

interface Failure {
  tenantId: string;
  tenantName: string;
  subject: string;
  stage: string;
  reason: FailureReason;
  recordId: string;
}

/** One line for each fact, so that a channel can shorten the long ones and keep the rest. */
export function failureContent(failure: Failure, language: Language): string {
  const { tenantId, tenantName, subject, stage, reason, recordId } = failure;
  return [
    WORDS.failure[language],
    `${WORDS.tenant[language]}${tenantName} (${tenantId})`,
    WORDS.subject[language] + subject,
    WORDS.stage[language] + stage,
    `${WORDS.reason[language]}${REASON_WORDS[reason][language]} (${reason})`,
    WORDS.recordId[language] + recordId,
  ].join('\n');
}

export function alertContent(key: string, message: string, language: Language): string {
  return `${WORDS.alert[language]}${key}\n${message}`;
}

export function testContent(channel: string, language: Language): string {
  return WORDS.test[language] + channel;
}
