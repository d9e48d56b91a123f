import {
  Action,
  caller,
  FieldRow,
  type Form,
  instantOf,
  type Labels,
  mutate,
  type Outcome,
  optionsOf,
  outcome,
  plainOptions,
  REQUIRED,
  t,
  timeText,
  timeUnits,
  zoneAt,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from '../generated/gql.ts';
import type {
  FailureReason,
  NotificationOrigin,
  Severity,
  SilenceCreateInput,
  Weekday,
} from '../generated/graphql.ts';
import { PLATFORM } from '../kinds.ts';
import { ORIGINS, REASONS, SEVERITIES } from '../labels.ts';
import { WEEKDAYS } from './labels.ts';

const MAX_DURATION_SECONDS = 366 * 86_400;

const CREATE = graphql(`
  mutation SilenceCreate($input: SilenceCreateInput!) {
    result: silenceCreate(input: $input) {
      __typename ...Refusal ... on Silence { holdsUntil nextStartsAt }
    }
  }
`);

type Timing = 'duration' | 'end' | 'quietHours';
const TIMINGS: Labels<Timing> = {
  duration: ['For a while', '持续一段时间'],
  end: ['Until a time', '直到某个时间'],
  quietHours: ['In recurring quiet hours', '在固定的免打扰时段'],
};

const BLANK = {
  reason: '',
  timing: 'duration' as Timing,
  value: '1',
  unit: '3600',
  startsAt: '',
  endsAt: '',
  from: '22:00',
  to: '07:00',
  days: [] as Weekday[],
  timeZone: new Intl.DateTimeFormat().resolvedOptions().timeZone,
  tenantIds: [] as string[],
  hasAlerts: false,
  channels: [] as string[],
  severities: [] as Severity[],
  reasons: [] as FailureReason[],
  origins: [] as NotificationOrigin[],
};
type Values = typeof BLANK;

function durationFields(form: Form<Values>): ReactNode {
  const scale = Number(form.values.unit);
  const range = { scale, min: 1, max: MAX_DURATION_SECONDS / scale, path: 'durationSeconds' };
  const units = timeUnits().map(({ size, label }) => ({ value: String(size), label }));
  return (
    <FieldRow>
      {form.text('value', t('Duration', '时长'), { ...REQUIRED, ...range, type: 'number' })}
      {form.choice('unit', t('Unit', '单位'), units)}
    </FieldRow>
  );
}

function quietHoursFields(form: Form<Values>): ReactNode {
  return (
    <>
      <FieldRow>
        {form.text('from', t('Quiet from', '免打扰开始'), { ...REQUIRED, placeholder: '22:00' })}
        {form.text('to', t('Quiet until', '免打扰结束'), { ...REQUIRED, placeholder: '07:00' })}
        {form.text('timeZone', t('Time zone', '时区'), {
          ...REQUIRED,
          suggests: plainOptions(Intl.supportedValuesOf('timeZone')),
        })}
      </FieldRow>
      {form.checks('days', t('Days', '星期'), optionsOf(WEEKDAYS), {
        description: t(
          'Those on which the quiet hours begin. None: every day.',
          '免打扰时段在哪几天开始。不选则为每天。',
        ),
      })}
    </>
  );
}

function timeFields(form: Form<Values>): ReactNode {
  const { timing } = form.values;
  const type = 'datetime-local';
  return (
    <>
      {form.choice('timing', t('Hold back', '暂缓方式'), optionsOf(TIMINGS))}
      {timing === 'duration' && durationFields(form)}
      {timing === 'quietHours' && quietHoursFields(form)}
      <FieldRow>
        {form.text('startsAt', `${t('Start', '开始时间')} (${zoneAt()})`, {
          type,
          description: t('Empty: now.', '留空则立即开始。'),
        })}
        {timing !== 'duration' &&
          form.text('endsAt', `${t('End', '结束时间')} (${zoneAt()})`, {
            type,
            required: timing === 'end',
            description:
              timing === 'end'
                ? t('What it held then leaves.', '届时发出被暂缓的通知。')
                : t('Empty: until someone ends it.', '留空则直到手动结束。'),
          })}
      </FieldRow>
    </>
  );
}

function scopeFields(form: Form<Values>): ReactNode {
  const own = caller()?.tenantIds;
  const all = { description: t('None: all.', '不选则为全部。') };
  const origins = optionsOf(ORIGINS).filter(
    ({ value }) => value !== 'TEST' && !(own && value === 'ALERT'),
  );
  const ofTenants = own
    ? t('None: all of yours.', '不选则为你的全部租户。')
    : form.values.hasAlerts
      ? t("None: only Ballast's own alerts.", '不选则仅暂缓 Ballast 自身的告警。')
      : all.description;
  return (
    <>
      {form.tags('tenantIds', t('Tenants', '租户'), own ? plainOptions(own) : { kind: 'tenant' }, {
        description: ofTenants,
      })}
      {!own && form.check('hasAlerts', t("Ballast's own alerts", 'Ballast 自身的告警'))}
      {form.tags('channels', t('Channels', '渠道'), { kind: 'channel' }, all)}
      {form.checks('severities', t('Severities', '级别'), optionsOf(SEVERITIES), {
        description: t('None: all but Critical.', '不选则为“紧急”以外的全部。'),
      })}
      {form.checks('origins', t('Origins', '来源'), origins, all)}
      {form.checks('reasons', t('Failure reasons', '故障原因'), optionsOf(REASONS), all)}
    </>
  );
}

function unlessEmpty<Item>(list: Item[]): Item[] | undefined {
  return list.length > 0 ? list : undefined;
}

function inputOf(values: Values): SilenceCreateInput {
  const { reason, timing, from, to, timeZone } = values;
  const days = unlessEmpty(values.days);
  return {
    reason,
    tenantIds: unlessEmpty(values.hasAlerts ? [...values.tenantIds, PLATFORM] : values.tenantIds),
    channels: unlessEmpty(values.channels),
    severities: unlessEmpty(values.severities),
    reasons: unlessEmpty(values.reasons),
    origins: unlessEmpty(values.origins),
    startsAt: instantOf(values.startsAt),
    endsAt: timing === 'duration' ? undefined : instantOf(values.endsAt),
    durationSeconds: timing === 'duration' ? Number(values.value) * Number(values.unit) : undefined,
    quietHours: timing === 'quietHours' ? { from, to, days, timeZone } : undefined,
  };
}

async function create(values: Values, onCreated: () => void): Promise<Outcome> {
  const { holdsUntil, nextStartsAt } = await mutate(CREATE, inputOf(values));
  onCreated();
  const time = timeText(new Date(holdsUntil ?? nextStartsAt ?? ''));
  return outcome.done(
    holdsUntil
      ? t(`The silence is in force until ${time}.`, `静默已生效，持续到 ${time}。`)
      : t(`The silence is saved, and begins at ${time}.`, `静默已保存，将于 ${time} 生效。`),
  );
}

export function CreateSilence({ onCreated }: { onCreated: () => void }): ReactNode {
  return (
    <Action
      needs="OPERATOR"
      isPrimary
      isWide
      label={t('Create a silence', '创建静默')}
      title={t('Create a silence', '创建静默')}
      confirm={t('Save', '保存')}
      consequence={t(
        'Matching notifications are held back, and leave when it ends. None is lost.',
        '匹配的通知将被暂缓，并在静默结束时发出，不会丢失。',
      )}
      initial={BLANK}
      fields={(form) => (
        <>
          {form.text('reason', t('Why', '事由'), REQUIRED)}
          {timeFields(form)}
          {scopeFields(form)}
        </>
      )}
      run={(values) => create(values, onCreated)}
    />
  );
}
