import { randomBytes } from 'node:crypto';
import type { Api } from './api.ts';
import { awaitReleases, compare } from './compare.ts';
import { type HotelOperations, hotelOperations } from './operations.ts';
import type { Plan, Stay } from './plan.ts';
import { play } from './play.ts';
import { showProgress } from './progress.ts';
import { counted, figure, occupancy, say, sayList } from './report.ts';

async function playAndReport(hotel: HotelOperations, stays: Stay[], api: Api): Promise<boolean> {
  const [startedMs, retriesBefore] = [performance.now(), api.retries];
  const progress = showProgress(stays.length);
  const { held, released, repeated, problems } = await play(hotel, stays, progress.advance).finally(
    progress.end,
  );
  const seconds = ((performance.now() - startedMs) / 1000).toFixed(1);
  say(
    `Held ${figure(held)} and released ${figure(released)} in ${seconds} s; ` +
      `${counted(repeated, 'request')} sent twice, ` +
      `${figure(api.retries - retriesBefore)} retried after a passing fault.`,
  );
  sayList('Requests that were refused or wrongly answered', problems);
  return problems.length === 0;
}

async function checkAndReport(hotel: HotelOperations, { spans }: Plan): Promise<boolean> {
  if (await hotel.hasPendingRelease()) {
    say('Waiting for the compensation job to finish some releases ...');
    if ((await awaitReleases(hotel)) === 'pending') say('Some are still RELEASE_PENDING.');
  }
  const { used, differences } = await compare(hotel, spans);
  say(`The server has ${occupancy(used)}.`);
  if (differences.length === 0) {
    say(`Every night of every room type matches (${figure(used.length)} compared).`);
  }
  sayList('Nights that differ', differences);

  const { nightsChecked, mismatchCount } = await hotel.ledgerCheck();
  const finding = mismatchCount === 0 ? 'is clean' : `finds ${counted(mismatchCount, 'fault')}`;
  say(`ledgerCheck ${finding} (${figure(nightsChecked)} checked).`);
  return differences.length === 0 && mismatchCount === 0;
}

/** Plays one hotel under a new id, so that runs can share a database. Says whether all was right. */
export async function replayHotel(api: Api, plan: Plan): Promise<boolean> {
  const hotelId = `replay-${randomBytes(4).toString('hex')}-${plan.hotel}`;
  const hotel = hotelOperations(api, hotelId);
  say(`Playing as hotel ${hotelId}`);
  for (const span of plan.spans) await hotel.setTotal(span);
  const answeredRightly = await playAndReport(hotel, plan.stays, api);
  const countedRightly = await checkAndReport(hotel, plan);
  return answeredRightly && countedRightly;
}
