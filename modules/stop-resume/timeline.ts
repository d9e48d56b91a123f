// What happened to a card, a request, a record or a bulk.
import {
  isUuid,
  type TimelinePart,
  type TimelineReading,
  type TimelineReference,
  type TimelineSource,
} from '../../server/index.ts';
import type { FilterQuery } from '../../server/public/database.ts';
import type { Gateway } from '../gateway/index.ts';
import { BACKLOG_JOB } from './bulks/backlog.ts';
import { visibleBulks } from './bulks/lookups.ts';
import { findCard } from './cards.ts';
import { madeBy, ofOwnCards } from './customers/lookups.ts';
import { isCustomer, visibleTo } from './customers/scope.ts';
import { BulkSwitch, Card, SwitchRequest } from './entities.ts';
import { HistoryEntry } from './history/entity.ts';
import { SwitchRecord } from './records/entity.ts';
import { SwitchReport } from './reports/entity.ts';
import { LIVE_STATES } from './states.ts';
import { CONFIRM_JOB, RECHECK_JOB } from './switches/attempts.ts';
import { SWITCH_JOB } from './switches/requests.ts';
import { bulkOf, cardOf, Teller } from './timeline-entries.ts';

/** Around a request's own times, for a result that came late and a clock that was set. */
const MARGIN_MS = 86_400_000;

/** Each list has up to one row more than the limit, the latest first. */
interface Rows {
  requests: SwitchRequest[];
  records: SwitchRecord[];
  history: HistoryEntry[];
}

function upTo({ limit }: TimelineReading): { limit: number; disableIdentityMap: true } {
  return { limit: limit + 1, disableIdentityMap: true };
}

function readRequests(
  where: FilterQuery<SwitchRequest>,
  reading: TimelineReading,
): Promise<SwitchRequest[]> {
  const $and = [where, ...ofOwnCards(reading.caller)];
  return reading.em.find(SwitchRequest, { $and }, { ...upTo(reading), orderBy: { rank: 'desc' } });
}

function readRecords(
  where: FilterQuery<SwitchRecord>,
  reading: TimelineReading,
): Promise<SwitchRecord[]> {
  const $and = [where, ...ofOwnCards(reading.caller)];
  const orderBy = { createdAt: 'desc' } as const;
  return reading.em.find(SwitchRecord, { $and }, { ...upTo(reading), orderBy });
}

function readHistory(
  where: FilterQuery<HistoryEntry>,
  reading: TimelineReading,
): Promise<HistoryEntry[]> {
  const $and = [where, ...ofOwnCards(reading.caller)];
  return reading.em.find(HistoryEntry, { $and }, { ...upTo(reading), orderBy: { id: 'desc' } });
}

async function rowsOfCard({ id: cardId }: Card, reading: TimelineReading): Promise<Rows> {
  return {
    requests: await readRequests({ cardId }, reading),
    records: await readRecords({ cardId }, reading),
    history: await readHistory({ cardId }, reading),
  };
}

async function recordsNamed(id: string, reading: TimelineReading): Promise<SwitchRecord[]> {
  const { em, caller } = reading;
  // Only the reseller reports switches, and a customer is not told their ids.
  const report = isCustomer(caller) ? null : await em.findOne(SwitchReport, { reportId: id });
  const ids = [id, report?.recordId ?? ''].filter(isUuid);
  return ids.length > 0 ? readRecords({ id: ids }, reading) : [];
}

/** Of the requests and records with this id. Other requests of their cards are another story. */
async function rowsNamed(id: string, reading: TimelineReading): Promise<Rows> {
  const named = await recordsNamed(id, reading);
  const ids = [id, ...named.map(({ switchRequestId }) => switchRequestId ?? '')].filter(isUuid);
  const $or = [{ id: ids }, { requestId: id, ...madeBy(reading.caller) }];
  const requests = await readRequests({ $or }, reading);
  if (requests.length === 0) return { requests, records: named, history: [] };
  // No index has the request of a record or of a change, as each switch would pay for it.
  const ofRequests = {
    cardId: requests.map(({ cardId }) => cardId),
    switchRequestId: requests.map((request) => request.id),
  };
  const times = requests.flatMap(({ createdAt, updatedAt }) => [+createdAt, +updatedAt]);
  const createdAt = {
    $gte: new Date(Math.min(...times) - MARGIN_MS),
    $lte: new Date(Math.max(...times) + MARGIN_MS),
  };
  const records = await readRecords({ ...ofRequests, createdAt }, reading);
  const others = named.filter((one) => !records.some((record) => record.id === one.id));
  const history = await readHistory(ofRequests, reading);
  return { requests, records: [...others, ...records], history };
}

