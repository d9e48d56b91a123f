import { NotFoundError, type SchemaKit, ValidationError } from '../../../server/index.ts';
import type { FailureReport, FailureReported } from '../reports.ts';
import type { Notifications } from '../service.ts';
import type { NotificationTypes } from './types.ts';

const OUTCOMES: Record<FailureReport['outcome'], string> = {
  FINAL_TECHNICAL_FAILURE: 'It failed for a technical reason, and will not be tried again.',
  IN_PROGRESS: 'It is still running, or will be tried again.',
  AWAITING_CONFIRMATION: 'It waits for somebody to confirm.',
  AWAITING_INFORMATION: 'It waits for more information.',
  MANUAL_HANDLING: 'A person has taken it over.',
  SUCCEEDED: 'It succeeded.',
};

export function addReportSchema(
  { builder, platform, service }: SchemaKit<Notifications>,
  types: NotificationTypes,
): void {
  const Outcome = platform.enumOf(
    'ProcessingOutcome',
    'Where some processing stands. Only FINAL_TECHNICAL_FAILURE notifies anybody.',
    OUTCOMES,
  );

  const Input = builder.inputType('FailureReportInput', {
    description: 'What became of one execution.',
    fields: (t) => ({
      tenantId: t.id({ description: 'Whose work it was.' }),
      tenantName: t.string({
        description: 'For people. Made one line, and cut at 500 characters.',
      }),
      executionIdentity: t.string({
        description: 'Names the execution within its tenant: the same from every stage and retry.',
      }),
      outcome: t.field({ type: Outcome, description: 'Where it stands.' }),
      subject: t.string({
        description: 'What was processed. Made one line, and cut at 500 characters.',
      }),
      stage: t.string({ description: 'Where it failed: one line of up to 64 characters.' }),
      reason: t.field({ type: types.Reason, description: 'Why it failed.' }),
      recordId: t.string({
        description: 'The record to look at: one line of up to 64 characters.',
      }),
      channel: t.string({
        required: false,
        description: "A channel's name. Default: `notifications.routing.default_channel`.",
      }),
    }),
  });

  const Reported = builder.objectRef<FailureReported>('FailureReported').implement({
    description: 'What a report led to.',
    fields: (t) => ({
      notification: t.expose('notification', {
        type: types.Notification,
        nullable: true,
        description: "The execution's one notification. Null when the outcome calls for none.",
      }),
      duplicated: t.exposeBoolean('duplicated', {
        description: 'True when an earlier report made it, and this one changed nothing.',
      }),
    }),
  });

  const Result = platform.result('FailureReportResult', Reported, [ValidationError, NotFoundError]);

  builder.mutationField('failureReport', (t) =>
    t.field({
      type: Result,
      description: 'Queues a notification for a final failure, once for each tenant and execution.',
      args: platform.inputArg(Input),
      commitsItself: 'repeatable',
      access: { role: 'SERVICE', tenants: ({ input }) => input.tenantId },
      resolve: (_, { input }, { caller }) =>
        service.reports.report(input, { isLimited: caller.tenantIds !== null }),
    }),
  );
}
