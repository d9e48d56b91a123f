import {
  audit,
  type Caller,
  ConflictError,
  isUuid,
  NotFoundError,
  type Transaction,
} from '../../server/index.ts';
import { databaseNow, withShortLocks } from '../../server/public/database.ts';
import { countPendingSteps } from './acknowledging/escalations-sql.ts';
import { Channel } from './entities.ts';
import { NotificationRoute } from './routing/entities.ts';
import { type Context, settings as declared } from './settings.ts';
import { type NotificationState, RESTORABLE } from './states.ts';

const MAX_COUNTED = 1000;
const MAX_NAMED = 10;

const UNDER_WAY: NotificationState[] = ['HELD', 'READY', 'RETRY_WAIT', 'CLAIMED', 'SENDING'];

// Whatever names a channel, or follows a route, reads these tables in its transaction. So it has
// committed before this lock is given, or it sees the retirement. Reports pay for no lock of their own.
const WAIT_FOR_READERS =
  'lock table notifications_channel, notifications_route in access exclusive mode';

const counted = (condition: string): string =>
  `(select count(*)::int from (
      select from notifications_notification
      where channel = $1 and origin <> 'SUMMARY' and ${condition} limit ${MAX_COUNTED + 1}) as counted)`;

// One statement, so that none is missed as it changes state. A test that has stopped is worth nothing.
const COUNT_UNFINISHED = `
  select ${counted('state = any($2)')} as "underWay",
         ${counted(`state = any($3) and origin <> 'TEST'`)} as stopped,
         ${counted(`state = 'UNKNOWN' and origin <> 'TEST'`)} as "inDoubt"`;

function figure(count = 0): string {
  return count > MAX_COUNTED ? `${MAX_COUNTED}+` : count > 0 ? String(count) : '';
}

function listed(names: string[]): string {
  return [...names.slice(0, MAX_NAMED), ...(names.length > MAX_NAMED ? ['…'] : [])].join(', ');
}

/** One sentence for each kind of thing that uses the channel. */
async function usesOf(context: Context, transaction: Transaction, name: string): Promise<string[]> {
  const { em } = transaction;
  // Not from memory: another instance may have changed one just now.
  const stored = await context.readSettings(transaction);
  const settings = (['defaultChannel', 'alertChannel'] as const).filter(
    (one) => stored[one] === name,
  );
  const routes = (await em.findAll(NotificationRoute, { orderBy: { name: 'asc' } })).filter(
    (route) => [route, ...route.escalation].some(({ channels }) => channels.includes(name)),
  );
  // Before the notifications, as a step that is taken meanwhile becomes one.
  const steps = await countPendingSteps(em, name);
  const [unfinished] = await transaction.query<Record<'underWay' | 'stopped' | 'inDoubt', number>>(
    COUNT_UNFINISHED,
    [name, UNDER_WAY, RESTORABLE],
  );
  const uses = {
    'Settings that name it': listed(settings.map((one) => declared[one].key)),
    'Routes that name it': listed(routes.map((route) => route.name)),
    'Escalation steps that are still to tell it': figure(steps),
    'Notifications that wait, are held or are being sent': figure(unfinished?.underWay),
    'Notifications to retry on another channel, or to discard': figure(unfinished?.stopped),
    'Notifications in doubt, to close or resend': figure(unfinished?.inDoubt),
  };
  return Object.entries(uses).flatMap(([what, which]) => (which ? [`${what}: ${which}.`] : []));
}

/** Ends channels that nothing uses. */
export class Retirement {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Erases its URL and secret. A repeat changes nothing. A trial is rolled back, so it stops no reader. */
  async retire(
    transaction: Transaction,
    caller: Caller,
    id: string,
    { isTrial = false } = {},
  ): Promise<Channel> {
    const { em } = transaction;
    if (!isTrial) await withShortLocks(transaction, () => transaction.query(WAIT_FOR_READERS));
    const channel = isUuid(id) && (await em.findOne(Channel, id, { refresh: true }));
    if (!channel) throw new NotFoundError('There is no channel with that id.');
    if (channel.retiredAt) return channel;
    const { name, kind, enabled } = channel;
    const uses = await usesOf(this.#context, transaction, name);
    if (uses.length > 0) {
      throw new ConflictError(
        `This channel is in use. ${uses.join(' ')} Retire it once nothing uses it.`,
      );
    }
    em.assign(channel, {
      retiredAt: await databaseNow(em),
      sealedTarget: null,
      enabled: false,
      isBroken: false,
      revision: channel.revision + 1,
      // A late result is then not taken for its health.
      receiverVersion: channel.receiverVersion + 1,
    });
    await em.flush();
    await audit(transaction, caller, {
      action: 'channelRetire',
      target: id,
      before: { name, kind, enabled },
      after: { name, kind, enabled: false },
    });
    return channel;
  }
}
