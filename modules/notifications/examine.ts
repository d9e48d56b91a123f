import type { DoctorContext, Finding } from '../../server/index.ts';
import type { OutboundFailure } from '../../server/public/http.ts';
import type { Destinations } from './destinations.ts';
import { Channel } from './entities.ts';
import type { SessionKind, Target } from './kinds/kind.ts';
import { RelayOff, UnusableChannel } from './relay-file.ts';
import { type Context, settings as declared } from './settings.ts';

const CHANNELS_AT_ONCE = 16;
const CONNECT_TIMEOUT_MS = 6000;

type ChannelFinding = Omit<Finding, 'subject'>;

function unreachable({ reason, message }: OutboundFailure): ChannelFinding {
  const advice =
    reason === 'ADDRESS_REFUSED'
      ? 'Add its network there, or correct its URL.'
      : 'Check its URL, and the way to its receiver.';
  return { level: 'problem', message: `${message} ${advice}` };
}

/** Checks the channels for `ballast doctor`. It connects to each receiver, and sends no message. */
export class Examiner {
  readonly #context: Context;
  readonly #destinations: Destinations;

  constructor(context: Context, destinations: Destinations) {
    this.#context = context;
    this.#destinations = destinations;
  }

  async examine({ hasDatabase }: DoctorContext): Promise<Finding[]> {
    if (!hasDatabase) {
      const target = await this.#destinations.relayTarget();
      return [{ subject: 'relay file', ...(await this.#judge(target, true)) }];
    }
    const { database, settings } = this.#context;
    const channels = await database.fork().findAll(Channel, { orderBy: { name: 'asc' } });
    const routes = (['defaultChannel', 'alertChannel'] as const).filter((one) => settings[one]);
    const findings = routes
      .filter((route) => !channels.some(({ name }) => name === settings[route]))
      .map(
        (route): Finding => ({
          level: 'problem',
          subject: declared[route].key,
          message: `There is no channel ${settings[route]}: create it, or name another here.`,
        }),
      );
    const check = async (channel: Channel): Promise<Finding> => {
      const isRoutedTo = routes.some((route) => settings[route] === channel.name);
      return { subject: `channel ${channel.name}`, ...(await this.#check(channel, isRoutedTo)) };
    };
    for (let start = 0; start < channels.length; start += CHANNELS_AT_ONCE) {
      const some = channels.slice(start, start + CHANNELS_AT_ONCE);
      findings.push(...(await Promise.all(some.map(check))));
    }
    return findings;
  }

  async #check(channel: Channel, isRoutedTo: boolean): Promise<ChannelFinding> {
    if (channel.enabled) {
      const destination = await this.#destinations.of(channel);
      if (!(destination instanceof UnusableChannel)) {
        const { kind, target } = destination;
        return 'session' in kind ? this.#signIn(kind, target) : this.#connect(target);
      }
      if (!channel.sealedTarget) return this.#judge(destination, isRoutedTo);
      const advice = 'Turn that module on, or switch the channel off.';
      return { level: 'problem', message: `${destination.message} ${advice}` };
    }
    if (!isRoutedTo) return { level: 'ok', message: 'It is switched off.' };
    const advice = 'switch it on, or name another in notifications.routing';
    return { level: 'warning', message: `It is switched off, so notifications pause: ${advice}.` };
  }

  /** An `UnusableChannel` here is the relay file's. */
  async #judge(target: Target | UnusableChannel, isRoutedTo: boolean): Promise<ChannelFinding> {
    if (!(target instanceof UnusableChannel)) return this.#connect(target);
    const { relayFile } = this.#destinations;
    if (!(target instanceof RelayOff)) {
      return { level: 'problem', message: `${target.message} Correct ${relayFile}.` };
    }
    if (!isRoutedTo) return { level: 'ok', message: target.message };
    const advice =
      `Notifications pause until you fill in ${relayFile}, or create a channel and name it in ` +
      `${declared.defaultChannel.key}.`;
    return { level: 'warning', message: `${target.message} ${advice}` };
  }

  async #connect({ url }: Target): Promise<ChannelFinding> {
    const result = await this.#context.outbound.send({
      url,
      timeoutMs: CONNECT_TIMEOUT_MS,
      maxReplyBytes: 0,
      mayLeave: () => false,
    });
    if (result.outcome !== 'not-sent' || result.reason === 'WITHHELD') {
      return { level: 'ok', message: 'Its receiver takes connections.' };
    }
    return unreachable(result);
  }

  async #signIn(kind: SessionKind, target: Target): Promise<ChannelFinding> {
    const { outbound, settings } = this.#context;
    const result = await outbound.exchange({
      ...(await kind.session(target)),
      timeoutMs: settings.timeoutSeconds * 1000,
      mayLeave: () => false,
    });
    if (result.outcome !== 'answered') return unreachable(result);
    const { outcome, problem } = result.answer;
    if (problem)
      return { level: outcome === 'THROTTLED' ? 'warning' : 'problem', message: problem };
    const signIn = target.secret ? ', and its user name and password' : '';
    return { level: 'ok', message: `Its receiver takes connections${signIn}.` };
  }
}
