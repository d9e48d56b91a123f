import { PAUSE_ALERT, wasAlerted } from '../alerts.ts';
import type { Domain } from '../domain.ts';
import type { Claim, Loss, Operation } from '../history.ts';
import { typesOf } from '../journal.ts';
import type { CheckResult } from './checker.ts';
import { checkClaims, effectsByName, nameOf } from './operations.ts';
import { checkAlerts, checkFinished } from './progress.ts';

/** What the answers in this span of time said was done. */
export function acknowledged(operations: Operation[], from: number, until: number): Claim[] {
  return operations
    .filter(({ answeredAt }) => answeredAt >= from && answeredAt < until)
    .filter(({ answers }) => typesOf(answers[0]!).some((type) => !type.endsWith('Error')))
    .flatMap(({ claims }) => claims.filter(({ facts }) => typeof facts === 'object'));
}

/** The evidence that the failover struck. */
export function countLost(loss: Loss) {
  const found = effectsByName(loss);
  const claims = acknowledged(loss.operations, loss.cutAt, loss.promotedAt);
  return claims.filter((claim) => !found.has(nameOf(claim))).length;
}

/** What left again after the lift, and so is what the pause had held back. */
export function countHeldBack({ sent, cutAt, promotedAt, liftedAt }: Loss) {
  const keysOf = (from: number, until: number) =>
    new Set(sent.filter(({ at }) => at >= from && at < until).map(({ key }) => key));
  return keysOf(cutAt, promotedAt).intersection(keysOf(liftedAt, Infinity)).size;
}

function* checkPause(loss: Loss) {
  const { pausedAt, promotedAt, liftedAt } = loss;
  if (pausedAt === null) yield 'Not every instance has paused its outside calls.';
  const wasTold = wasAlerted(
    loss,
    ({ key, arrivedAt }) =>
      key.startsWith(PAUSE_ALERT) && arrivedAt! >= promotedAt && arrivedAt! <= liftedAt,
  );
  if (!wasTold) yield 'Nobody was told of the pause while it lasted.';
}

/** An instance that has not met the new primary yet may still send what is new. */
function* checkNothingLeft({ sent, promotedAt, pausedAt, liftedAt }: Loss) {
  const known = new Set<string>();
  for (const { key, at } of sent.filter((one) => one.at < liftedAt).sort((a, b) => a.at - b.at)) {
    if (at >= promotedAt && known.has(key)) yield `${key} left again before the lift.`;
    else if (at >= (pausedAt ?? Infinity)) yield `${key} left during the pause.`;
    known.add(key);
  }
}

/** One that lagged may have gone on in the new primary's feed, but none may mix the two. */
function* checkCursors({ subscribers, oldFeeds, stored }: Loss) {
  for (const { name, topic, coalesces, events, isExpired } of subscribers) {
    if (!isExpired) yield `${name} was not told that its cursor has expired.`;
    const got = [...new Set(events.map(({ position }) => Math.ceil(position)))];
    const follows = (feed: number[] = []) =>
      coalesces
        ? new Set(got).isSubsetOf(new Set(feed))
        : got.every((position, index) => position === feed[index]);
    if (!follows(oldFeeds[topic]) && !follows(stored.feeds[topic]?.positions)) {
      yield `${name} got events that are not the beginning of either primary's feed.`;
    }
  }
}

/** `kept` is what was acknowledged before any earlier loss. */
export function checkLoss(loss: Loss, kept: Claim[], domains: Domain[]): CheckResult[] {
  const replicated = kept.concat(acknowledged(loss.operations, 0, loss.cutAt));
  const alone = { ...loss, operations: [], subscribers: [] };
  const found: [string, Iterable<string>][] = [
    ['outside calls were paused, and a person was told', checkPause(loss)],
    ['nothing left twice, or during the pause, before the lift', checkNothingLeft(loss)],
    ['all that the replica had got is there', checkClaims(replicated, effectsByName(loss))],
    ['subscribers were told CURSOR_EXPIRED, and got no gap', checkCursors(loss)],
    ['all work was finished after the lift', [...checkFinished(loss), ...checkAlerts(loss)]],
    ...domains.flatMap(({ invariants = [], checks }) =>
      invariants.map((name): [string, Iterable<string>] => [name, checks[name]!(alone)]),
    ),
  ];
  return found.map(([guarantee, violations]) => ({ guarantee, violations: [...violations] }));
}
