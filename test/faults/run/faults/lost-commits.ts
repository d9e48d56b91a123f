import { setTimeout as sleep } from 'node:timers/promises';
import { stopReplicating } from '../../../support/replication.ts';
import { until } from '../../../support/until.ts';
import type { Clients } from '../clients.ts';
import type { Party } from '../domain.ts';
import { readFeedPositions, snapshot } from '../gather.ts';
import type { Loss, Subscriber } from '../history.ts';
import type { Journal } from '../journal.ts';
import type { RunningDomain, Site } from '../site.ts';
import { startSubscribers } from '../subscribers.ts';
import type { Wire } from '../wire.ts';
import { liftPause, untilDecided } from './failover.ts';

const BACKLOG_MS = 1500;
// What had begun to leave when the primary went away arrives within this.
const GAP_MS = 1000;
// Past a lease and a retry's delay, so that what the pause does not hold would have left.
const PAUSE_MS = 4500;
const NOTICE_PATIENCE_MS = 30_000;

export interface Stage {
  site: Site;
  domains: RunningDomain[];
  parties: Party[];
  wire: Wire;
  journal: Journal;
  clients: Clients;
}

/** What does not come about is the checker's to report. */
const happens = (look: () => unknown) =>
  until('it is noticed', look, NOTICE_PATIENCE_MS).then(
    () => true,
    () => false,
  );

/** Leaves a replica that knows of work as waiting, and never hears that it went out. */
async function leaveReplicaBehind({ site: { cluster }, parties, journal }: Stage) {
  for (const party of parties) party.slowDown(BACKLOG_MS);
  const [replica] = await Promise.all([cluster.startReplica(), sleep(BACKLOG_MS)]);
  const cutAt = Date.now();
  await stopReplicating(cluster.primary, replica);
  const stoppedAt = Date.now();
  const calls = parties.map((party) => party.callCount());
  for (const party of parties) party.slowDown(0);
  await sleep(BACKLOG_MS);
  await until(
    'work goes on',
    () =>
      journal.operations.at(-1)!.answers[0]!.askedAt > stoppedAt &&
      parties.every((party, index) => party.callCount() > calls[index]!),
  );
  return { replica, cutAt };
}

/** Gives the time from which every instance was paused, if it came to that. */
async function watchPause(site: Site, subscribers: Subscriber[], promotedAt: number) {
  await untilDecided(site);
  const isPaused = await happens(async () => {
    const gauges = site.instances.map(({ admin }) => admin.metric('ballast_outside_calls_paused'));
    return (await Promise.all(gauges)).every(Boolean);
  });
  const pausedAt = isPaused ? Date.now() : null;
  await Promise.all([
    happens(() => site.onCall.lastToldOfPauseAt() > promotedAt),
    happens(() => subscribers.every(({ isExpired }) => isExpired)),
    sleep(PAUSE_MS),
  ]);
  return pausedAt;
}

/** A failover to a replica that lags, with clients at work, and then the operator's lift. */
export async function loseCommits(stage: Stage): Promise<Loss> {
  const { site, domains, parties, wire, journal, clients } = stage;
  const beganAt = Date.now();
  const { eventCursor } = await site.admin.data('{ eventCursor }');
  const feeds = domains.flatMap((domain) => domain.feeds);
  await using subscribers = startSubscribers(site, wire, feeds, eventCursor);
  let isOver = false;

  const strike = async () => {
    const { replica, cutAt } = await leaveReplicaBehind(stage);
    site.proxy.set('refusing');
    const [oldFeeds] = await Promise.all([
      readFeedPositions(site, feeds, eventCursor),
      sleep(GAP_MS),
    ]);
    await site.cluster.promote(replica);
    const promotedAt = Date.now();
    site.proxy.set('open');
    const pausedAt = await watchPause(site, subscribers.all, promotedAt);
    isOver = true;
    const liftedAt = Date.now();
    await liftPause(site);
    return { cutAt, promotedAt, pausedAt, liftedAt, oldFeeds };
  };
  const [failover] = await Promise.all([strike(), clients.workUntil(() => isOver)]);

  const found = await snapshot(site, domains, eventCursor);
  const sent = [...parties, site.onCall].flatMap((party) =>
    party
      .sent()
      .flatMap(({ key, at }) => (at >= beganAt ? { key: `${party.name}: ${key}`, at } : [])),
  );
  return {
    ...found,
    ...failover,
    sent,
    operations: journal.operations.filter(({ answeredAt }) => answeredAt >= beganAt),
    subscribers: subscribers.all,
    faults: [],
    clockJumps: site.clockJumps,
  };
}
