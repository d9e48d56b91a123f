// Why a card is stopped.
import { caller, Group, type Labels, labelOf, Stack, t, tagOf, timeOf } from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from './generated/gql.ts';
import type { CardReasonsFragment, StopReasonKind } from './generated/graphql.ts';

graphql(`
  fragment CardReasons on Card { stopReasons { kind actor note at endsAt isOwn } keptOnUntil }
`);

type Reason = CardReasonsFragment['stopReasons'][number];

export const REASON_KINDS: Labels<StopReasonKind> = {
  MANUAL: ['By hand', '手动停机', 'bad'],
  ALLOWANCE: ['Allowance used up', '流量额度用尽', 'warn'],
  POOL: ['Pool used up', '流量池用尽', 'warn'],
  REQUEST: ['By request', '按请求停机'],
};

export function reasonTags({ stopReasons }: { stopReasons: Pick<Reason, 'kind'>[] }): ReactNode {
  const kinds = [...new Set(stopReasons.map(({ kind }) => kind))];
  return (
    kinds.length > 0 && (
      <Group gap={4}>
        {kinds.map((kind) => (
          <span key={kind}>{tagOf(REASON_KINDS, kind)}</span>
        ))}
      </Group>
    )
  );
}

function reasonLines(reasons: Reason[]): ReactNode {
  return (
    reasons.length > 0 && (
      <Stack gap={4}>
        {reasons.map(({ kind, actor, note, at, endsAt, isOwn }) => (
          <div key={`${kind} ${isOwn}`}>
            {tagOf(REASON_KINDS, kind)} {note && `${note} · `}
            {actor && `${actor} · `}
            {timeOf(at)}
            {endsAt && (
              <>
                {' '}
                · {t('until', '截至')} {timeOf(endsAt)}
              </>
            )}
          </div>
        ))}
      </Stack>
    )
  );
}

export function reasonFacts({
  stopReasons,
  keptOnUntil,
}: CardReasonsFragment): [string, ReactNode][] {
  const isKeptOn = keptOnUntil !== null && Date.parse(keptOnUntil) > Date.now();
  return [
    [t('Reasons for a stop', '停机原因'), reasonLines(stopReasons)],
    [t('Not stopped for usage until', '不因用量停机，截至'), isKeptOn && timeOf(keptOnUntil)],
  ];
}

function named(reasons: Reason[]): string {
  return reasons
    .map(({ kind, note }) => labelOf(REASON_KINDS, kind) + (note ? ` (${note})` : ''))
    .join(t('; ', '；'));
}

/** What a manual resume does. A customer's clears only its own reasons. */
export function resumeConsequence({ stopReasons }: CardReasonsFragment): string | undefined {
  const cleared = stopReasons.filter(({ isOwn }) => isOwn || !caller()?.tenantIds);
  const left = stopReasons.filter((reason) => !cleared.includes(reason));
  const sentences = [
    cleared.length > 0 && t(`This clears: ${named(cleared)}.`, `将清除：${named(cleared)}。`),
    cleared.some(({ endsAt }) => endsAt) &&
      t('Its usage will not stop it again in this cycle.', '本账期内不会再因用量停机。'),
    left.length > 0 &&
      t(`It stays stopped for: ${named(left)}.`, `该卡仍因以下原因保持停机：${named(left)}。`),
  ];
  return sentences.filter(Boolean).join(' ') || undefined;
}
