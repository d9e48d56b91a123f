// A channel as a configuration file has it.
import {
  ConfigSecret,
  configSecret,
  oneLine,
  type StoredItem,
  type StrategyRegistry,
  ValidationError,
  z,
} from '../../../server/index.ts';
import { channelOptions } from '../channels.ts';
import type { Channel } from '../entities.ts';
import { type AnyKind, sendsSummaries, type Target } from '../kinds/kind.ts';
import { EMAIL_INPUTS } from '../schema/email.ts';
import { checkTarget } from '../targets.ts';

/** The channel that every deployment begins with. It is read from the relay file. */
const RELAY_FILE_CHANNEL = { name: 'default', kind: 'RELAY' };

const trimmedList = z.array(z.string().trim()).transform((all) => [...new Set(all)]);

const mentions = z
  .object({
    userIds: trimmedList.default([]),
    phoneNumbers: trimmedList.default([]),
    everyone: z.boolean().default(false),
  })
  .transform((who) =>
    who.everyone || who.userIds.length + who.phoneNumbers.length > 0 ? who : undefined,
  );

const fields = z.object({
  name: oneLine().describe('Names it in routes, reports and settings, for good.'),
  kind: z.string(),
  url: configSecret.optional().describe('Where it sends. Only `default` has none.'),
  secret: configSecret.optional().describe('Its token, signing secret or password.'),
  configId: oneLine().optional().describe("For a RELAY: the relay's name for the destination."),
  username: configSecret.optional().describe(EMAIL_INPUTS.username),
  from: z.string().trim().optional().describe(EMAIL_INPUTS.from),
  recipients: trimmedList.optional().describe(EMAIL_INPUTS.recipients),
  mentions: mentions.optional().describe('For a chat bot: whom to mention in a CRITICAL message.'),
  enabled: z.boolean().default(true).describe('Whether it sends.'),
  dropsDuplicates: z
    .boolean()
    .default(false)
    .describe('The receiver drops duplicates by `webhook-id`.'),
  sendsSummaries: z
    .boolean()
    .optional()
    .describe('Whether a storm leaves as summaries. By default, for chat and e-mail.'),
  tenantIds: channelOptions.shape.tenantIds
    .default([])
    .describe('The tenants whose limited keys may name it.'),
  retired: z
    .boolean()
    .default(false)
    .describe('Says that `default`, which every new deployment has, is not wanted.'),
});
export type ChannelItem = z.output<typeof fields>;

export const UNTOUCHED: ChannelItem = fields.parse(RELAY_FILE_CHANNEL);
const RETIRED: ChannelItem = { ...UNTOUCHED, retired: true };

export function channelItem(kinds: StrategyRegistry<AnyKind>): z.ZodType<ChannelItem> {
  return fields
    .extend({
      kind: z.enum(kinds.list().map(({ mark }) => mark)).describe('Its protocol, for good.'),
    })
    .refine(({ name, retired }) => !retired || name === UNTOUCHED.name, {
      path: ['retired'],
      error: 'is only for the channel default: take this one out, and apply with --prune',
    })
    .refine(({ name, url }) => url || name === UNTOUCHED.name, {
      path: ['url'],
      error: 'is required',
    })
    .transform((given) => {
      const item = given.retired ? RETIRED : given;
      return { ...item, sendsSummaries: sendsSummaries(item, kinds.find(item.kind)) };
    });
}

/** A kind may store another spelling than it was given, as e-mail does with a server's port. */
function secretOf(
  kind: AnyKind,
  target: Target,
  part: 'url' | 'secret' | 'username',
): ConfigSecret | undefined {
  const text = target[part];
  if (!text) return undefined;
  return new ConfigSecret(text, (given) => {
    const checked = checkTarget(kind, { ...target, [part]: given });
    return checked instanceof ValidationError ? undefined : checked[part];
  });
}

/** Undefined for a retired channel, which no file can bring back. */
export function storedItemOf(
  channel: Channel,
  kind: AnyKind,
  target: Target | undefined,
): StoredItem<ChannelItem> | undefined {
  const { id, name, enabled, dropsDuplicates, tenantIds } = channel;
  if (channel.retiredAt)
    return name === RETIRED.name ? { id, item: RETIRED, neverPruned: true } : undefined;
  const item = {
    name,
    kind: channel.kind,
    enabled,
    dropsDuplicates,
    sendsSummaries: sendsSummaries(channel, kind),
    tenantIds,
    retired: false,
  };
  if (!target) {
    const isChanged =
      !enabled ||
      dropsDuplicates ||
      tenantIds.length > 0 ||
      item.sendsSummaries !== sendsSummaries({}, kind);
    return { id, item, builtIn: !isChanged };
  }
  const parts = {
    url: secretOf(kind, target, 'url'),
    secret: secretOf(kind, target, 'secret'),
    username: secretOf(kind, target, 'username'),
    configId: target.configId ?? undefined,
    from: target.from ?? undefined,
    recipients: target.recipients ?? undefined,
    mentions: target.mentions,
  };
  return { id, item: { ...item, ...parts } };
}
