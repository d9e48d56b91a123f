import type { RequestContext } from '../api/request-context.ts';
import type { Builder } from '../api/schema/builder.ts';
import type { Platform } from '../api/schema/platform.ts';
import { requireModule } from '../core/caller.ts';
import { ConflictError, NotFoundError } from '../core/errors/user-errors.ts';
import type { EntityManager } from '../database/store.ts';
import { isListed, isOff } from '../services/consumers/absence.ts';
import type { Consumers } from '../services/consumers/consumers.ts';
import {
  type Intervention,
  removeConsumer,
  retryConsumer,
  skipEvent,
} from '../services/consumers/interventions.ts';
import { readStatuses, type Status } from '../services/consumers/positions-sql.ts';
import { readNext } from '../services/consumers/runner.ts';
import { cursorOf } from '../services/events/cursor.ts';

const STATES = {
  RUNNING: 'It handles events as they come.',
  FAILING: 'Its handler fails on one event, which is tried again. Later events wait.',
  MISSED_EVENTS: 'Events were deleted while it was off. It waits for `eventConsumerSkip`.',
  OFF: 'No worker has run it for two minutes.',
};

function stateOf(status: Status): keyof typeof STATES {
  if (isOff(status)) return 'OFF';
  if (status.missedUntil) return 'MISSED_EVENTS';
  return status.failureCount > 0 ? 'FAILING' : 'RUNNING';
}

/** An event's data may also hold what JSON cannot. */
function readable(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  return value instanceof Map || value instanceof Set ? [...value] : value;
}

async function failedEventOf(status: Status, { em, caller }: RequestContext): Promise<unknown> {
  if (status.failureCount === 0 || status.missedUntil || status.groupName) return null;
  requireModule(caller, status.topic.split('.')[0] ?? '');
  const [event] = (await readNext(em, status, 1)).events;
  return event ? JSON.parse(JSON.stringify(event, readable)) : null;
}

async function statusOf(em: EntityManager, name: string): Promise<Status> {
  const [status] = await readStatuses(em, [name]);
  if (!status) throw new NotFoundError('No consumer has this name: see eventConsumers.');
  return status;
}

export function addConsumerSchema(
  builder: Builder,
  platform: Platform,
  consumers: Consumers,
): void {
  const State = platform.enumOf('EventConsumerState', 'Where a consumer stands.', STATES);
  const ConsumerType = builder.objectRef<Status>('EventConsumer').implement({
    description: "A module's handler for the events of one topic, with its stored position.",
    fields: (t) => ({
      name: t.exposeString('name', { description: '`<module>.<name>`.' }),
      topic: t.exposeString('topic', { description: 'What it consumes.' }),
      state: t.field({ type: State, description: 'Where it stands.', resolve: stateOf }),
      cursor: t.string({
        description: 'It has handled every event up to here.',
        resolve: cursorOf,
      }),
      lagSeconds: t.float({
        nullable: true,
        description: 'The age of the oldest event that waits for it, or 0. Null while it is OFF.',
        resolve: (status) => (isOff(status) ? null : status.lagSeconds),
      }),
      failureCount: t.exposeInt('failureCount', {
        description: 'How often it has failed on its next event.',
      }),
      retryAt: t.field({
        type: 'DateTime',
        nullable: true,
        description: 'When that event is tried again. Null unless it has failed.',
        resolve: ({ retryAt }) => (retryAt ? new Date(retryAt) : null),
      }),
      missedUntil: t.field({
        type: 'DateTime',
        nullable: true,
        description: 'The time of the last event that was deleted unhandled. Null if none was.',
        resolve: ({ missedUntil }) => (missedUntil ? new Date(missedUntil) : null),
      }),
      problem: t.exposeString('problem', {
        nullable: true,
        // It is an internal error's own message.
        access: { role: 'OPERATOR' },
        description: "The last try's error. Null unless it has failed.",
      }),
      failedEvent: t.field({
        type: 'JSON',
        nullable: true,
        access: { role: 'OPERATOR' },
        description: 'The event that it fails on. Null if there is none.',
        resolve: (status, _, request) => failedEventOf(status, request),
      }),
    }),
  });

  const NAME = { description: "The consumer's name." };
  const RetryInput = builder.inputType('EventConsumerRetryInput', {
    description: 'A consumer that is failing.',
    fields: (t) => ({ name: t.string(NAME) }),
  });
  const RemoveInput = builder.inputType('EventConsumerRemoveInput', {
    description: 'A consumer that is OFF.',
    fields: (t) => ({ name: t.string(NAME) }),
  });
  const SkipInput = builder.inputType('EventConsumerSkipInput', {
    description: 'A consumer that is held up.',
    fields: (t) => ({
      name: t.string(NAME),
      cursor: t.string({ description: 'Its `cursor`, so that a repeat skips no second event.' }),
    }),
  });
  const Result = platform.result('EventConsumerResult', ConsumerType, [
    NotFoundError,
    ConflictError,
  ]);

  builder.queryField('eventConsumers', (t) =>
    t.field({
      type: [ConsumerType],
      description:
        "Every consumer that has a position, by name: also those of modules that are off. A module's forwarders are listed only while they are OFF.",
      access: { role: 'VIEWER', tenants: 'none' },
      resolve: async (_, _args, { em }) => (await readStatuses(em)).filter(isListed),
    }),
  );

  const intervene = (
    request: RequestContext,
    name: string,
    act: (step: Intervention) => Promise<void>,
  ): Promise<Status> =>
    request.transaction(async (transaction) => {
      const before = await statusOf(transaction.em, name);
      await act({ consumers, transaction, caller: request.caller, name });
      return before;
    });
  const access = { role: 'OPERATOR', tenants: 'none' } as const;

  builder.mutationFields((t) => ({
    eventConsumerRetry: t.field({
      type: Result,
      description: "Ends a failing consumer's pause, and returns it as it was. Audited.",
      access,
      args: platform.inputArg(RetryInput),
      resolve: (_, { input }, request) => intervene(request, input.name, retryConsumer),
    }),
    eventConsumerSkip: t.field({
      type: Result,
      description:
        'Moves a consumer past the one event that it fails on, or past those that it missed, and ' +
        'returns it as it was. It never gets them. Audited.',
      access,
      args: platform.inputArg(SkipInput),
      resolve: (_, { input }, request) =>
        intervene(request, input.name, (step) => skipEvent(step, input.cursor)),
    }),
    eventConsumerRemove: t.field({
      type: Result,
      description:
        'Forgets a consumer that is OFF, so that no event is kept for it, and returns it as it ' +
        'was. If its module comes back, it starts as a new one. Audited.',
      access,
      args: platform.inputArg(RemoveInput),
      resolve: (_, { input }, request) => intervene(request, input.name, removeConsumer),
    }),
  }));
}
