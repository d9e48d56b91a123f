import { startSandboxCarrier } from '../gateway/index.ts';
import type { Api } from './api.ts';
import { count } from './random.ts';

const MIB = 2 ** 20;
const DAY_MS = 86_400_000;
const PAST_DAYS = 12;
const CARDS = 12;
const POOLED_CARDS = 6;
const CUSTOMER = 'vending-machines';
const LABELS = [['airport'], ['station'], ['station', 'outdoors']];

const ICCIDS = count(CARDS, (index) => `89989${16_180_339_800_000 + index * 7919}4`);

/** Uneven, but the same in each run, so that the allowances below fit. */
function bytesOn(day: number, card: number): number {
  return (20 + ((day * 7 + card * 13) % 11) * 4 + card * 5) * MIB;
}

function counterAfter(days: number, card: number): number {
  return count(days, (day) => bytesOn(day, card)).reduce((sum, bytes) => sum + bytes, 0);
}

/** One customer's cards share a pool that is near its end, and another's have an allowance each. */
async function addCards(api: Api, carrierId: string): Promise<void> {
  const pooled = count(POOLED_CARDS, (card) => counterAfter(PAST_DAYS, card));
  const poolMib = Math.ceil(pooled.reduce((sum, bytes) => sum + bytes) / 0.93 / MIB);
  const pool = { name: 'Vending machines', carrierId, allowanceBytes: poolMib * MIB };
  const poolId = await api.make('cardPoolCreate', pool, 'CardPool');
  for (const [index, iccid] of ICCIDS.entries()) {
    const terms =
      index < POOLED_CARDS
        ? { tenantId: CUSTOMER, poolId, labels: LABELS[index % LABELS.length] }
        : { tenantId: 'water-meters', allowanceBytes: 1024 * MIB, labels: ['basement'] };
    const phoneNumber = `${1_440_000_000_100 + index}`;
    await api.make('cardCreate', { iccid, carrierId, phoneNumber, ...terms });
  }
}

/** Cards with tenants, usage and allowances. It gives the token of one customer's key. */
export async function serveCustomers(
  api: Api,
  outsideParties: AsyncDisposableStack,
): Promise<string> {
  const { url: baseUrl } = outsideParties.use(await startSandboxCarrier({}));
  // The past days then lie in the present cycle, in any time zone.
  const billingDay = new Date(Date.now() - (PAST_DAYS + 3) * DAY_MS).getUTCDate();
  const carrier = { code: 'harbour', name: 'Harbour IoT', baseUrl, billingDay };
  await addCards(api, await api.make('carrierCreate', carrier, 'Carrier'));
  const stolen = { iccid: ICCIDS[POOLED_CARDS], requestId: 'stolen', scene: 'Reported stolen' };
  await api.ask('cardStop', { ...stolen, source: 'MANUAL' }, { inputType: 'CardSwitchInput' });

  // The past days come first. The pool then runs out in some minutes.
  const report = (card: number, usedBytes: number, daysAgo: number): Promise<string> => {
    const measuredAt = new Date(Date.now() - daysAgo * DAY_MS);
    return api.make('cardUsageReport', { iccid: ICCIDS[card], usedBytes, measuredAt });
  };
  api.repeat(3000, async (turn) => {
    if (turn > 0) {
      const card = turn % POOLED_CARDS;
      return report(card, counterAfter(PAST_DAYS, card) + Math.min(turn, 200) * (MIB / 4), 0);
    }
    for (let day = 1; day <= PAST_DAYS; day++) {
      for (const card of ICCIDS.keys())
        await report(card, counterAfter(day, card), PAST_DAYS - day);
    }
    return undefined;
  });

  const key = {
    name: 'Vending machines',
    role: 'OPERATOR',
    tenantIds: [CUSTOMER],
    modules: ['stop-resume'],
  };
  const selection = '... on ApiKeyCreated { token }';
  return (await api.ask<{ token: string }>('apiKeyCreate', key, { selection })).token;
}
