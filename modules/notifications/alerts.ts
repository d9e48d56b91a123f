import { hash } from 'node:crypto';
import {
  asOneLine,
  type EntityManager,
  PLATFORM_TENANT,
  query,
  type Transaction,
} from '../../server/index.ts';
import { databaseNow } from '../../server/public/database.ts';
import type { Alert } from '../../server/public/work.ts';
import { cancelStepsOfAlerts } from './acknowledging/escalations-sql.ts';
import { alertText } from './content.ts';
import { MISSED_ALERT } from './delivery/missed-alert.ts';
import { DEFAULT_SEVERITY, type Severity } from './matcher.ts';
import type { Outbox } from './outbox.ts';
import { fanOut } from './routing/fan-out.ts';
import { channelsOf } from './routing/plan.ts';
import type { AlertSample, Router } from './routing/router.ts';
import type { Settings } from './settings.ts';
import type { Wording } from './wording.ts';

const MAX_KEY_LENGTH = 256;
const MAX_MESSAGE_LENGTH = 2000;

const IS_QUIET = `
  select from notifications_alert
  where key_hash = $1 and queued_at > clock_timestamp() - make_interval(secs => $2)`;

// The plain read comes first: an upsert locks its row even when it changes nothing, and would
// make all the transactions that raise one alert wait for each other.
const END_QUIET_PERIOD = `
  insert into notifications_alert as last (key_hash, queued_at)
  select $1, clock_timestamp() where not exists (${IS_QUIET})
  on conflict (key_hash) do update set queued_at = excluded.queued_at
    where last.queued_at <= clock_timestamp() - make_interval(secs => $2)
  returning 1`;

type OwnAlert = Pick<Alert, 'key' | 'message'> & { severity?: Severity };

/** Queues Ballast's own alerts, under the tenant `_platform`. */
export class AlertQueue {
  readonly #settings: Settings;
  readonly #wording: Wording;
  readonly #router: Router;
  readonly #outbox: Outbox;

  constructor(settings: Settings, wording: Wording, router: Router, outbox: Outbox) {
    this.#settings = settings;
    this.#wording = wording;
    this.#router = router;
    this.#outbox = outbox;
  }

  /** The names of the channels that an alert would use now, broken ones too. */
  async channels(em: EntityManager, sample: Partial<AlertSample> = {}): Promise<string[]> {
    const { severity = DEFAULT_SEVERITY, about } = sample;
    return channelsOf(await this.#router.planAlert(em, { severity, about }));
  }

  /** Queues one of the host's alerts, once for each key and quiet period. */
  async queue(transaction: Transaction, alert: Alert): Promise<void> {
    if (alert.resolves) await cancelStepsOfAlerts(transaction, alert.resolves);
    // An outbox in trouble would not deliver it, and might alert about that too.
    const isOwn = alert.module === 'notifications' || alert.key.startsWith('notifications.');
    if (isOwn && !alert.key.startsWith(MISSED_ALERT)) return;
    await this.queueUnlessQuiet(transaction, alert);
  }

  /** Says whether it was queued, which begins its key's quiet period. */
  async queueUnlessQuiet(transaction: Transaction, alert: OwnAlert): Promise<boolean> {
    const [isDue] = await transaction.query(END_QUIET_PERIOD, this.#quietPeriodOf(alert.key));
    if (isDue) await this.#add(transaction, alert);
    return isDue !== undefined;
  }

  async isQuiet(em: EntityManager, key: string): Promise<boolean> {
    return (await query(em, IS_QUIET, this.#quietPeriodOf(key))).length > 0;
  }

  /**
   * Queues an alert about a channel on the others, with no quiet period, and returns their names.
   * There may be none, so the caller logs it too.
   */
  queueAbout(transaction: Transaction, channel: string, alert: OwnAlert): Promise<string[]> {
    return this.#add(transaction, alert, channel);
  }

  #quietPeriodOf(key: string): [keyHash: string, seconds: number] {
    return [hash('sha256', key), this.#settings.quietSeconds];
  }

  async #add(transaction: Transaction, alert: OwnAlert, about?: string): Promise<string[]> {
    const { severity = DEFAULT_SEVERITY } = alert;
    const plan = await this.#router.planAlert(transaction.em, { severity, about });
    const facts = {
      tenantId: PLATFORM_TENANT,
      origin: 'ALERT',
      severity,
      executionIdentity: asOneLine(alert.key, MAX_KEY_LENGTH),
      subject: asOneLine(alert.message, MAX_MESSAGE_LENGTH),
      occurredAt: await databaseNow(transaction.em),
    } as const;
    const text = alertText(facts.executionIdentity, facts.subject, this.#wording.language);
    const contentOf = this.#wording.content(text, facts);
    await fanOut(transaction, this.#outbox, [{ facts, contentOf, plan }]);
    return channelsOf(plan);
  }
}
