import { pick, type Transaction } from '../../../server/index.ts';
import { databaseNow, FOR_UPDATE } from '../../../server/public/database.ts';
import type { AlertQueue } from '../alerts.ts';
import { Channel } from '../entities.ts';
import { type Health, healthAfter, type News, newsOf, type Observation } from '../health.ts';
import type { Context } from '../settings.ts';
import { type NotificationState, RESTORABLE } from '../states.ts';

const MAX_COUNTED = 10_000;

// While all is well the row is written once a second, and never waited for. A channel that is
// HEALTHY with a break still told is flapping, and its recovery is not due yet.
const NOTE_SUCCESS = `
  with noted as (
    update notifications_channel set last_success_at = clock_timestamp()
    where id = (
      select id from notifications_channel
      where name = $1 and sealed_target is not distinct from $2 and health_state = 'HEALTHY'
        and coalesce(clock_timestamp() - last_success_at not between '0' and '1 second', true)
      for no key update skip locked))
  select 1 from notifications_channel
  where name = $1 and health_state = 'HEALTHY' and failures_in_a_row = 0
    and (break_alerted_at is null or last_break_at > clock_timestamp() - make_interval(secs => $3))`;

const COUNT_STOPPED = `
  select count(*)::int from (
    select from notifications_notification
    where channel = $1 and state = any($2) and origin not in ('SUMMARY', 'TEST')
    limit ${MAX_COUNTED + 1}) as stopped`;

/** `sealedTarget` is the channel's at the send. Every change of its address or credential changes it. */
export type TargetObservation = Observation & Pick<Channel, 'sealedTarget'>;

/**
 * Keeps each channel's health, and alerts when it breaks or recovers. Both are decided under the
 * lock of the channel's row and commit with the result, so each is told once.
 */
export class HealthRecorder {
  readonly #context: Context;
  readonly #alerts: AlertQueue;

  constructor(context: Context, alerts: AlertQueue) {
    this.#context = context;
    this.#alerts = alerts;
  }

  /** Says whether that was all that accepted sends mean for the channel. If not, `record` them. */
  async noteSuccess(
    transaction: Transaction,
    name: string,
    sealedTarget: Channel['sealedTarget'],
  ): Promise<boolean> {
    const values = [name, sealedTarget ?? null, this.#context.settings.quietSeconds];
    return (await transaction.query(NOTE_SUCCESS, values)).length > 0;
  }

  /** Oldest first. What went to an earlier receiver, or with an earlier credential, is left out. */
  async record(
    transaction: Transaction,
    name: string,
    observations: TargetObservation[],
  ): Promise<void> {
    const latest = observations.at(-1);
    if (!latest) return;
    const { quietSeconds } = this.#context.settings;
    const areAccepted = observations.every(({ outcome }) => outcome === 'ACCEPTED');
    if (areAccepted && (await this.noteSuccess(transaction, name, latest.sealedTarget))) return;
    const { em } = transaction;
    const channel = await em.findOne(Channel, { name }, FOR_UPDATE);
    const own = observations.filter((one) => one.sealedTarget === channel?.sealedTarget);
    if (!channel || own.length === 0) return;
    const now = await databaseNow(em);
    const before: Health = {
      ...pick(channel, ['healthState', 'healthProblem', 'healthSince', 'failuresInARow']),
      ...pick(channel, ['lastSuccessAt', 'lastFailureAt', 'lastFailureProblem']),
      ...pick(channel, ['isBroken', 'lastBreakAt', 'recentBreaks', 'breakAlertedAt']),
    };
    const after = own.reduce((health, seen) => healthAfter(health, seen, now), before);
    const { health, news } = newsOf(before, after, now, quietSeconds * 1000);
    // No send starts with an older reading of `isBroken`, which would make its result old news.
    const revision = channel.revision + Number(health.isBroken !== before.isBroken);
    await em.nativeUpdate(Channel, channel.id, { ...health, revision });
    if (news) await this.#tell(transaction, name, news, health);
  }

  async #tell(transaction: Transaction, name: string, news: News, health: Health): Promise<void> {
    const isRecovered = news === 'RECOVERED';
    const brokenKey = `notifications.channel-broken.${name}`;
    const key = isRecovered ? `notifications.channel-recovered.${name}` : brokenKey;
    const message = isRecovered
      ? await recoveryMessage(transaction, name)
      : breakMessage(name, news, health);
    const resolves = isRecovered ? (earlier: string) => earlier === brokenKey : undefined;
    await this.#context.alert(key, message, transaction, { resolves });
    await this.#alerts.queueAbout(transaction, name, { key, message });
  }
}

function breakMessage(name: string, news: News, { healthProblem }: Health): string {
  if (news === 'BROKEN')
    return `The channel ${name} is broken. ${healthProblem} Mend it, and send it a test.`;
  return (
    `The channel ${name} keeps breaking. ${healthProblem} Its further breaks and recoveries are ` +
    'not told one by one until it is steady.'
  );
}

async function recoveryMessage(transaction: Transaction, name: string): Promise<string> {
  const figureOf = async (states: NotificationState[], what: string): Promise<string> => {
    const [row] = await transaction.query<{ count: number }>(COUNT_STOPPED, [name, states]);
    const count = row?.count ?? 0;
    return count > 0 ? ` ${what}: ${count > MAX_COUNTED ? `over ${MAX_COUNTED}` : count}.` : '';
  };
  const stopped = await figureOf(RESTORABLE, 'Notifications that wait for you to retry them');
  const doubtful = await figureOf(['UNKNOWN'], 'Notifications in doubt, to close or resend');
  return `The channel ${name} works again.${stopped}${doubtful}`;
}
