import {
  audit,
  type Caller,
  ConflictError,
  isUuid,
  NotFoundError,
  PLATFORM_TENANT,
  parse,
  type Transaction,
  tenantList,
  timeOrderedId,
  trimmedLine,
  ValidationError,
  z,
} from '../../server/index.ts';
import {
  databaseNow,
  FOR_UPDATE,
  isUniqueViolation,
  omitNullish,
} from '../../server/public/database.ts';
import { testText } from './content.ts';
import type { Leases } from './delivery/leases.ts';
import type { Destinations } from './destinations.ts';
import { Channel, Notification } from './entities.ts';
import { UNTRIED } from './health.ts';
import type { AnyKind, Target } from './kinds/kind.ts';
import { DEFAULT_SEVERITY } from './matcher.ts';
import { type MentionsInput, mentionsForAudit, parseMentions } from './mentions.ts';
import type { Outbox } from './outbox.ts';
import { checkNewSecret, oldSecretsAfter, overlapEndOf } from './rotation.ts';
import { checkTarget, isSameOrigin, isSameReceiver, isSameSender } from './targets.ts';
import type { Wording } from './wording.ts';

export const channelOptions = z.object({
  enabled: z.boolean().nullish(),
  dropsDuplicates: z.boolean().nullish(),
  sendsSummaries: z.boolean().nullish(),
  tenantIds: tenantList.transform((ids) => [...new Set(ids)]).nullish(),
});
const newChannel = channelOptions.extend({ name: trimmedLine(), kind: z.string() });

type TargetInput = Omit<Target, 'mentions' | 'oldSecrets'> & { mentions?: MentionsInput | null };

export type NewChannel = z.input<typeof newChannel> & TargetInput;
export type ChannelChange = z.input<typeof channelOptions> &
  Omit<TargetInput, 'url'> & {
    id: string;
    url?: string | null;
    secretOverlapSeconds?: number | null;
  };

function nameTaken(): ConflictError {
  return new ConflictError('There is a channel with this name: choose another.');
}

/** Creates, changes and tests channels. */
export class Channels {
  readonly #wording: Wording;
  readonly #destinations: Destinations;
  readonly #leases: Leases;
  readonly #outbox: Outbox;

  constructor(wording: Wording, destinations: Destinations, leases: Leases, outbox: Outbox) {
    this.#wording = wording;
    this.#destinations = destinations;
    this.#leases = leases;
    this.#outbox = outbox;
  }

  async create(transaction: Transaction, caller: Caller, input: NewChannel): Promise<Channel> {
    const { name, kind, ...chosen } = parse(newChannel, input);
    if (await transaction.em.count(Channel, { name, retiredAt: { $ne: null } }))
      throw new ConflictError('A retired channel keeps this name: choose another.');
    // The constraint does not see a name that was stored with its spaces.
    if (input.name !== name && (await transaction.em.count(Channel, { name: input.name })))
      throw nameTaken();
    const channel = transaction.em.create(Channel, {
      name,
      kind,
      enabled: true,
      dropsDuplicates: false,
      tenantIds: [],
      revision: 0,
      receiverVersion: 0,
      ...UNTRIED,
      ...omitNullish(chosen),
    });
    channel.sealedTarget = this.#destinations.seal(this.#parseTarget(channel, input));
    this.#assertCanDropDuplicates(channel);
    await transaction.em.flush().catch((error: unknown) => {
      throw isUniqueViolation(error) ? nameTaken() : error;
    });
    const change = { before: null, after: this.#auditView(channel) };
    await audit(transaction, caller, { action: 'channelCreate', target: channel.id, ...change });
    return channel;
  }

  async update(transaction: Transaction, caller: Caller, input: ChannelChange): Promise<Channel> {
    const chosen = omitNullish(parse(channelOptions, input));
    const channel = await this.#lock(transaction, input.id);
    const before = this.#auditView(channel);
    const isSwitched = chosen.enabled === !channel.enabled;
    const replaced = this.#changeTarget(channel, input);
    Object.assign(channel, chosen, { revision: channel.revision + 1 });
    if (chosen.dropsDuplicates) this.#assertCanDropDuplicates(channel);
    await transaction.em.flush();
    // Also when it is switched on, so that nothing which came in meanwhile goes out unasked.
    const waiting = { channel: channel.name, evenIfNotDue: true };
    while (isSwitched && (await this.#leases.pause(transaction, waiting, 'The channel was off.')));
    const after = { ...this.#auditView(channel), replaced };
    await audit(transaction, caller, {
      action: 'channelUpdate',
      target: channel.id,
      before,
      after,
    });
    return channel;
  }

  /** The message takes the way of any other, so it keeps to the channel's rate. */
  async test(transaction: Transaction, caller: Caller, id: string): Promise<Notification> {
    const { name } = await this.#lock(transaction, id);
    const notificationId = timeOrderedId();
    const text = testText(name, this.#wording.language);
    const occurredAt = await databaseNow(transaction.em);
    const facts = { tenantId: PLATFORM_TENANT, severity: DEFAULT_SEVERITY, occurredAt };
    const content = this.#wording.content(text, facts)(notificationId);
    await this.#outbox.add(transaction, [
      {
        ...facts,
        id: notificationId,
        origin: 'TEST',
        subject: text.heading,
        content,
        channel: name,
      },
    ]);
    const change = { before: null, after: { name, notificationId } };
    await audit(transaction, caller, { action: 'channelTest', target: id, ...change });
    return transaction.em.findOneOrFail(Notification, notificationId);
  }

  async #lock({ em }: Transaction, id: string): Promise<Channel> {
    const channel = isUuid(id) && (await em.findOne(Channel, id, FOR_UPDATE));
    if (!channel) throw new NotFoundError('There is no channel with that id.');
    if (channel.retiredAt) throw new ConflictError('This channel is retired: add another.');
    return channel;
  }

  #kindOf(channel: Channel): AnyKind {
    const kind = this.#destinations.kinds.find(channel.kind);
    if (kind) return kind;
    throw ValidationError.at('kind', 'must be provided by a module that is on');
  }

  #parseTarget(channel: Channel, input: TargetInput, stored?: Target): Target {
    const kind = this.#kindOf(channel);
    const target = checkTarget(kind, input);
    if (target instanceof ValidationError) throw target;
    checkNewSecret(kind, target, stored);
    return { ...target, mentions: parseMentions(kind, input.mentions) };
  }

