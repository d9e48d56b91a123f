import { hash } from 'node:crypto';
import {
  type EntityManager,
  GroupCommit,
  NotFoundError,
  parse,
  type Transaction,
  ValidationError,
} from '../../server/index.ts';
import { currentTraceparent } from '../../server/public/work.ts';
import { failureText, messageText, type Text } from './content.ts';
import { Notification } from './entities.ts';
import { DEFAULT_SEVERITY } from './matcher.ts';
import { noSuchChannel, readNamingRule } from './naming.ts';
import type { Outbox } from './outbox.ts';
import {
  type CommonInput,
  type FailureReport,
  failureReport,
  type TeamMessage,
  teamMessage,
} from './report-input.ts';
import { fanOut, type PlannedReport, type Report } from './routing/fan-out.ts';
import { planNamed } from './routing/plan.ts';
import type { Router } from './routing/router.ts';
import type { Context } from './settings.ts';
import type { Wording } from './wording.ts';

const MAX_QUEUED = 10_000;
export const MAX_SKEW_MINUTES = 5;

/** What `deps.notifications.send` gives. */
export interface MessageSent {
  /** The first of `notifications`. */
  notification: Notification;
  /** One for each channel. */
  notifications: Notification[];
  duplicated: boolean;
}

/** What `deps.notifications.report` gives. */
export interface FailureReported extends Omit<MessageSent, 'notification'> {
  /** The first of `notifications`. Null when the outcome calls for none. */
  notification: Notification | null;
}

interface Reporter {
  /** It is a key that is limited to tenants. */
  isLimited: boolean;
  transaction?: Transaction;
}

interface Submitted extends Report {
  facts: Report['facts'] & Pick<Notification, 'severity'> & { dedupeKey: string };
  namedChannel: string | null | undefined;
  isLimited: boolean;
}

type Result = MessageSent | NotFoundError;

/** By report, the notifications on its further channels: no copies, and no escalations. */
async function readFurther(
  em: EntityManager,
  reportId: string[],
): Promise<Map<string | null | undefined, Notification[]>> {
  if (reportId.length === 0) return new Map();
  const further = await em.find(
    Notification,
    { reportId, copyOfId: null, escalatedAfterSeconds: null },
    { disableIdentityMap: true, orderBy: { channel: 'asc', id: 'asc' } },
  );
  return Map.groupBy(further, (one) => one.reportId);
}

/** Turns final failures and teams' messages into notifications, once for each execution or id. */
export class Reports {
  readonly #context: Context;
  readonly #wording: Wording;
  readonly #router: Router;
  readonly #outbox: Outbox;
  readonly #commits: GroupCommit<Submitted, Result>;

  constructor(context: Context, wording: Wording, router: Router, outbox: Outbox) {
    this.#context = context;
    this.#wording = wording;
    this.#router = router;
    this.#outbox = outbox;
    this.#commits = new GroupCommit(context.database, {
      apply: (transaction, reports) => this.#apply(transaction, reports),
      rowsOf: ({ facts }) => [facts.dedupeKey],
      maxQueuedSize: () => MAX_QUEUED,
    });
  }

  async report(input: FailureReport, reporter: Reporter): Promise<FailureReported> {
    const { outcome, ...failure } = parse(failureReport, input);
    if (outcome !== 'FINAL_TECHNICAL_FAILURE')
      return { notification: null, notifications: [], duplicated: false };
    const key = `${failure.tenantId}\n${failure.executionIdentity}\nFINAL_FAILURE`;
    const report = { ...failure, origin: 'FAILURE', dedupeKey: hash('sha256', key) } as const;
    return this.#submit(report, failureText(failure, this.#wording.language), reporter);
  }

  async send(input: TeamMessage, reporter: Reporter): Promise<MessageSent> {
    const { messageId, text, ...message } = parse(teamMessage, input);
    const dedupeKey = hash('sha256', `${message.tenantId}\n${messageId}\nMESSAGE`);
    const report = { ...message, origin: 'MESSAGE', executionIdentity: messageId } as const;
    const worded = messageText({ ...message, text }, this.#wording.language);
    return this.#submit({ ...report, dedupeKey }, worded, reporter);
  }

  drain(): Promise<void> {
    return this.#commits.drain();
  }

  async #submit(
    { channel, ...given }: Omit<Submitted['facts'], keyof CommonInput> & CommonInput,
    text: Text,
    { isLimited, transaction }: Reporter,
  ): Promise<MessageSent> {
    const facts = {
      ...given,
      severity: given.severity ?? DEFAULT_SEVERITY,
      occurredAt: this.#timeOf(given),
      // Taken here, as it is written by a batch, which is no request's.
      traceparent: currentTraceparent() ?? null,
    };
    const contentOf = this.#wording.content(text, facts);
    const report = { facts, contentOf, namedChannel: channel, isLimited };
    const result = await (transaction
      ? this.#commits.applyWithin(transaction, report)
      : this.#commits.submit(report));
    if (result instanceof NotFoundError) throw result;
    return result;
  }

  #timeOf({ occurredAt }: Pick<CommonInput, 'occurredAt'>): Date {
    const nowMs = this.#context.clock.now();
    if (!occurredAt) return new Date(nowMs);
    if (occurredAt.getTime() <= nowMs + MAX_SKEW_MINUTES * 60_000) return occurredAt;
    throw ValidationError.at(
      'occurredAt',
      "must not be in the future: check its time zone, and the sender's clock",
    );
  }

  /** Leaves out those that name a channel which they may not. */
  async #plan(
    em: EntityManager,
    reports: Submitted[],
  ): Promise<(PlannedReport & { submitted: Submitted })[]> {
    const names = new Set(reports.flatMap(({ namedChannel }) => namedChannel ?? []));
    const naming = await readNamingRule(em, [...names], this.#context.settings);
    const unnamed = reports.filter(({ namedChannel }) => namedChannel == null);
    const tenantIds = unnamed.map(({ facts }) => facts.tenantId);
    const planOf = await this.#router.readPlanner(em, tenantIds);
    return reports.flatMap((submitted) => {
      const { facts, contentOf, namedChannel: name, isLimited } = submitted;
      if (name != null && !naming.mayName(name, facts.tenantId, isLimited)) return [];
      const plan = name == null ? planOf(facts) : planNamed(naming.storedName(name));
      return { facts, contentOf, plan, submitted };
    });
  }

  async #apply(transaction: Transaction, reports: Submitted[]): Promise<Result[]> {
    const { em } = transaction;
    const added = await fanOut(transaction, this.#outbox, await this.#plan(em, reports));
    const firsts = await em.find(
      Notification,
      { dedupeKey: reports.map(({ facts }) => facts.dedupeKey) },
      { disableIdentityMap: true },
    );
    const mayHaveMore = firsts.filter(({ id }) => added.get(id)?.plan.deliveries.length !== 1);
    const further = await readFurther(
      em,
      mayHaveMore.map(({ id }) => id),
    );
    const byKey = new Map(firsts.map((notification) => [notification.dedupeKey, notification]));
    const unanswered = new Map(added);
    return reports.map((report) => {
      const notification = byKey.get(report.facts.dedupeKey);
      if (!notification) return noSuchChannel();
      const maker = unanswered.get(notification.id)?.submitted;
      // A repeat gets the first report's, whatever channel it names. This one came before that.
      if (maker && maker !== report) return noSuchChannel();
      const notifications = [notification, ...(further.get(notification.id) ?? [])];
      return { notification, notifications, duplicated: !unanswered.delete(notification.id) };
    });
  }
}
