import { isDeepStrictEqual } from 'node:util';
import { alertsOf } from './alerts.ts';
import { byCard, lastEffective, WANTED } from './check-switches.ts';
import type { Account, History } from './history.ts';

const sum = (numbers: number[]) => numbers.reduce((total, one) => total + one, 0);
export const totalOf = ({ bytesByCard }: Account) => sum(Object.values(bytesByCard));
export const isUsedUp = (account: Account) => totalOf(account) >= account.allowanceBytes;

function* meteredCards({ outside, stored }: History) {
  const cards = byCard(stored.cards);
  const requests = byCard(stored.switchRequests);
  for (const account of outside.accounts) {
    for (const iccid of Object.keys(account.bytesByCard))
      yield { account, iccid, card: cards.get(iccid)?.[0], requests: requests.get(iccid) ?? [] };
  }
}

export function* checkUsage(history: History) {
  for (const { account, iccid, card } of meteredCards(history)) {
    const bytes = account.bytesByCard[iccid];
    if (card?.cycleBytes !== bytes) yield `${iccid} used ${bytes}, and shows ${card?.cycleBytes}.`;
    if (!account.poolId && card?.allowanceBytes !== account.allowanceBytes)
      yield `${iccid} was given ${account.allowanceBytes}, and has ${card?.allowanceBytes}.`;
  }
  for (const account of history.outside.accounts) {
    const { poolId: id, allowanceBytes } = account;
    const wanted = { id, allowanceBytes, bytes: totalOf(account) };
    const pool = history.stored.pools.find((one) => one.id === id);
    if (id && !isDeepStrictEqual(pool, wanted))
      yield `A pool should be ${JSON.stringify(wanted)}, and is ${JSON.stringify(pool)}.`;
  }
}

export function* checkStopsByUsage(history: History) {
  const toldOfLeftStopped = alertsOf(history, 'stop-resume.left-stopped.').length > 0;
  for (const { account, iccid, card, requests } of meteredCards(history)) {
    const action = isUsedUp(account) ? 'STOP' : 'RESUME';
    const reasons = action === 'STOP' ? [account.poolId ? 'POOL' : 'ALLOWANCE'] : [];
    if (!isDeepStrictEqual(card?.reasons, reasons))
      yield `${iccid} should have the reasons [${String(reasons)}], and has [${String(card?.reasons)}].`;
    const stops = requests.filter((one) => one.action === 'STOP' && !one.isRecheck).length;
    if (stops > account.crossings)
      yield `${iccid} was used up ${account.crossings} times, and got ${stops} stops.`;

    const atCarrier = history.outside.cardStates[iccid];
    if (atCarrier === WANTED[action] && card?.state === atCarrier) continue;
    const [last, effective] = [requests.at(-1), lastEffective(requests)];
    if (effective?.action === action && effective.state === 'FAILED') continue;
    const isLeftStopped =
      action === 'RESUME' && last?.action === action && last.state === 'WITHHELD';
    if (isLeftStopped && toldOfLeftStopped) continue;
    yield `${iccid} should be ${WANTED[action]}, is ${atCarrier} and shows as ${card?.state}; its last request is a ${last?.action}, ${last?.state}.`;
  }
}

export function* checkAllowanceAlerts(history: History) {
  const messages = alertsOf(history, 'stop-resume.allowance.').map(({ message }) => message);
  for (const noun of ['card', 'pool']) {
    const own = history.outside.accounts.filter(
      ({ poolId }) => (poolId ? 'pool' : 'card') === noun,
    );
    const most = sum(own.map(({ crossings }) => crossings));
    const least = most - sum(own.map(({ doubtfulCrossings }) => doubtfulCrossings));
    const pattern = new RegExp(`(\\d+) ${noun}s? ha(?:s|ve) used up`);
    const told = sum(messages.map((message) => Number(pattern.exec(message)?.[1] ?? 0)));
    if (told < least || told > most)
      yield `A ${noun} was used up ${least} to ${most} times, and alerts tell of ${told}.`;
  }
}
