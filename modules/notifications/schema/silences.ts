import {
  ConflictError,
  NotFoundError,
  type SchemaKit,
  ValidationError,
} from '../../../server/index.ts';
import type { Notifications } from '../service.ts';
import { listSilences } from '../silences/lookups.ts';
import { addSilenceTypes, QUIET_HOURS, SCOPE } from './silence-types.ts';
import type { NotificationTypes } from './types.ts';

export function addSilenceSchema(kit: SchemaKit<Notifications>, types: NotificationTypes): void {
  const { builder, platform, service } = kit;
  const { Silence, State, Weekday } = addSilenceTypes(kit, types);
  const optional = (description: string): { required: false; description: string } => ({
    required: false,
    description,
  });

  const QuietHoursInput = builder.inputType('QuietHoursInput', {
    description: QUIET_HOURS.type,
    fields: (t) => ({
      from: t.string({ description: QUIET_HOURS.from }),
      to: t.string({ description: QUIET_HOURS.to }),
      days: t.field({ type: [Weekday], ...optional(`${QUIET_HOURS.days} Default: every day.`) }),
      timeZone: t.string({ description: QUIET_HOURS.timeZone }),
    }),
  });

  const CreateInput = builder.inputType('SilenceCreateInput', {
    description:
      'A silence to create. It needs `endsAt`, `durationSeconds` or `quietHours`. A notification must ' +
      'meet all its conditions, and no list may be empty.',
    fields: (t) => ({
      reason: t.string({
        description:
          'Why: one line of up to 1,000 characters. Every key that sees a held notification can read it.',
      }),
      tenantIds: t.idList(
        optional(`${SCOPE.tenantIds} Default: all that the key has, except \`_platform\`.`),
      ),
      severities: t.field({
        type: [types.Severity],
        ...optional(`${SCOPE.severities} Default: all but CRITICAL.`),
      }),
      reasons: t.field({
        type: [types.Reason],
        ...optional(`${SCOPE.reasons} Default: any or none.`),
      }),
      origins: t.field({ type: [types.Origin], ...optional(`${SCOPE.origins} Default: all.`) }),
      channels: t.stringList(optional(`${SCOPE.channels} Default: all.`)),
      startsAt: t.field({ type: 'DateTime', ...optional('When it begins. Default: now.') }),
      endsAt: t.field({ type: 'DateTime', ...optional('When it ends, in the future.') }),
      durationSeconds: t.int(
        optional('In place of `endsAt`: how long it lasts from its start, up to 366 days.'),
      ),
      quietHours: t.field({
        type: QuietHoursInput,
        ...optional('It holds only within these. Without an end, they recur until it is ended.'),
      }),
    }),
  });

  const Filter = builder.inputType('SilenceFilter', {
    description: 'Narrows silences. All conditions must hold.',
    fields: (t) => ({
      id: t.id(optional('Only the one with this id.')),
      states: t.field({ type: [State], ...optional('Only in these states.') }),
      tenantId: t.id(optional('Only those that cover this tenant, by name or as one of all.')),
      channel: t.string(optional('Only those that cover this channel, by name or as one of all.')),
      recurs: t.boolean(optional('Only those with quiet hours, or without.')),
    }),
  });

  const Connection = platform.connection(Silence);
  builder.queryField('silences', (t) =>
    t.field({
      type: Connection,
      description:
        'Silences, newest first. A key that is limited to tenants has those that cover no others.',
      args: { ...platform.filterArg(Filter), ...platform.timePageArgs('LATEST_FIRST') },
      access: { role: 'VIEWER', tenants: 'filtered' },
      resolve: (_, args, { em, caller }) => listSilences(em, caller, args),
    }),
  );

  const access = { role: 'OPERATOR', tenants: 'filtered' } as const;
  builder.mutationFields((t) => ({
    silenceCreate: t.field({
      type: platform.result('SilenceCreateResult', Silence, [ValidationError, ConflictError]),
      description:
        'Holds matching notifications back, those that already wait too. A key or person may have ' +
        '1,000 silences that have not ended, or 100 if limited to tenants. Audited.',
      args: platform.inputArg(CreateInput),
      access,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          service.silences.create(transaction, request.caller, input),
        ),
    }),
    silenceEnd: t.field({
      type: platform.result('SilenceEndResult', Silence, [NotFoundError, ConflictError]),
      description:
        'Ends a silence now, and for good. What it holds is queued within about a second, unless ' +
        'another silence covers it. Audited.',
      args: platform.inputArg(platform.IdInput),
      access,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          service.silences.end(transaction, request.caller, input.id),
        ),
    }),
  }));
}
