// Silences as other views show them: the Overview, the audit trail and the outbox.
import {
  type AuditAction,
  type AuditRow,
  countOf,
  Link,
  type Params,
  POLLED,
  query,
  Text,
  type Tile,
  t,
  useLoad,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from '../generated/gql.ts';

const FIRST_SILENCES = graphql(`
  query FirstSilences($filter: SilenceFilter) {
    page: silences(filter: $filter, first: 3) { nodes { reason } totalCount totalCountIsExact }
  }
`);

const SILENCES_VIEW: Params = { page: 'notifications', tab: 'silences' };

export function silenceView(id: string): Params {
  return { ...SILENCES_VIEW, silence: id };
}

export function silenceTile(): Tile {
  return {
    title: t('Silences in force', '生效中的静默'),
    advice: t(
      'What they match reaches nobody until they end.',
      '在静默结束前，与之匹配的通知不会发给任何人。',
    ),
    allClear: t('No silence is in force.', '没有生效中的静默。'),
    tone: 'warn',
    to: { ...SILENCES_VIEW, state: 'ACTIVE' },
    read: async () =>
      countOf(await query(FIRST_SILENCES, { filter: { states: ['ACTIVE'] } }), (one) => one.reason),
  };
}

export function silenceAuditActions(): Record<string, AuditAction> {
  const target = (row: AuditRow): ReactNode => (
    <Link to={silenceView(row.target)}>{(row.after as { reason: string }).reason}</Link>
  );
  return {
    silenceCreate: { label: t('Silence created', '创建静默'), target },
    silenceEnd: { label: t('Silence ended', '结束静默'), target },
  };
}

/** The silence of a notification. A limited key has no view of one that covers other tenants too. */
export function SilenceMention(silence: {
  id: string;
  reason: string;
  isPartial: boolean;
}): ReactNode {
  const { id, reason, isPartial } = silence;
  return isPartial ? reason : <Link to={silenceView(id)}>{reason}</Link>;
}

/** Says that the outbox is narrowed to one silence. */
export function OnlyOfSilence({ id }: { id: string }): ReactNode {
  const [silence] = useLoad(FIRST_SILENCES, { filter: { id } }, POLLED).data?.page.nodes ?? [];
  return (
    <Text size="sm">
      {t('Only what one silence holds or held', '仅显示某条静默暂缓过的通知')}
      {silence && t(': ', '：')}
      {silence && <Link to={silenceView(id)}>{silence.reason}</Link>}
      {t('. ', '。')}
      <Link opens={{ silence: '', after: '' }}>{t('Show all', '显示全部')}</Link>
    </Text>
  );
}
