import {
  Action,
  ChoiceFilter,
  Filters,
  figure,
  filterBy,
  type Labels,
  Link,
  List,
  labelOf,
  Mention,
  mutate,
  type Outcome,
  oneOf,
  optionsOf,
  outcome,
  POLLED,
  Text,
  t,
  tagOf,
  timeOf,
  useLoad,
  useParams,
} from 'ballast/console';
import { Fragment, type ReactNode } from 'react';
import { graphql } from '../generated/gql.ts';
import type { SilencesQuery } from '../generated/graphql.ts';
import { PLATFORM, tenantNameOf } from '../kinds.ts';
import { ORIGINS, REASONS, SEVERITIES } from '../labels.ts';
import { OUTBOX_VIEW } from '../views.ts';
import { CreateSilence } from './form.tsx';
import { SILENCE_STATES, WEEKDAYS } from './labels.ts';

const SHOWN_NAMES = 3;
const TIMINGS: Labels<'once' | 'recurring'> = {
  once: ['Once', '一次性'],
  recurring: ['Quiet hours', '免打扰时段'],
};

const SILENCES = graphql(`
  query Silences($filter: SilenceFilter, $after: String) {
    page: silences(filter: $filter, first: 50, after: $after) {
      nodes {
        id reason author state tenantIds severities reasons origins channels
        startsAt endsAt quietHours { from to days timeZone } holdsUntil nextStartsAt heldCount
      }
      totalCount totalCountIsExact pageInfo { ...More }
    }
  }
`);
const END = graphql(`
  mutation SilenceEnd($input: IdInput!) {
    result: silenceEnd(input: $input) { __typename ...Refusal ... on Silence { reason } }
  }
`);

type Silence = SilencesQuery['page']['nodes'][number];

function aside(children: ReactNode): ReactNode {
  return (
    <Text size="xs" c="dimmed">
      {children}
    </Text>
  );
}

function mentions(kind: string, ids: string[]): ReactNode {
  const rest = ids.slice(SHOWN_NAMES);
  const named = (id: string, index: number): ReactNode => (
    <Fragment key={id}>
      {index > 0 && ', '}
      {id === PLATFORM ? tenantNameOf({ tenantId: id }) : <Mention kind={kind} id={id} />}
    </Fragment>
  );
  return (
    <div>
      {ids.slice(0, SHOWN_NAMES).map(named)}
      {rest.length > 0 && (
        <details>
          <summary>{t(`${rest.length} more`, `另有 ${rest.length} 个`)}</summary>
          {rest.map(named)}
        </details>
      )}
    </div>
  );
}

function scopeOf({ tenantIds, channels, severities, origins, reasons }: Silence): ReactNode {
  const conditions = [
    severities?.map((one) => labelOf(SEVERITIES, one)) ?? [t('All but Critical', '“紧急”除外')],
    origins?.map((one) => labelOf(ORIGINS, one)),
    reasons?.map((one) => labelOf(REASONS, one)),
  ];
  return (
    <div>
      {tenantIds ? mentions('tenant', tenantIds) : t('All tenants', '全部租户')}
      {channels && mentions('channel', channels)}
      {aside(conditions.flatMap((labels) => labels?.join(', ') ?? []).join(' · '))}
    </div>
  );
}

function timingOf({ startsAt, endsAt, quietHours }: Silence): ReactNode {
  // One that was ended before its start never began.
  const hasStart = !quietHours && endsAt !== null && startsAt < endsAt;
  const days = quietHours?.days?.map((day) => labelOf(WEEKDAYS, day)).join(', ');
  return (
    <div>
      {quietHours && `${quietHours.from}–${quietHours.to}`}
      {quietHours && aside(`${days ?? t('Every day', '每天')} · ${quietHours.timeZone}`)}
      {hasStart &&
        aside(
          <>
            {t('From', '开始')} {timeOf(startsAt)}
          </>,
        )}
      {endsAt &&
        aside(
          <>
            {t('Until', '结束')} {timeOf(endsAt)}
          </>,
        )}
    </div>
  );
}

