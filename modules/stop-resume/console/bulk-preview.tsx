// What a bulk would do with a pasted list or a filter, and what of a list is not used.
import { Facts, figure, Loaded, labelOf, STILL, Text, t, useLoad } from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from './generated/gql.ts';
import type { BulkPreviewQuery, BulkPreviewQueryVariables } from './generated/graphql.ts';
import { SKIP_REASONS } from './labels.ts';
import type { Pasted } from './pasted-iccids.ts';

const EXAMPLES = 5;
const EXAMPLE_LENGTH = 40;

const PREVIEW = graphql(`
  query BulkPreview(
    $action: SwitchAction!, $iccids: [String!], $filter: CardFilter, $allCards: Boolean, $skipAlreadyInState: Boolean
  ) {
    bulkSwitchPreview(
      action: $action, iccids: $iccids, filter: $filter, allCards: $allCards, skipAlreadyInState: $skipAlreadyInState
    ) {
      cardCount alreadyInState skipAlreadyInState wouldSupersede wouldStayStopped
      skippedCounts { reason count } skipped { iccid reason }
    }
  }
`);

type Fact = [string, string | undefined];

const countOf = (count: number): string => (count > 0 ? figure(count) : '');

function someOf(texts: string[], count = texts.length): string {
  if (count === 0) return '';
  const distinct = [...new Set(texts)];
  const first = distinct.slice(0, EXAMPLES).map((text) => text.slice(0, EXAMPLE_LENGTH));
  return `${figure(count)} (${first.join(', ')}${distinct.length > EXAMPLES ? ', …' : ''})`;
}

export function skipLabel(): string {
  return t('Leave out cards that are in that state already', '跳过已是目标状态的卡');
}

function factsOf(preview: BulkPreviewQuery['bulkSwitchPreview']): Fact[] {
  return [
    [
      t('In that state, but still sent', '已是目标状态，仍会发送'),
      preview.skipAlreadyInState ? '' : countOf(preview.alreadyInState),
    ],
    [t('Stay stopped for another reason', '因其他原因保持停机'), countOf(preview.wouldStayStopped)],
    [t('Waiting switches superseded', '将取代的等待中请求'), countOf(preview.wouldSupersede)],
    ...preview.skippedCounts.map(
      ({ reason, count }): Fact => [
        t('Left out: ', '将跳过：') + labelOf(SKIP_REASONS, reason),
        someOf(
          preview.skipped.flatMap((card) => (card.reason === reason ? card.iccid : [])),
          count,
        ),
      ],
    ),
  ];
}

function unusedOf(pasted: Pasted): Fact[] {
  return [
    [t('Repeats, counted once', '重复项（只计一次）'), countOf(pasted.repeats)],
    [t('Header row', '表头'), pasted.header?.replaceAll('\t', ', ')],
    [t('Other cells, not read', '未读取的其他单元格'), someOf(pasted.unread)],
  ];
}

export function BulkPreview({
  of,
  pasted,
}: {
  of: BulkPreviewQueryVariables;
  pasted?: Pasted;
}): ReactNode {
  return (
    <Loaded load={useLoad(PREVIEW, of, STILL)}>
      {({ bulkSwitchPreview: preview }) => {
        const count = figure(preview.cardCount - preview.wouldStayStopped);
        return (
          <>
            <Text fw={600} role="status">
              {of.action === 'STOP'
                ? t(`Cards to stop: ${count}`, `将停机：${count} 张`)
                : t(`Cards to resume: ${count}`, `将复机：${count} 张`)}
            </Text>
            <Facts facts={[...factsOf(preview), ...(pasted ? unusedOf(pasted) : [])]} />
          </>
        );
      }}
    </Loaded>
  );
}
