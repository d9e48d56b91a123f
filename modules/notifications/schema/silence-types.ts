import type { ObjectRef, SchemaKit, Types, Weekday } from '../../../server/index.ts';
import type { EnumRef } from '../../../server/public/graphql.ts';
import type { Notifications } from '../service.ts';
import { explainTo, heldCounts, type SilenceView, silencesById } from '../silences/lookups.ts';
import type { QuietHours } from '../silences/quiet-hours.ts';
import { holdsUntil, nextStart, type SilenceState, stateAt } from '../silences/schedule.ts';
import type { NotificationTypes } from './types.ts';

const STATES: Record<SilenceState, string> = {
  SCHEDULED: 'It waits for its start, or for its next quiet hours.',
  ACTIVE: 'It holds notifications back now.',
  ENDED: 'Its time is over, or an operator ended it.',
};

export const QUIET_HOURS = {
  type: 'A stretch of local time that recurs. It follows the clock through summer time.',
  from: 'When a stretch begins, such as `22:00`.',
  to: 'When it ends, such as `07:00`: on the next day, unless this is later than `from`.',
  days: 'The days on which a stretch begins.',
  timeZone: 'An IANA time zone, such as `Asia/Shanghai`.',
};

export const SCOPE = {
  tenantIds: "Whose notifications it holds; `_platform` for Ballast's own alerts.",
  severities: 'The severities that it holds.',
  reasons: 'It holds only failures with these reasons.',
  origins: 'The origins that it holds. A test message is never held.',
  channels: 'The names of the channels on which it holds.',
};

interface SilenceTypes {
  Silence: ObjectRef<Types, SilenceView>;
  State: EnumRef<Types, SilenceState>;
  Weekday: EnumRef<Types, Weekday>;
}

export function addSilenceTypes(
  { builder, platform }: SchemaKit<Notifications>,
  { Notification, Severity, Reason, Origin }: NotificationTypes,
): SilenceTypes {
  const State = platform.enumOf('SilenceState', 'Where a silence stands.', STATES);
  const WeekdayType = platform.Weekday;
  const nullable = (description: string): { nullable: true; description: string } => ({
    nullable: true,
    description,
  });

  const QuietHoursType = builder.objectRef<QuietHours>('QuietHours').implement({
    description: QUIET_HOURS.type,
    fields: (t) => ({
      from: t.exposeString('from', { description: QUIET_HOURS.from }),
      to: t.exposeString('to', { description: QUIET_HOURS.to }),
      days: t.expose('days', {
        type: [WeekdayType],
        ...nullable(`${QUIET_HOURS.days} Null for every day.`),
      }),
      timeZone: t.exposeString('timeZone', { description: QUIET_HOURS.timeZone }),
    }),
  });

  const Silence = builder.objectRef<SilenceView>('Silence').implement({
    description:
      'Holds matching notifications back, and queues them when it ends. The filter `silenceId` lists them.',
    fields: (t) => ({
      id: t.exposeID('id', { description: 'Names it.' }),
      reason: t.exposeString('reason', { description: 'Why it was made.' }),
      author: t.exposeString('author', { description: 'Who made it, as audit events name them.' }),
      state: t.field({
        type: State,
        description: 'Where it stands.',
        resolve: (silence) => stateAt(silence, silence.at),
      }),
      tenantIds: t.exposeIDList(
        'tenantIds',
        nullable(`${SCOPE.tenantIds} Null for all but \`_platform\`.`),
      ),
      severities: t.expose('severities', {
        type: [Severity],
        ...nullable(`${SCOPE.severities} Null for all but CRITICAL.`),
      }),
      reasons: t.expose('reasons', {
        type: [Reason],
        ...nullable(`${SCOPE.reasons} Null for any or none.`),
      }),
      origins: t.expose('origins', {
        type: [Origin],
        ...nullable(`${SCOPE.origins} Null for all.`),
      }),
      channels: t.exposeStringList('channels', nullable(`${SCOPE.channels} Null for all.`)),
      isPartial: t.boolean({
        description:
          "It also covers tenants beyond the key's, so the key cannot list or end it. `tenantIds` " +
          "then has only the key's, and `channels` only the notification's.",
        resolve: ({ isPartial }) => isPartial ?? false,
      }),
      startsAt: t.expose('startsAt', { type: 'DateTime', description: 'When it begins.' }),
      endsAt: t.expose('endsAt', {
        type: 'DateTime',
        ...nullable('When it ends or ended. Null for quiet hours that recur until it is ended.'),
      }),
      quietHours: t.expose('quietHours', {
        type: QuietHoursType,
        ...nullable('It holds only within these. Null if it holds from its start to its end.'),
      }),
      holdsUntil: t.field({
        type: 'DateTime',
        ...nullable('Its end, or that of the present quiet hours. Null unless ACTIVE.'),
        cost: { own: 20 },
        resolve: (silence) => holdsUntil(silence, silence.at),
      }),
      nextStartsAt: t.field({
        type: 'DateTime',
        ...nullable('When it next begins to hold. Null unless SCHEDULED, or if it ends first.'),
        cost: { own: 20 },
        resolve: (silence) => nextStart(silence, silence.at),
      }),
      heldCount: t.int({
        description: "How many of the key's notifications it holds now.",
        cost: { own: 200 },
        resolve: async ({ id }, _, request) =>
          (await request.load(heldCounts, id))
            .filter(({ tenantId }) => request.caller.tenantIds?.includes(tenantId) ?? true)
            .reduce((sum, { count }) => sum + count, 0),
      }),
      createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was made.' }),
    }),
  });

  builder.objectFields(Notification, (t) => ({
    silence: t.field({
      type: Silence,
      ...nullable('The silence that holds it, or last held it. Null if none has.'),
      cost: { own: 100 },
      async resolve(notification, _, request) {
        const { silenceId } = notification;
        const silence = silenceId ? await request.load(silencesById, silenceId) : null;
        return silence && explainTo(request.caller, silence, notification);
      },
    }),
    heldUntil: t.expose('heldUntil', {
      type: 'DateTime',
      ...nullable('When its silence lets it go. Another may then hold it. Null unless HELD.'),
    }),
  }));

  return { Silence, State, Weekday: WeekdayType };
}
