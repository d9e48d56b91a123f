import {
  type ConfigContext,
  type ConfigSection,
  configSection,
  oneLine,
  type Transaction,
  z,
} from '../../../server/index.ts';
import { carrierIdOf, readCarrierCodes } from '../config/codes.ts';
import { groupFields } from '../config/rules.ts';
import { LimitGroup } from '../entities.ts';
import { WORDS } from '../schema/groups.ts';
import type { Gateway } from '../service.ts';
import { displayName, operationList } from './fields.ts';

const fields = groupFields().shape;

const groupItem = z.object({
  carrier: oneLine().optional().describe("Its carrier's code. Leave it out for a global group."),
  code: oneLine().describe(WORDS.code),
  name: displayName,
  maxQps: fields.maxQps.describe(WORDS.maxQps),
  reservedQps: fields.reservedQps.default(0).describe(WORDS.reservedQps),
  strict: fields.strict.default(false).describe(WORDS.strict),
  mode: fields.mode.describe(WORDS.mode),
  operations: operationList.describe(WORDS.operations),
  highPriorityOperations: operationList.default([]).describe(WORDS.highPriorityOperations),
  quotas: fields.quotas.describe('The most calls in longer periods, one for each at most.'),
  enabled: fields.enabled.describe(WORDS.enabled),
});
type GroupItem = z.output<typeof groupItem>;

/** Such as `north/switches`. A code that has the slash itself is quoted, so that no two are alike. */
function keyOf({ carrier, code }: GroupItem): string {
  const parts = carrier === undefined ? [code] : [carrier, code];
  return parts.map((part) => (/["/]/.test(part) ? JSON.stringify(part) : part)).join('/');
}

export function limitGroupsSection({ configuration }: Gateway): ConfigSection {
  const plans = new WeakMap<Transaction, Map<string, string[]>>();

  const save = async (
    { transaction, caller }: ConfigContext,
    { carrier, ...group }: GroupItem,
    stored?: { id: string },
  ): Promise<LimitGroup> => {
    const carrierId = carrier === undefined ? null : await carrierIdOf(transaction.em, carrier);
    const input = { ...group, carrierId, id: stored?.id };
    return configuration.saveGroup(transaction, caller, input, plans.get(transaction));
  };

  return configSection({
    name: 'limitGroups',
    description: 'Limits and quotas that some operations share, by carrier and code.',
    item: groupItem,
    keyOf,
    after: ['carriers'],
    role: 'ADMIN',
    readRole: 'VIEWER',
    async read({ transaction: { em } }) {
      const groups = await em.findAll(LimitGroup);
      const codes = await readCarrierCodes(em);
      return groups.map(({ id, carrierId, mode = null, ...group }) => ({
        id,
        item: { ...group, mode, carrier: codes.get(carrierId ?? '') },
      }));
    },
    // Two groups that swap operations could not be changed one after the other.
    async prepare({ transaction }, { update, remove }) {
      const planned = new Map(update.map(({ item, stored }) => [stored.id, item.operations]));
      for (const { id } of remove) planned.set(id, []);
      plans.set(transaction, planned);
    },
    create: save,
    update: save,
    remove: ({ transaction, caller }, stored) =>
      configuration.deleteGroup(transaction, caller, stored),
  });
}
