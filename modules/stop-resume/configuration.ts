import {
  type ConfigContext,
  type ConfigSection,
  configSection,
  oneLine,
  ValidationError,
  wholeNumber,
  z,
} from '../../server/index.ts';
import { MAX_SWITCH_INTERVAL_SECONDS, readLeastIntervals } from './carriers.ts';
import { CHECK_NAMES, keyOf } from './polling/checks.ts';
import { MAX_INTERVAL_SECONDS, readSchedules } from './polling/intervals.ts';
import { Pool } from './pools/entity.ts';
import { newPool } from './pools/pools.ts';
import type { StopResume } from './service.ts';

const carrier = oneLine().describe("The carrier's code.");
const OF_CARRIERS = {
  after: ['carriers'],
  role: 'ADMIN',
  readRole: 'VIEWER',
} satisfies Partial<ConfigSection>;

const pollingItem = z.object({
  carrier,
  check: z.enum(CHECK_NAMES).describe('What is asked about each card.'),
  intervalSeconds: wholeNumber(0, MAX_INTERVAL_SECONDS).describe('How often. 0: never.'),
});

function pollingSection({ gateway, polling }: StopResume): ConfigSection {
  const set = async (
    { transaction, caller }: ConfigContext,
    { carrier: code, check, intervalSeconds }: z.output<typeof pollingItem>,
  ): Promise<unknown> =>
    polling.setInterval(transaction, caller, {
      carrierId: await gateway.carrierIdOf(transaction.em, code),
      check,
      intervalSeconds: intervalSeconds || null,
    });

  return configSection({
    name: 'polling',
    description: 'How often carriers are asked about their cards, by carrier and check.',
    item: pollingItem,
    keyOf: (item) => `${item.carrier}/${item.check}`,
    ...OF_CARRIERS,
    async read({ transaction: { em } }) {
      const schedules = await readSchedules(em);
      return (await gateway.readCarriers(em)).flatMap(({ id: carrierId, code }) =>
        CHECK_NAMES.map((check) => {
          const id = keyOf({ carrierId, check });
          const intervalSeconds = schedules.get(id)?.intervalSeconds ?? 0;
          return { id, item: { carrier: code, check, intervalSeconds }, builtIn: !intervalSeconds };
        }),
      );
    },
    create: set,
    update: set,
    remove: (context, { item }) => set(context, { ...item, intervalSeconds: 0 }),
  });
}

const switchIntervalItem = z.object({
  carrier,
  seconds: wholeNumber(0, MAX_SWITCH_INTERVAL_SECONDS).describe('0: they do not wait.'),
});

/** A carrier that the file does not name has the interval of its preset, as a new one does. */
function switchIntervalsSection({ gateway, carriers }: StopResume): ConfigSection {
  const set = async (
    { transaction, caller }: ConfigContext,
    { carrier: code, seconds }: z.output<typeof switchIntervalItem>,
  ): Promise<unknown> =>
    carriers.setLeastInterval(transaction, caller, {
      carrierId: await gateway.carrierIdOf(transaction.em, code),
      seconds: seconds || null,
    });

  return configSection({
    name: 'switchIntervals',
    description:
      "How long automatic requests wait after a switch of their card, by carrier. By default as the carrier's preset asks.",
    item: switchIntervalItem,
    keyOf: (item) => item.carrier,
    ...OF_CARRIERS,
    async read({ transaction: { em } }) {
      const intervals = await readLeastIntervals(em);
      return (await gateway.readCarriers(em)).map((one) => {
        const seconds = intervals.get(one.id) ?? 0;
        const builtIn = seconds === (gateway.presetOf(one)?.leastSwitchIntervalSeconds ?? 0);
        return { id: one.id, item: { carrier: one.code, seconds }, builtIn };
      });
    },
    create: set,
    update: set,
    async remove(context, { id, item }) {
      const preset = gateway.presetOf(await gateway.keepCarrier(context.transaction, id));
      return set(context, { ...item, seconds: preset?.leastSwitchIntervalSeconds ?? 0 });
    },
  });
}

const terms = newPool.shape;
const poolItem = z.object({
  name: terms.name.describe('Names it, here and in files of cards.'),
  carrier: carrier.describe("The code of its cards' carrier, for good."),
  allowanceBytes: terms.allowanceBytes.describe('What its cards may use together in each cycle.'),
  cycleStartDay: terms.cycleStartDay.describe("By default the carrier's billing day."),
  cycleTimeZone: terms.cycleTimeZone.describe("By default the carrier's."),
});

function poolsSection({ gateway, pools }: StopResume): ConfigSection {
  return configSection({
    name: 'cardPools',
    description:
      'Cards that share an allowance, by name. Which cards are in one is not configuration.',
    item: poolItem,
    keyOf: ({ name }) => name,
    ...OF_CARRIERS,
    role: 'OPERATOR',
    async read({ transaction: { em } }) {
      const all = await em.findAll(Pool);
      const codes = new Map((await gateway.readCarriers(em)).map(({ id, code }) => [id, code]));
      return all.map(({ id, name, carrierId, allowanceBytes, cycleStartDay, cycleTimeZone }) => ({
        id,
        item: {
          name,
          carrier: codes.get(carrierId) ?? '',
          allowanceBytes,
          cycleStartDay,
          cycleTimeZone,
        },
      }));
    },
    async create({ transaction, caller }, { carrier: code, ...pool }) {
      const carrierId = await gateway.carrierIdOf(transaction.em, code);
      return pools.create(transaction, caller, { ...pool, carrierId });
    },
    async update({ transaction, caller }, item, { id, item: stored }) {
      if (item.carrier !== stored.carrier) {
        const message = `cannot be changed from ${stored.carrier}: add a pool with another name`;
        throw ValidationError.at('carrier', message);
      }
      const { allowanceBytes = null, cycleStartDay = null, cycleTimeZone = null } = item;
      return pools.update(transaction, caller, {
        id,
        allowanceBytes,
        cycleStartDay,
        cycleTimeZone,
      });
    },
    remove: ({ transaction, caller }, { id }) => pools.delete(transaction, caller, id),
  });
}

export function configSections(service: StopResume): ConfigSection[] {
  return [pollingSection(service), switchIntervalsSection(service), poolsSection(service)];
}
