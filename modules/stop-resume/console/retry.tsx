import {
  ask,
  dryRun,
  figure,
  mutate,
  type Outcome,
  outcome,
  QuickAction,
  Text,
  t,
} from 'ballast/console';
import type { ReactNode } from 'react';
import { graphql } from './generated/gql.ts';
import type { SwitchRequestFilter } from './generated/graphql.ts';

const RETRY = graphql(`
  mutation SwitchesRetry($input: SwitchRequestBulkRetryInput!) {
    result: switchRequestBulkRetry(input: $input) {
      __typename ...Refusal
      ... on SwitchRequestsRetried { count stopCount skippedCount remaining }
    }
  }
`);

function notesOn({ skippedCount, remaining }: { skippedCount: number; remaining: number }): string {
  const [skipped, rest] = [figure(skippedCount), figure(remaining)];
  return [
    skippedCount > 0 &&
      t(
        `Left out, as they are no longer the last wish for their card: ${skipped}.`,
        `已不是该卡最新意图而跳过的请求：${skipped}。`,
      ),
    remaining > 0 && t(`Left for another go: ${rest}.`, `需再操作一次的请求：${rest}。`),
  ]
    .filter(Boolean)
    .join(' ');
}

function nothingToRetry(notes: string): Outcome {
  return outcome.unchanged(
    `${t('No failed switch can be retried.', '没有可重试的失败请求。')} ${notes}`,
  );
}

async function askToRetry(filter: SwitchRequestFilter): Promise<Outcome | undefined> {
  const preview = await dryRun(RETRY, { filter, dryRun: true });
  if (preview.count === 0) return nothingToRetry(notesOn(preview));
  const [stops, resumes] = [figure(preview.stopCount), figure(preview.count - preview.stopCount)];
  ask({
    title: t('Retry the failed switches that match the filters', '重试符合筛选条件的失败请求'),
    consequence: t(
      "They are sent again at the pace of their carrier's limit. A stop cuts off its device.",
      '将按运营商限额的速度重新发送。停机会使设备断网。',
    ),
    confirm: t('Retry them', '全部重试'),
    isRisky: preview.stopCount > 0,
    initial: {},
    fields: () => (
      <>
        <Text fw={600}>
          {t(`Stops: ${stops}. Resumes: ${resumes}.`, `停机 ${stops} 个，复机 ${resumes} 个。`)}
        </Text>
        <Text size="sm">{notesOn(preview)}</Text>
      </>
    ),
    async run() {
      const result = await mutate(RETRY, { filter });
      if (result.count === 0) return nothingToRetry(notesOn(result));
      const count = figure(result.count);
      return outcome.pending(
        `${t(`Queued again: ${count}.`, `已重新排队 ${count} 个。`)} ${notesOn(result)}`,
      );
    },
  });
  return undefined;
}

export function RetryFailed({ filter }: { filter: SwitchRequestFilter }): ReactNode {
  return (
    <QuickAction
      needs="OPERATOR"
      label={t('Retry the failed…', '重试失败的请求…')}
      run={() => askToRetry(filter)}
    />
  );
}
