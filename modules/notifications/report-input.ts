import { asOneLine, oneLine, storableText, tenantId, trimmedLine, z } from '../../server/index.ts';
import { SEVERITIES } from './matcher.ts';
import { FAILURE_REASONS } from './reasons.ts';

export const MAX_LINE_LENGTH = 500;
export const MAX_TEXT_LENGTH = 10_000;

const PROCESSING_OUTCOMES = [
  'FINAL_TECHNICAL_FAILURE',
  'IN_PROGRESS',
  'AWAITING_CONFIRMATION',
  'AWAITING_INFORMATION',
  'MANUAL_HANDLING',
  'SUCCEEDED',
] as const;

const cutLine = z.string().transform((text) => asOneLine(text, MAX_LINE_LENGTH));

const wholeLine = storableText
  .transform((text) => asOneLine(text, Infinity))
  .pipe(trimmedLine(MAX_LINE_LENGTH));

const lines = storableText
  .regex(
    new RegExp(`^.{0,${MAX_TEXT_LENGTH}}$`, 'su'),
    `must have at most ${MAX_TEXT_LENGTH} characters`,
  )
  .transform((text) =>
    text
      .replaceAll(/\r\n|[\r\v\f\x85\u2028\u2029]/g, '\n')
      .replaceAll(/[^\P{Cc}\n\t]/gu, ' ')
      .replace(/^\s*\n/, '')
      .trimEnd(),
  );

const common = z.object({
  tenantId,
  severity: z.enum(SEVERITIES).nullish(),
  occurredAt: z.date().min(new Date(0), 'must not be before 1970').nullish(),
  channel: oneLine().nullish(),
});
export type CommonInput = z.output<typeof common>;

export const failureReport = common.extend({
  tenantName: cutLine,
  executionIdentity: oneLine(),
  outcome: z.enum(PROCESSING_OUTCOMES),
  subject: cutLine,
  stage: trimmedLine(64),
  reason: z.enum(FAILURE_REASONS),
  recordId: oneLine(64),
});
/** What `deps.notifications.report` takes. */
export type FailureReport = z.input<typeof failureReport>;

export const teamMessage = common.extend({
  tenantName: cutLine.nullish(),
  messageId: oneLine(),
  subject: wholeLine,
  text: lines.nullish(),
});
/** What `deps.notifications.send` takes. */
export type TeamMessage = z.input<typeof teamMessage>;
