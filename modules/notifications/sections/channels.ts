import { isDeepStrictEqual } from 'node:util';
import {
  type ConfigContext,
  type ConfigSecret,
  type ConfigSection,
  configSection,
  pick,
  type StoredItem,
  ValidationError,
} from '../../../server/index.ts';
import type { ChannelChange } from '../channels.ts';
import { Channel, Notification } from '../entities.ts';
import { sendsSummaries } from '../kinds/kind.ts';
import type { Notifications } from '../service.ts';
import { type ChannelItem, channelItem, storedItemOf, UNTOUCHED } from './channel-item.ts';

const OPTIONS = ['enabled', 'dropsDuplicates', 'tenantIds'] as const;

/** Each part of the target that differs, with null for one to remove. The audit names those given. */
function targetChangeOf(item: ChannelItem, stored?: ChannelItem): Omit<ChannelChange, 'id'> {
  const secret = (wanted?: ConfigSecret, old?: ConfigSecret): string | null | undefined => {
    if (!wanted) return old && null;
    return old?.matches(wanted.reveal()) ? undefined : wanted.reveal();
  };
  const plain = <Part extends keyof ChannelItem>(
    part: Part,
  ): ChannelItem[Part] | null | undefined =>
    isDeepStrictEqual(item[part], stored?.[part]) ? undefined : (item[part] ?? null);
  const url = secret(item.url, stored?.url);
  return {
    url,
    // A stored secret does not follow to another address, so the file's is given with that.
    secret: url && item.secret ? item.secret.reveal() : secret(item.secret, stored?.secret),
    username: secret(item.username, stored?.username),
    configId: plain('configId'),
    from: plain('from'),
    recipients: plain('recipients'),
    mentions: plain('mentions'),
  };
}

export function channelsSection(service: Notifications): ConfigSection {
  const { channels, destinations, kinds, retirement } = service;

  /** Undefined if it stays, so that a channel goes on following its kind. */
  const summariesChange = (
    item: ChannelItem,
    stored: Partial<ChannelItem> = {},
  ): boolean | undefined => {
    const wanted = sendsSummaries(item, kinds.find(item.kind));
    return wanted === sendsSummaries(stored, kinds.find(item.kind)) ? undefined : wanted;
  };

  const update = async (
    { transaction, caller, prune, isTrial }: ConfigContext,
    item: ChannelItem,
    { id, item: stored, builtIn }: StoredItem<ChannelItem>,
  ): Promise<Channel> => {
    if (item.retired) {
      const isUsed = () =>
        transaction.em.findOne(Notification, { channel: stored.name }, { fields: ['id'] });
      if (!prune && (!builtIn || (await isUsed()))) {
        const message = 'would retire a channel that has been changed or used: apply with --prune';
        throw ValidationError.at('retired', message);
      }
      return retirement.retire(transaction, caller, id, { isTrial });
    }
    if (item.kind !== stored.kind) {
      const message = `cannot be changed from ${stored.kind}: add a channel with another name`;
      throw ValidationError.at('kind', message);
    }
    return channels.update(transaction, caller, {
      id,
      ...pick(item, OPTIONS),
      sendsSummaries: summariesChange(item, stored),
      ...targetChangeOf(item, stored),
    });
  };

  return configSection({
    name: 'channels',
    description:
      'Ways to reach people, by name. A channel that is pruned is retired, and keeps its name.',
    item: channelItem(kinds),
    keyOf: ({ name }) => name,
    isRemoval: ({ retired }) => retired,
    role: 'ADMIN',
    readRole: 'VIEWER',
    read: async ({ transaction }) =>
      (await transaction.em.findAll(Channel)).flatMap((channel) => {
        // As in the query `channels`, one whose module is off is not there.
        const kind = kinds.find(channel.kind);
        return (kind && storedItemOf(channel, kind, destinations.storedTarget(channel))) ?? [];
      }),
    create: ({ transaction, caller }, item) =>
      channels.create(transaction, caller, {
        ...pick(item, ['name', 'kind', ...OPTIONS]),
        sendsSummaries: summariesChange(item),
        ...targetChangeOf(item),
        url: item.url?.reveal() ?? '',
      }),
    update,
    // Retiring is for good, so the one that Ballast comes with only goes back to how it began.
    remove: (context, stored) =>
      stored.item.url
        ? retirement.retire(context.transaction, context.caller, stored.id, context)
        : update(context, UNTOUCHED, stored),
  });
}
