import { countOf, instantOf, localTimeOf, minutesAgo, query, type Tile, t } from 'ballast/console';
import { graphql } from './generated/gql.ts';
import { OUTBOX_VIEW } from './views.ts';

// All are kept for good, and the search passes over every one that is acknowledged.
const DAYS = 30;

const UNACKNOWLEDGED = graphql(`
  query UnacknowledgedCritical($from: DateTime) {
    page: notifications(filter: { severities: [CRITICAL], acknowledged: false, from: $from }, first: 6) {
      nodes { subject } totalCount totalCountIsExact
    }
  }
`);

export function unacknowledgedTile(): Tile {
  const from = localTimeOf(minutesAgo(DAYS * 24 * 60));
  return {
    title: t('Critical notifications to acknowledge', '待确认的紧急通知'),
    advice: t(
      'Nobody has said that they are dealing with these. Acknowledge each that you take on.',
      '尚无人确认处理，接手后请确认。',
    ),
    allClear: t(`None is open from the last ${DAYS} days.`, `最近 ${DAYS} 天内没有待确认的。`),
    tone: 'bad',
    to: { ...OUTBOX_VIEW, severity: 'CRITICAL', acknowledged: 'no', from },
    read: async () =>
      countOf(await query(UNACKNOWLEDGED, { from: instantOf(from) }), ({ subject }) => subject),
  };
}