function jobsOf({ id, state }: SwitchRequest): TimelineReference['jobs'] {
  const onlyFailed = !LIVE_STATES.includes(state);
  return [SWITCH_JOB, CONFIRM_JOB].map((name) => ({ name, data: { id }, onlyFailed }));
}

async function tellerOf(gateway: Gateway, rows: Rows, reading: TimelineReading): Promise<Teller> {
  const { em, caller } = reading;
  const { requests, records, history } = rows;
  const cardIds = new Set([...requests, ...records].map(({ cardId }) => cardId));
  for (const { cardId } of history) cardIds.add(cardId);
  const cards =
    cardIds.size > 0
      ? await em.find(Card, { id: [...cardIds] }, { fields: ['iccid'], disableIdentityMap: true })
      : [];
  // A change may belong to a request from before the card was the caller's.
  const missing = new Set(history.flatMap(({ switchRequestId }) => switchRequestId ?? []));
  for (const { id } of requests) missing.delete(id);
  const earlier =
    missing.size > 0 ? await em.find(SwitchRequest, { id: [...missing] }, upTo(reading)) : [];
  return new Teller(caller, gateway, cards, [...requests, ...earlier]);
}

async function partOf(
  gateway: Gateway,
  rows: Rows,
  reading: TimelineReading,
  card?: Card,
): Promise<TimelinePart> {
  const { limit } = reading;
  const teller = await tellerOf(gateway, rows, reading);
  const [requests, records] = [rows.requests.slice(0, limit), rows.records.slice(0, limit)];
  const entries = [
    ...requests.flatMap((request) => teller.ofRequest(request, records)),
    ...records.map((record) => teller.ofRecord(record)),
    ...rows.history.slice(0, limit).map((change) => teller.ofChange(change)),
  ];
  const references = requests.map(
    (request): TimelineReference => ({
      ...teller.switchOf(request),
      jobs: jobsOf(request),
      // A card's own reference finds these too.
      audit: card ? undefined : { target: request.iccid, after: { switchRequestId: request.id } },
    }),
  );
  if (card) {
    entries.push(teller.ofCard(card));
    references.unshift({
      ...cardOf(card.iccid),
      jobs: [{ name: RECHECK_JOB, data: { cardId: card.id }, onlyFailed: !card.recheckAt }],
      owner: card.tenantId,
      alertKeys: ['undone', 'active-again'].map((name) => `stop-resume.${name}.${card.iccid}`),
    });
  } else references.push(...records.map(({ id }) => ({ kind: 'switch-record', id })));
  const isCut = [rows.requests, rows.records, rows.history].some(({ length }) => length > limit);
  return { entries, references, isCut };
}

/** A bulk alone: its requests may be a million, and it lists them itself. */
async function bulkPart(id: string, reading: TimelineReading): Promise<TimelinePart> {
  const { em, caller, limit } = reading;
  const $and = [{ $or: [{ id: [id].filter(isUuid) }, { requestId: id }] }, visibleBulks(caller)];
  const found = await em.find(BulkSwitch, { $and }, { ...upTo(reading), exclude: ['skipped'] });
  const bulks = found.slice(0, limit);
  return {
    entries: bulks.flatMap((bulk) => Teller.ofBulk(caller, bulk)),
    references: bulks.map((bulk) => ({
      ...bulkOf(bulk.id, bulk.requestId),
      jobs: bulk.isChunked ? [{ name: BACKLOG_JOB, data: { id: bulk.id } }] : [],
    })),
    isCut: found.length > limit,
  };
}

export function timelineOf(gateway: Gateway): TimelineSource {
  return {
    access: { role: 'VIEWER', tenants: 'filtered' },
    cost: 12_000,
    async find(id, reading) {
      const card = visibleTo(reading.caller, await findCard(reading.em, id));
      const parts = [
        await partOf(gateway, await rowsNamed(id, reading), reading),
        await bulkPart(id, reading),
      ];
      if (card) parts.push(await partOf(gateway, await rowsOfCard(card, reading), reading, card));
      return {
        entries: parts.flatMap(({ entries }) => entries),
        references: parts.flatMap(({ references = [] }) => references),
        isCut: parts.some(({ isCut }) => isCut),
      };
    },
  };
}
