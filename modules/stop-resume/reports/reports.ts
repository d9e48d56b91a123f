import {
  type Caller,
  ConflictError,
  type EntityManager,
  parse,
  type Transaction,
  timeOrderedId,
} from '../../../server/index.ts';
import { databaseNow, isUniqueViolation } from '../../../server/public/database.ts';
import { type CardChanges, publishCardChanges } from '../card-changes.ts';
import { lockCard, noSuchCard } from '../cards.ts';
import type { Card } from '../entities.ts';
import { noteFindings } from '../reasons/findings.ts';
import type { StopReasons } from '../reasons/reasons.ts';
import { takeLateStop, takeReported } from '../reasons/reported.ts';
import { reasonsOf } from '../reasons/rules.ts';
import { SwitchRecord } from '../records/entity.ts';
import type { Context } from '../settings.ts';
import { type SwitchAction, WANTED_STATE } from '../states.ts';
import { cardErrorOf } from '../switches/attempts.ts';
import { lastRequestOf } from '../switches/requests.ts';
import { SwitchReport } from './entity.ts';
import {
  checkFinishedAt,
  fingerprintOf,
  type Report,
  type ReportInput,
  reportInput,
} from './input.ts';
import { outcomeOf } from './outcome.ts';
import { applyReport } from './precedence.ts';

export interface Reported {
  record: SwitchRecord;
  applied: boolean;
  duplicated: boolean;
}

function reportIdConflict(): ConflictError {
  return new ConflictError('This reportId was used for another report: choose a new one.');
}

async function answer(
  em: EntityManager,
  { recordId, endedAt, applied }: SwitchReport,
  duplicated: boolean,
): Promise<Reported> {
  const record = await em.findOneOrFail(SwitchRecord, { id: recordId, createdAt: endedAt });
  return { record, applied, duplicated };
}

/** A recheck restores Ballast's last request, which would undo a later switch the other way. */
async function dropOverruledRecheck(
  em: EntityManager,
  card: Card,
  action: SwitchAction,
): Promise<void> {
  const last = card.recheckAt && (await lastRequestOf(em, card.id));
  if (!last || last.state === 'QUEUED' || last.state === 'RUNNING') return;
  if (last.action !== action) card.recheckAt = null;
}

/** Takes in switches that others made with a carrier client of their own. It never calls a carrier. */
export class Reports {
  readonly #context: Context;
  readonly #changes: CardChanges;
  readonly #reasons: StopReasons;

  constructor(context: Context, changes: CardChanges, reasons: StopReasons) {
    this.#reasons = reasons;
    this.#context = context;
    this.#changes = changes;
  }

  /** Once for each `reportId`. */
  async take(transaction: Transaction, caller: Caller, input: ReportInput): Promise<Reported> {
    const { em } = transaction;
    const given = parse(reportInput, input);
    const card = await lockCard(transaction, { iccid: given.iccid });
    const report = { ...given, iccid: card?.iccid ?? given.iccid };
    const now = await databaseNow(em);
    checkFinishedAt(report.finishedAt, now, this.#context.settings.keptMonths);
    const first = await em.findOne(SwitchReport, { reportId: report.reportId });
    if (first && first.fingerprint !== fingerprintOf(report)) throw reportIdConflict();
    if (first) return answer(em, first, true);
    if (!card) throw noSuchCard();
    return answer(em, await this.#write(transaction, caller, card, report, now), false);
  }

  async #write(
    transaction: Transaction,
    { actor }: Caller,
    card: Card,
    report: Report,
    now: Date,
  ): Promise<SwitchReport> {
    const { em } = transaction;
    const { reportId, action, finishedAt, source, scene, attempt, durationMs } = report;
    const { id: cardId, carrierId } = card;
    const endedAt = finishedAt < now ? finishedAt : now;
    const { outcome, failure } = outcomeOf(
      this.#context.deps.errorClassification,
      carrierId,
      report,
    );
    const error = failure && outcome !== 'ALREADY_DONE' ? cardErrorOf(failure, endedAt) : null;
    card.stopReasons = reasonsOf(card);
    const before = { ...card };
    const { applied, changed } = applyReport(card, { action, outcome, error, finishedAt, endedAt });
    if (applied) await dropOverruledRecheck(em, card, action);
    // A status check may have seen its effect before the report came.
    const isConfirmed =
      outcome !== 'FAILED' &&
      card.state === WANTED_STATE[action] &&
      (before.stateAt ?? 0) <= finishedAt;
    const wish = { action, source, actor, note: scene ?? null, at: endedAt.toISOString(), outcome };
    const { alert } = this.#context;
    if (applied || isConfirmed) {
      if (await takeReported(this.#reasons, transaction, card, before, wish))
        changed.push('STOP_REASONS');
      if (card.state === 'ACTIVE')
        await noteFindings(transaction, [{ card, before: before.state }], alert);
    } else if (
      action === 'STOP' &&
      outcome !== 'FAILED' &&
      (await takeLateStop(transaction, card, wish))
    ) {
      changed.push('STOP_REASONS');
      // It has been switched on since that stop.
      if (card.state === 'ACTIVE' && source === 'MANUAL')
        await noteFindings(transaction, [{ card, before: 'STOPPED' }], alert);
    }
    await em.flush();

    const recordId = timeOrderedId();
    const kept = { reportId, fingerprint: fingerprintOf(report), recordId, endedAt, applied };
    await em.insert(SwitchReport, { ...kept }).catch((cause: unknown) => {
      // The card's lock keeps out a true repeat, so this is a report about another card.
      throw isUniqueViolation(cause) ? reportIdConflict() : cause;
    });
    // Not through `Records.write`, which goes on without the record: a reporter can send it again.
    await em.insert(SwitchRecord, {
      id: recordId,
      createdAt: endedAt,
      reportId,
      tenantId: card.tenantId,
      cardId,
      carrierId,
      action,
      source,
      scene,
      actor,
      attempt,
      outcome,
      errorCategory: failure?.category ?? null,
      carrierCode: failure?.carrierCode ?? null,
      message: failure?.message ?? null,
      durationMs,
    });
    const cause = { kind: 'REPORT', actor, source } as const;
    await publishCardChanges(this.#changes, transaction, [{ ...card, changed, cause, before }]);
    return kept;
  }
}