function stateOf({ state, quietHours, holdsUntil, nextStartsAt }: Silence): ReactNode {
  const next = quietHours && (holdsUntil ?? nextStartsAt);
  return (
    <div>
      {tagOf(SILENCE_STATES, state)}
      {next &&
        aside(
          <>
            {holdsUntil ? t('Until', '持续到') : t('Next', '下次')} {timeOf(next)}
          </>,
        )}
    </div>
  );
}

function heldOf({ id, heldCount }: Silence): ReactNode {
  const all = { ...OUTBOX_VIEW, silence: id };
  return heldCount > 0 ? (
    <Link to={{ ...all, state: 'HELD' }}>
      {t(`${figure(heldCount)} now`, `当前 ${figure(heldCount)} 条`)}
    </Link>
  ) : (
    <Link to={all}>{t('None now', '当前没有')}</Link>
  );
}

async function end(id: string): Promise<Outcome> {
  const { reason } = await mutate(END, { id });
  return outcome.done(t(`Ended the silence “${reason}”.`, `已结束静默“${reason}”。`));
}

function endOf({ id, reason, state, quietHours }: Silence): ReactNode {
  const leaves = t(
    'What it holds leaves now, unless another silence covers it.',
    '它暂缓的通知将立即发出，除非另有静默覆盖。',
  );
  const forGood = t(' Its quiet hours do not come back.', '其免打扰时段不再重复。');
  return (
    state !== 'ENDED' && (
      <Action
        needs="OPERATOR"
        label={t('End', '结束')}
        title={t(`End the silence “${reason}”`, `结束静默“${reason}”`)}
        consequence={quietHours ? leaves + forGood : leaves}
        run={() => end(id)}
      />
    )
  );
}

export function Silences(): ReactNode {
  const { silence, state, timing, tenant, channel, after } = useParams();
  const [chosenState, chosenTiming] = [oneOf(SILENCE_STATES, state), oneOf(TIMINGS, timing)];
  const filter = {
    id: silence,
    states: chosenState && [chosenState],
    recurs: chosenTiming && chosenTiming === 'recurring',
    tenantId: tenant,
    channel,
  };
  const load = useLoad(SILENCES, { filter, after }, POLLED);
  // The newest comes first.
  const showAll = (): void =>
    filterBy({ silence: '', state: '', timing: '', tenant: '', channel: '' });
  return (
    <>
      <Filters end={<CreateSilence onCreated={showAll} />}>
        <ChoiceFilter name="state" label={t('State', '状态')} options={optionsOf(SILENCE_STATES)} />
        <ChoiceFilter name="timing" label={t('When', '时间')} options={optionsOf(TIMINGS)} />
        <ChoiceFilter name="tenant" label={t('Tenant', '租户')} options={{ kind: 'tenant' }} />
        <ChoiceFilter name="channel" label={t('Channel', '渠道')} options={{ kind: 'channel' }} />
      </Filters>
      {silence && (
        <Text size="sm">
          {t('Only one silence.', '仅显示一条静默。')}{' '}
          <Link opens={{ silence: '' }}>{t('Show all', '显示全部')}</Link>
        </Text>
      )}
      <List
        name={t('Silences', '静默')}
        load={load}
        empty={t(
          'No silence matches. A silence holds notifications back for maintenance, or at night.',
          '没有符合条件的静默。静默可在维护期间或夜间暂缓通知。',
        )}
        columns={[
          [
            t('Why', '事由'),
            ({ reason, author }) => (
              <div>
                {reason}
                {aside(author)}
              </div>
            ),
          ],
          [t('State', '状态'), stateOf],
          [t('When', '时间'), timingOf],
          [t('Covers', '范围'), scopeOf],
          [t('Held', '已暂缓'), heldOf],
          ['', endOf],
        ]}
      />
    </>
  );
}
