import {
  ConflictError,
  NotFoundError,
  type SchemaKit,
  ValidationError,
} from '../../../server/index.ts';
import type { TestOutcome } from '../sender.ts';
import type { Webhooks } from '../service.ts';
import type { EndpointRef } from './types.ts';

export function addInterventionSchema(
  { builder, platform, service }: SchemaKit<Webhooks>,
  EndpointType: EndpointRef,
): void {
  const { interventions, sender } = service;
  const ID = { description: "The endpoint's id." };
  const SkipInput = builder.inputType('WebhookEndpointSkipInput', {
    description: 'An event to give up.',
    fields: (t) => ({
      id: t.id(ID),
      eventId: t.id({
        description: 'That of its `nextEvent`, so that a repeat skips no second one.',
      }),
    }),
  });
  const ReplayInput = builder.inputType('WebhookEndpointReplayInput', {
    description: 'Events to send again.',
    fields: (t) => ({
      id: t.id(ID),
      from: t.field({
        type: 'DateTime',
        description: 'It may lie before the endpoint was created.',
      }),
    }),
  });
  const Outcome = builder.objectRef<TestOutcome>('WebhookTestOutcome').implement({
    description: 'What came of a test event.',
    fields: (t) => ({
      eventId: t.exposeID('eventId', { description: 'Its `id` in the request.' }),
      delivered: t.boolean({
        description: 'Whether the receiver answered with 2xx.',
        resolve: ({ problem }) => problem === null,
      }),
      status: t.exposeInt('status', {
        nullable: true,
        description: "The reply's HTTP status. Null if no reply came.",
      }),
      problem: t.exposeString('problem', {
        nullable: true,
        description: 'Why it was not delivered. Null if it was.',
      }),
    }),
  });
  const Result = platform.result('WebhookEndpointResult', EndpointType, [
    ValidationError,
    NotFoundError,
    ConflictError,
  ]);
  const access = { role: 'OPERATOR', tenants: 'filtered' } as const;

  builder.mutationFields((t) => {
    const byId = (step: 'pause' | 'resume' | 'retry' | 'acknowledgeLoss', description: string) =>
      t.field({
        type: Result,
        description: `${description} Audited.`,
        args: platform.inputArg(platform.IdInput),
        access,
        resolve: (_, { input }, request) =>
          request.transaction((transaction) =>
            interventions[step](transaction, request.caller, input.id),
          ),
      });
    return {
      webhookEndpointPause: byId(
        'pause',
        'Stops its deliveries, and keeps its events. A request under way is finished.',
      ),
      webhookEndpointResume: byId('resume', 'Lets a paused endpoint go on where it was.'),
      webhookEndpointRetry: byId('retry', 'Tries a failing endpoint now.'),
      webhookEndpointAcknowledgeLoss: byId(
        'acknowledgeLoss',
        "Clears `missedUntil`, once the receiver's data is up to date.",
      ),
      webhookEndpointSkip: t.field({
        type: Result,
        description:
          'Gives up the next event of a failing or paused endpoint. Refused if what failed last was a batch of several. Audited.',
        args: platform.inputArg(SkipInput),
        access,
        resolve: (_, { input }, request) =>
          request.transaction((transaction) =>
            interventions.skip(transaction, request.caller, input),
          ),
      }),
      webhookEndpointReplay: t.field({
        type: Result,
        description:
          'Sends the events from a time on again, with the same ids. It skips none that waits, and ' +
          'is refused if some are no longer kept. Audited.',
        args: platform.inputArg(ReplayInput),
        access,
        resolve: (_, { input }, request) =>
          request.transaction((transaction) =>
            interventions.replay(transaction, request.caller, input),
          ),
      }),
      webhookEndpointTest: t.field({
        type: platform.result('WebhookEndpointTestResult', Outcome, [NotFoundError]),
        description:
          'Sends a signed event of the type `webhooks.test` now, also to a paused endpoint. Audited.',
        args: platform.inputArg(platform.IdInput),
        access,
        commitsItself: 'once',
        resolve: (_, { input }, request) => sender.test(request, request.caller, input.id),
      }),
    };
  });
}
