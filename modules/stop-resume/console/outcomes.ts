// What an action on a card came to, in words that are taken from its result.
import { labelOf, type Outcome, outcome, t } from 'ballast/console';
import { graphql } from './generated/gql.ts';
import type { CardChecksFragment, SwitchStandingFragment } from './generated/graphql.ts';
import { CHECKS } from './labels.ts';
import { problemText } from './mentions.tsx';

graphql(`
  fragment SwitchStanding on SwitchRequest {
    action state waitsForCarrier waitReason carrier { enabled } error { ...CardProblem }
  }
  fragment CardChecks on Card {
    statusCheckedAt usageCheckedAt realNameCheckedAt
    statusError { ...CardProblem } usageError { ...CardProblem } realNameError { ...CardProblem }
  }
`);

function holdText({ waitReason }: SwitchStandingFragment): string {
  if (waitReason === 'CIRCUIT')
    return t("It waits for its carrier's circuit to close.", '正在等待运营商的熔断恢复。');
  if (waitReason === 'LIMIT')
    return t('Its carrier has asked for a pause.', '运营商要求暂停调用。');
  return waitReason === 'QUOTA'
    ? t("It waits for its carrier's quota to be reset.", '正在等待运营商的配额重置。')
    : '';
}

/** Why a request is in its state, where the state alone does not say. */
export function reasonOf(request: SwitchStandingFragment): string {
  return [causeOf(request), holdText(request)].filter(Boolean).join(' ');
}

function causeOf({ state, error, waitsForCarrier, carrier }: SwitchStandingFragment): string {
  if (waitsForCarrier) {
    return carrier?.enabled
      ? t('Its carrier has no URL.', '其运营商未配置地址。')
      : t('Its carrier is off.', '其运营商已停用。');
  }
  if (state === 'SUPERSEDED') return t('A newer switch took its place.', '已被更新的请求取代。');
  if (error) return problemText(error);
  return state === 'UNCONFIRMED'
    ? t(
        'The carrier accepted it for later, and has not confirmed it yet.',
        '运营商已受理，但尚未确认执行。',
      )
    : '';
}

export function switchOutcome(request: SwitchStandingFragment): Outcome {
  const isStop = request.action === 'STOP';
  const done = isStop ? t('stopped', '停机') : t('resumed', '复机');
  const why = reasonOf(request);
  switch (request.state) {
    case 'SUCCEEDED':
      return outcome.done(t(`The card is ${done}.`, `该卡已${done}。`));
    case 'FAILED':
      return outcome.failed(
        t(`Failed: the card was not ${done}. ${why}`, `失败：该卡未${done}。${why}`),
      );
    case 'UNCONFIRMED':
      return outcome.doubtful(
        t(
          `In doubt: the card may have been ${done}. ${why} Ballast will ask the carrier, so do not repeat it.`,
          `结果未知：该卡可能已${done}。${why}Ballast 会向运营商核实，请勿重复操作。`,
        ),
      );
    case 'QUEUED':
      return outcome.pending(
        t(
          `Waiting: the card is not ${done} yet. ${why} Ballast will send it as soon as it can.`,
          `等待中：该卡尚未${done}。${why}条件允许时 Ballast 会立即发送。`,
        ),
      );
    case 'RUNNING':
      return outcome.pending(
        t('Running: the carrier has not answered yet.', '执行中：运营商尚未应答。'),
      );
    case 'WITHHELD':
      return outcome.failed(
        t(
          `The card was not ${done}: its reasons for a stop say otherwise, so nothing was sent.`,
          `该卡未${done}：与其当前的停机原因不符，因此未发送请求。`,
        ),
      );
    case 'SUPERSEDED':
    case 'CANCELLED':
      return outcome.failed(
        t(
          `The card was not ${done}: the switch was cancelled, or a newer one took its place.`,
          `该卡未${done}：请求已取消，或已被更新的请求取代。`,
        ),
      );
  }
}

const PROPERTIES = [
  ['STATUS', 'statusError', 'statusCheckedAt'],
  ['USAGE', 'usageError', 'usageCheckedAt'],
  ['REAL_NAME', 'realNameError', 'realNameCheckedAt'],
] as const;

/** A check that has no error and no new time met a switch, and its answer was dropped. */
export function refreshOutcome(before: CardChecksFragment, after: CardChecksFragment): Outcome {
  const failures = PROPERTIES.flatMap(([check, error, checkedAt]) => {
    const problem = after[error];
    if (!problem && after[checkedAt] !== before[checkedAt]) return [];
    const why = problem
      ? problemText(problem)
      : t('The card changed meanwhile: refresh it again.', '该卡在此期间发生了变化，请重新刷新。');
    return [{ check: labelOf(CHECKS, check), why }];
  });
  if (failures.length === 0) {
    return outcome.done(t('The card is up to date.', '该卡信息已更新。'));
  }
  const details = [...Map.groupBy(failures, ({ why }) => why)]
    .map(([why, some]) => `${some.map(({ check }) => check).join(t(', ', '、'))} – ${why}`)
    .join(' ');
  if (failures.length === PROPERTIES.length) {
    return outcome.failed(t(`Every check failed. ${details}`, `所有查询均失败。${details}`));
  }
  return outcome.doubtful(t(`Refreshed in part. ${details}`, `仅部分更新。${details}`));
}