  /** Returns the names of the parts that it replaced. */
  #changeTarget(channel: Channel, change: ChannelChange): string[] {
    const { url, secret, configId, username, from, recipients, mentions, secretOverlapSeconds } =
      change;
    const given = { url: url ?? undefined, secret, configId, username, from, recipients, mentions };
    const parts = Object.entries(given).filter(([, value]) => value !== undefined);
    if (parts.length === 0 && secretOverlapSeconds == null) return [];
    const stored = this.#destinations.storedTarget(channel);
    if (!stored) {
      throw new ConflictError(
        'This channel is read from the relay file: edit that, or create another channel and name ' +
          'it in notifications.routing.default_channel.',
      );
    }
    const target = this.#parseTarget(channel, { ...stored, ...Object.fromEntries(parts) }, stored);
    if (stored.secret && secret === undefined && !isSameOrigin(stored, target)) {
      throw ValidationError.at(
        'secret',
        'must be given again, or be null: the stored one is not sent to another scheme, host or port',
      );
    }
    const [kind, nowMs] = [this.#kindOf(channel), this.#destinations.clock.now()];
    const oldSecrets = oldSecretsAfter(kind, { stored, target }, secretOverlapSeconds, nowMs);
    channel.sealedTarget = this.#destinations.seal({ ...target, oldSecrets });
    if (!isSameReceiver(stored, target)) channel.receiverVersion++;
    const isSame = isSameReceiver(stored, target) && isSameSender(stored, target);
    if (!isSame) Object.assign(channel, UNTRIED);
    // A throttle was the old receiver's.
    if (target.url !== stored.url) channel.nextSendAt = null;
    return parts.map(([name]) => name);
  }

  #assertCanDropDuplicates(channel: Channel): void {
    if (!channel.dropsDuplicates || this.#kindOf(channel).identifiesRequests) return;
    throw ValidationError.at(
      'dropsDuplicates',
      `must be false: ${channel.kind} requests have no id`,
    );
  }

  #auditView(channel: Channel): object {
    const { name, kind, enabled, dropsDuplicates, sendsSummaries, tenantIds } = channel;
    const target = this.#destinations.storedTarget(channel);
    const { configId = null, from, recipients } = target ?? {};
    const mentions = target?.mentions && mentionsForAudit(target.mentions);
    const secretOverlapEndsAt = overlapEndOf(target);
    const shown = {
      configId,
      ...omitNullish({ sender: from, recipients, mentions, secretOverlapEndsAt }),
    };
    return { name, kind, enabled, dropsDuplicates, sendsSummaries, tenantIds, ...shown };
  }
}
