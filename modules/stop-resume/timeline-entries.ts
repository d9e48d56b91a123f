// A timeline's words for cards, requests, records and bulks, as the caller may know them.
import type { Caller, TimelineEntry, TimelineThing } from '../../server/index.ts';
import type { Gateway } from '../gateway/index.ts';
import { carrierCodeFor, changerFor, messageFor, withAuthorFor } from './customers/redaction.ts';
import { isCustomer, visibleTo } from './customers/scope.ts';
import type { BulkSwitch, Card, SwitchRequest } from './entities.ts';
import type { CauseKind } from './history/cause.ts';
import type { HistoryEntry } from './history/entity.ts';
import type { SwitchRecord } from './records/entity.ts';
import type { CardState, RequestState, SwitchOutcome } from './states.ts';

const REQUEST_STATES: Record<RequestState, string> = {
  QUEUED: 'The request waits for its turn.',
  RUNNING: "The request's call is under way.",
  SUCCEEDED: 'The request succeeded.',
  FAILED: 'The request failed for good.',
  UNCONFIRMED: "The request is in doubt, until the card's status settles it.",
  SUPERSEDED: 'A newer request took the place of this one.',
  CANCELLED: 'The request was cancelled.',
  WITHHELD: "The request was not sent, as the card's reasons say otherwise.",
};

const OUTCOMES: Record<SwitchOutcome, string> = {
  SUCCEEDED: 'The carrier switched the card.',
  ALREADY_DONE: 'The card was in that state already.',
  ACCEPTED: 'The carrier took it, to carry it out later.',
  FAILED: 'The card was not switched.',
  UNKNOWN: 'No clear answer came.',
};

const CAUSES: Record<CauseKind, string> = {
  SWITCH: 'A switch took effect.',
  DOUBTFUL_SWITCH: 'A switch may or may not have landed.',
  DOUBT_LANDED: 'A status showed that the doubtful switch had landed.',
  DOUBT_NOT_LANDED: 'A status showed that the doubtful switch had not landed.',
  DOUBT_GIVEN_UP: 'A doubt ended with no answer.',
  STATUS_CHECK: 'The status was checked after a doubtful switch.',
  NO_STATUS: 'The carrier gave no status in time.',
  REPORT: 'A reported switch was applied.',
  POLL: 'Polling found a change.',
  REFRESH: 'A refresh found a change.',
  CORRECTION: 'The card was corrected by hand.',
  IMPORT: 'An imported file changed the card.',
  REQUEST: "A request changed the card's reasons for a stop.",
  CANCELLATION: "A cancellation put back the card's reasons for a stop.",
  ALLOWANCE: "The card's allowance changed its reasons for a stop.",
  POOL: "The card's pool changed its reasons for a stop.",
};

export function cardOf(iccid: string): TimelineThing {
  return { kind: 'card', id: iccid };
}

export function bulkOf(id: string, name?: string): TimelineThing {
  return { kind: 'bulk-switch', id, name };
}

function callSummary({ action, attempt, outcome, reportId }: SwitchRecord): string {
  const result = OUTCOMES[outcome];
  if (reportId != null)
    return action === 'STOP'
      ? `Another service reported a stop. ${result}`
      : `Another service reported a resume. ${result}`;
  return action === 'STOP'
    ? `Call ${attempt} asked the carrier for a stop. ${result}`
    : `Call ${attempt} asked the carrier for a resume. ${result}`;
}

function changeSummary({ cause, state, stateBefore }: HistoryEntry): string {
  const why = CAUSES[cause];
  const changes: Record<CardState, string> = {
    ACTIVE: `${why} The card is now active.`,
    STOPPED: `${why} The card is now stopped.`,
    UNKNOWN: `${why} The card's state is now unknown.`,
  };
  return state === stateBefore ? why : changes[state];
}

/** Makes the entries for one caller. */
export class Teller {
  readonly #caller: Caller;
  readonly #gateway: Gateway;
  readonly #iccids: Map<string, string>;
  readonly #requests: Map<string, SwitchRequest>;

  constructor(
    caller: Caller,
    gateway: Gateway,
    cards: Pick<Card, 'id' | 'iccid'>[],
    requests: SwitchRequest[],
  ) {
    this.#caller = caller;
    this.#gateway = gateway;
    this.#iccids = new Map(cards.map(({ id, iccid }) => [id, iccid]));
    this.#requests = new Map(requests.map((request) => [request.id, request]));
  }

