import type { DoctorContext, Finding } from '../../server/index.ts';
import type { OutboundFailure } from '../../server/public/http.ts';
import type { AlertChannel, AlertDelivery } from './alert-delivery.ts';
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

function subjectOf({ name }: { name: string }): string {
  return `channel ${name}`;
}

function obstacleOf({ name, state, problem, heldUntil }: AlertChannel): string {
  if (heldUntil) return `On ${name} a silence holds them until ${heldUntil.toISOString()}.`;
  return state === 'WORKING' ? `${name} has the problem above.` : `${name}: ${problem}`;
}

/** Only warnings: a cause that is a fault has a line of its own, which fails the command. */
function alertFindings(
  { channels, unmatchedRoutes }: AlertDelivery,
  faulty: Set<string>,
): Finding[] {
  const working = channels.filter((one) => one.state === 'WORKING' && !faulty.has(subjectOf(one)));
  const nobody =
    `Ballast's own alerts have no working channel, and reach nobody. ${channels.map(obstacleOf).join(' ')} ` +
    `Mend that, or name a channel that works in ${declared.alertChannel.key}.`;
  const names = working.map(({ name }) => name).join(', ');
  const unmatched = unmatchedRoutes.map(
    (name): Finding => ({
      level: 'warning',
      subject: `route ${name}`,
      message:
        'It names _platform, but matches no alert. Alerts are WARNING, with the origin ALERT and ' +
        'no reason: widen its conditions.',
    }),
  );
  const delivery: ChannelFinding = names
    ? { level: 'ok', message: `Ballast's own alerts go to ${names}.` }
    : { level: 'warning', message: nobody };
  return [{ subject: 'alerts', ...delivery }, ...unmatched];
}

/** Checks the channels for `ballast doctor`. It connects to each receiver, and sends no message. */
export class Examiner {
  readonly #context: Context;
  readonly #destinations: Destinations;
  readonly #readAlertDelivery: () => Promise<AlertDelivery>;

  constructor(
    context: Context,
    destinations: Destinations,
    readAlertDelivery: () => Promise<AlertDelivery>,
  ) {
    this.#context = context;
    this.#destinations = destinations;
    this.#readAlertDelivery = readAlertDelivery;
  }

  async examine({ hasDatabase }: DoctorContext): Promise<Finding[]> {
    if (!hasDatabase) {
      const target = await this.#destinations.relayTarget();
      return [{ subject: 'relay file', ...(await this.#judge(target, true)) }];
    }
    const { database, settings } = this.#context;
    const channels = await database
      .fork()
      .find(Channel, { retiredAt: null }, { orderBy: { name: 'asc' } });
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
      const found = await this.#check(channel, isRoutedTo);
      const finding = found.level === 'problem' ? found : ((await this.#breakOf(channel)) ?? found);
      return { subject: subjectOf(channel), ...finding };
    };
    for (let start = 0; start < channels.length; start += CHANNELS_AT_ONCE) {
      const some = channels.slice(start, start + CHANNELS_AT_ONCE);
      findings.push(...(await Promise.all(some.map(check))));
    }
    const faulty = new Set(
      findings.flatMap(({ level, subject }) => (level === 'problem' ? [subject] : [])),
    );
    return [...findings, ...alertFindings(await this.#readAlertDelivery(), faulty)];
  }

  /** A receiver that takes connections may still refuse every message. */
  async #breakOf(channel: Channel): Promise<ChannelFinding | undefined> {
    const { isBroken, lastBreakAt, lastFailureProblem, healthState } = channel;
    const destination = isBroken && (await this.#destinations.of(channel));
    if (!destination || destination instanceof UnusableChannel) return undefined;
    const broke = `It has been broken since ${lastBreakAt?.toISOString()}. ${lastFailureProblem}`;
    return healthState === 'UNTRIED'
      ? { level: 'warning', message: `${broke} It was changed since: send it a test.` }
      : { level: 'problem', message: `${broke} Mend it and send it a test, or switch it off.` };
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
