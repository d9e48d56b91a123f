import { type Cipher, StrategyRegistry } from '../../server/index.ts';
import type { StoreClock } from '../../server/public/database.ts';
import type { Channel } from './entities.ts';
import { dingtalk, feishu, TWENTY_A_MINUTE_MS, wecom } from './kinds/bots.ts';
import { email } from './kinds/email/email.ts';
import { type AnyKind, sendsSummaries, type Target } from './kinds/kind.ts';
import { relay } from './kinds/relay.ts';
import { slack } from './kinds/slack.ts';
import { webhook } from './kinds/webhook.ts';
import { readRelayFile, UnusableChannel } from './relay-file.ts';
import type { Context, Settings } from './settings.ts';

const BUNDLED_KINDS = [relay, webhook, wecom, dingtalk, feishu, slack, email];

/** A channel that can send, with its secrets in the clear. */
export interface Destination {
  channel: Channel;
  kind: AnyKind;
  target: Target;
  /** The least time between two sends. Undefined: the channel has no rate. */
  intervalMs: number | undefined;
}

/** Knows where each channel leads. Nothing else sees URLs and secrets. */
export class Destinations {
  readonly kinds: StrategyRegistry<AnyKind> = new StrategyRegistry('channel kind', BUNDLED_KINDS);
  readonly relayFile: string;
  readonly clock: StoreClock;
  readonly #cipher: Cipher;
  readonly #settings: Settings;

  constructor({ vault, clock, settings, variables }: Context) {
    this.clock = clock;
    this.#cipher = vault.cipher('notifications.channel');
    this.#settings = settings;
    this.relayFile = variables.BALLAST_FAILURE_NOTIFICATION_FILE ?? '';
  }

  seal(target: Target): string {
    return this.#cipher.encrypt(JSON.stringify(target));
  }

  /** Undefined for the channel that is read from the relay file, and for a retired one. */
  storedTarget({ sealedTarget }: Channel): Target | undefined {
    if (!sealedTarget) return undefined;
    const target: Target = JSON.parse(this.#cipher.decrypt(sealedTarget));
    target.oldSecrets &&= target.oldSecrets.filter(({ untilMs }) => untilMs > this.clock.now());
    return target;
  }

  async of(channel: Channel | null): Promise<Destination | UnusableChannel> {
    if (!channel) return new UnusableChannel('There is no channel of that name.');
    if (channel.retiredAt) return new UnusableChannel('The channel is retired.');
    if (!channel.enabled) return new UnusableChannel('The channel is switched off.');
    const kind = this.kinds.find(channel.kind);
    if (!kind)
      return new UnusableChannel(`No module that is on provides the kind ${channel.kind}.`);
    const target = this.storedTarget(channel) ?? (await this.relayTarget());
    if (target instanceof UnusableChannel) return target;
    // Without a rate nothing would wait, and so nothing could be summarised.
    const ownIntervalMs = sendsSummaries(channel, kind) ? TWENTY_A_MINUTE_MS : undefined;
    return { channel, kind, target, intervalMs: kind.intervalMs ?? ownIntervalMs };
  }

  relayTarget(): Promise<Target | UnusableChannel> {
    return readRelayFile(this.relayFile, this.#settings.expectedConfigId).catch(
      (error: unknown) => {
        if (error instanceof UnusableChannel) return error;
        throw error;
      },
    );
  }
}