  static ofBulk(caller: Caller, bulk: Omit<BulkSwitch, 'skipped' | symbol>): TimelineEntry[] {
    const { id, requestId, action, cardCount, tenantIds, scene, actor, cancelledAt } = bulk;
    // A customer sees only bulks whose tenants are all its own.
    const tenantId = isCustomer(caller) || tenantIds?.length === 1 ? tenantIds?.[0] : null;
    const about = { tenantId, subject: bulkOf(id, requestId) };
    const summary =
      action === 'STOP'
        ? `A bulk stop was asked for. Its count of cards is ${cardCount}.`
        : `A bulk resume was asked for. Its count of cards is ${cardCount}.`;
    const asked = { key: `bulk ${id}`, at: bulk.createdAt, summary, detail: scene, actor };
    const entries: TimelineEntry[] = [{ ...about, ...asked, kind: 'REQUEST' }];
    if (cancelledAt) {
      const summary = 'The rest of the bulk was cancelled.';
      entries.push({
        ...about,
        key: `bulk ${id} end`,
        at: cancelledAt,
        kind: 'INTERVENTION',
        summary,
      });
    }
    return entries;
  }

  switchOf(request: SwitchRequest): TimelineThing {
    const { id, requestId, tenantId } = withAuthorFor(this.#caller, request);
    return { kind: 'switch', id, name: requestId, tenantId };
  }

  ofCard({ id, iccid, carrierId, tenantId, createdAt }: Card): TimelineEntry {
    return {
      key: `card ${id}`,
      at: createdAt,
      kind: 'DECISION',
      summary: 'The card was registered.',
      tenantId,
      subject: cardOf(iccid),
      links: [this.#carrierOf(carrierId)],
    };
  }

  ofRequest(request: SwitchRequest, records: SwitchRecord[]): TimelineEntry[] {
    const { id, iccid, action, state, error, tenantId, createdAt, updatedAt, retriedAt } = request;
    const { actor, scene, bulkId } = withAuthorFor(this.#caller, request);
    const about = { tenantId, subject: this.switchOf(request) };
    // A call's record is written after the state that it led to.
    const calls = records.flatMap((one) => (one.switchRequestId === id ? +one.createdAt : []));
    const entries: TimelineEntry[] = [
      {
        ...about,
        key: `request ${id}`,
        at: createdAt,
        kind: 'REQUEST',
        summary: action === 'STOP' ? 'A stop was asked for.' : 'A resume was asked for.',
        detail: scene,
        actor,
        links: [cardOf(iccid), ...(bulkId ? [bulkOf(bulkId)] : [])],
        traceparent: request.traceparent,
      },
      {
        ...about,
        key: `request ${id} state`,
        at: new Date(Math.max(+createdAt, +updatedAt, ...calls)),
        kind: 'DECISION',
        summary: REQUEST_STATES[state],
        detail: messageFor(this.#caller, error?.category, error?.message),
      },
    ];
    if (retriedAt) {
      const summary = 'The failed request was queued again.';
      entries.push({
        ...about,
        key: `request ${id} retry`,
        at: retriedAt,
        kind: 'INTERVENTION',
        summary,
      });
    }
    return entries;
  }

  ofRecord(record: SwitchRecord): TimelineEntry {
    const caller = this.#caller;
    const { id, createdAt, durationMs, errorCategory, message, switchRequestId } = record;
    const { actor, reportId } = withAuthorFor(caller, record);
    const request = this.#visibleRequest(switchRequestId);
    const code = carrierCodeFor(caller, record.carrierCode);
    const words = [
      messageFor(caller, errorCategory, message),
      code && `The carrier's code is ${code}.`,
    ];
    return {
      key: `record ${id}`,
      at: new Date(+createdAt - (durationMs ?? 0)),
      kind: 'CALL',
      summary: callSummary(record),
      detail: words.filter(Boolean).join('\n') || null,
      actor: switchRequestId ? null : actor,
      tenantId: record.tenantId,
      subject: request ? this.switchOf(request) : this.#cardWithId(record.cardId),
      links: [{ kind: 'switch-record', id, name: reportId }, this.#carrierOf(record.carrierId)],
      traceparent: request?.traceparent,
    };
  }

  ofChange(change: HistoryEntry): TimelineEntry {
    const id = change.switchRequestId;
    const request = this.#visibleRequest(id);
    return {
      key: `change ${change.id.padStart(19, '0')}`,
      at: change.createdAt,
      kind: 'DECISION',
      summary: changeSummary(change),
      detail: change.carrierState && `The carrier calls its state ${change.carrierState}.`,
      actor: changerFor(this.#caller, change, id ? this.#requests.get(id) : change),
      tenantId: change.tenantId,
      subject: this.#cardWithId(change.cardId),
      links: request ? [this.switchOf(request)] : [],
    };
  }

  #visibleRequest(id: string | null | undefined): SwitchRequest | null {
    return visibleTo(this.#caller, this.#requests.get(id ?? '') ?? null);
  }

  #cardWithId(id: string): TimelineThing {
    return cardOf(this.#iccids.get(id) ?? id);
  }

  #carrierOf(id: string): TimelineThing {
    return { kind: 'carrier', id, name: this.#gateway.carriers().get(id)?.name };
  }
}
