import type { Severity } from './matcher.ts';
import type { FailureReason } from './reasons.ts';

export type Language = 'en' | 'zh';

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
  message: { en: 'Message: ', zh: '消息：' },
  severity: { en: 'Severity: ', zh: '级别：' },
  time: { en: 'Time: ', zh: '时间：' },
  alert: { en: 'Ballast alert: ', zh: 'Ballast 告警：' },
  test: { en: 'Ballast test message for the channel ', zh: 'Ballast 测试消息，渠道：' },
} satisfies Record<string, Record<Language, string>>;

const SEVERITY_WORDS: Partial<Record<Severity, Record<Language, string>>> = {
  INFO: { en: 'INFO', zh: '提示 (INFO)' },
  CRITICAL: { en: 'CRITICAL', zh: '紧急 (CRITICAL)' },
};

/** What one kind of message has to say. */
export interface Text {
  heading: string;
  /** One line each, so that a channel can shorten the long ones and keep the rest. */
  facts: string[];
  /** A team's own lines. */
  body?: string | null;
}

/** What every message says. */
export interface Circumstances {
  severity: Severity;
  time: string;
  link: string | undefined;
}

interface Tenant {
  tenantId: string;
  tenantName?: string | null;
}

interface Failure extends Tenant {
  subject: string;
  stage: string;
  reason: FailureReason;
  recordId: string;
}

function tenantLine({ tenantId, tenantName }: Tenant, language: Language): string {
  return WORDS.tenant[language] + (tenantName ? `${tenantName} (${tenantId})` : tenantId);
}

export function failureText(failure: Failure, language: Language): Text {
  const { subject, stage, reason, recordId } = failure;
  return {
    heading: WORDS.failure[language],
    facts: [
      tenantLine(failure, language),
      WORDS.subject[language] + subject,
      WORDS.stage[language] + stage,
      `${WORDS.reason[language]}${REASON_WORDS[reason][language]} (${reason})`,
      WORDS.recordId[language] + recordId,
    ],
  };
}

export function messageText(
  message: Tenant & { subject: string; text?: string | null },
  language: Language,
): Text {
  return {
    heading: WORDS.message[language] + message.subject,
    facts: [tenantLine(message, language)],
    body: message.text,
  };
}

export function alertText(key: string, message: string, language: Language): Text {
  return { heading: WORDS.alert[language] + key, facts: [message] };
}

export function testText(channel: string, language: Language): Text {
  return { heading: WORDS.test[language] + channel, facts: [] };
}

/** A team's own lines come last, after a blank one: they pass for no fact, and are cut as one. */
export function contentOf(
  { heading, facts, body }: Text,
  { severity, time, link }: Circumstances,
  language: Language,
): string {
  const urgency = SEVERITY_WORDS[severity]?.[language];
  const lines = [
    heading,
    urgency && WORDS.severity[language] + urgency,
    ...facts,
    WORDS.time[language] + time,
    link,
    body && `\n${body}`,
  ];
  return lines.filter(Boolean).join('\n');
}

const VITAL_LABELS = [WORDS.recordId, WORDS.time].flatMap((words) => Object.values(words));

/** Whether a line of the facts is of no use unless it is whole. */
export function isVitalLine(line: string): boolean {
  return VITAL_LABELS.some((label) => line.startsWith(label));
}
