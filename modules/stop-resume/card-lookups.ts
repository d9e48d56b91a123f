import type { EntityManager } from '../../server/index.ts';
import type { FilterQuery } from '../../server/public/database.ts';
import {
  type BatchLoader,
  type Filter,
  findPage,
  omitNullish,
  type Page,
  type PageRequest,
  raw,
  rowsById,
  sortKey,
  uuidFilter,
} from '../../server/public/database.ts';
import type { ErrorCategory } from '../error-classification/index.ts';
import { Card } from './entities.ts';
import { spellingsOf, toIccid, unpadded } from './iccid.ts';
import { type StopReasonKind } from './reasons/reason.ts';
import type { CardState } from './states.ts';

const ERRORS = ['statusError', 'usageError', 'realNameError', 'switchError'] as const;

export type CardFilter = Filter<{
  carrierId: string;
  state: CardState;
  tenantId: string;
  /** From `narrowedTo`. */
  tenantIds: string[];
  label: string;
  poolId: string;
  minAllowancePercent: number;
  phoneNumber: string;
  stopReason: StopReasonKind;
  hasStopReason: boolean;
  iccidPrefix: string;
  iccidSuffix: string;
  hasError: boolean;
  errorCategory: ErrorCategory;
  retired: boolean;
  minCycleBytes: number;
}>;

function withErrors({ hasError, errorCategory }: CardFilter): FilterQuery<Card>[] {
  const some = { $or: ERRORS.map((name) => ({ [name]: { $ne: null } })) };
  return [
    // A category implies it. Given both, the planner expects too few rows, and sorts them all.
    ...(hasError && !errorCategory ? [some] : []),
    ...(hasError === false ? [{ $not: some }] : []),
    ...(errorCategory
      ? [{ $or: ERRORS.map((name) => ({ [name]: { category: errorCategory } })) }]
      : []),
  ];
}

/** As a range, where no character of it is a wildcard. `~` sorts behind letters and digits. */
function beginsWith(text: string): { $gte: string; $lt: string } {
  return { $gte: text, $lt: `${text}~` };
}

function withNames({ tenantId, tenantIds, label, phoneNumber }: CardFilter): FilterQuery<Card>[] {
  // The first condition lets the planner use the partial index.
  const hasLabel = `(labels <> '[]' and labels @> ?::jsonb)`;
  const digits = phoneNumber?.replaceAll(/[\s()+-]/g, '');
  return [
    omitNullish({ tenantId }),
    omitNullish({ tenantId: tenantIds }),
    label == null ? {} : { [raw(hasLabel, [JSON.stringify([label.trim()])])]: [] },
    digits == null ? {} : { phoneNumber: [digits, `+${digits}`] },
  ];
}

function withReasons({ stopReason, hasStopReason }: CardFilter): FilterQuery<Card>[] {
  const ofKind = [JSON.stringify([{ kind: stopReason }])];
  return [
    stopReason ? { [raw('stop_reasons @> ?::jsonb', ofKind)]: [] } : {},
    hasStopReason == null ? {} : { [raw(`stop_reasons ${hasStopReason ? '<>' : '='} '[]'`)]: [] },
  ];
}

function withAllowance({ poolId, minAllowancePercent }: CardFilter): FilterQuery<Card>[] {
  const hasUsed = `(allowance_bytes is not null and allowance_bytes * ? <=
    case when cycle_ends_at > now() then cycle_bytes * 100 else 0 end)`;
  return [
    omitNullish({ poolId: uuidFilter(poolId) }),
    minAllowancePercent == null ? {} : { [raw(hasUsed, [minAllowancePercent])]: [] },
  ];
}

function withDigits({ iccidPrefix, iccidSuffix }: CardFilter): FilterQuery<Card>[] {
  const [prefix, suffix] = [iccidPrefix, iccidSuffix].map(
    (text) => text && (toIccid(text) ?? text.replaceAll(/\s/g, '').toUpperCase()),
  );
  const where: FilterQuery<Card>[] = [];
  if (prefix) {
    const begins = { iccid: beginsWith(prefix) };
    where.push(
      unpadded(prefix) === prefix ? begins : { $or: [begins, { iccid: spellingsOf(prefix) }] },
    );
  }
  if (suffix) {
    // The digits that are printed on a card end before its padding.
    const paddings = /\d$/.test(suffix) ? ['', 'F', 'FF'] : [''];
    const endings = toIccid(suffix) ? spellingsOf(suffix) : paddings.map((one) => suffix + one);
    const reversed = endings.map((ending) => Array.from(ending).reverse().join(''));
    where.push({ $or: reversed.map((start) => ({ [raw('reverse(iccid)')]: beginsWith(start) })) });
  }
  return where;
}

/** A total counts only until its cycle ends, even if the card has not been reviewed yet. */
function withUsage({ minCycleBytes: least }: CardFilter): FilterQuery<Card> {
  if (least == null || least <= 0) return {};
  return { cycleBytes: { $gte: least }, cycleEndsAt: { $gt: raw('now()') } };
}

export function cardsMatching(filter: CardFilter): FilterQuery<Card>[] {
  const { carrierId, state, retired } = filter;
  return [
    omitNullish({ state, carrierId: uuidFilter(carrierId) }),
    { retiredAt: retired ? { $ne: null } : null },
    ...withDigits(filter),
    ...withNames(filter),
    ...withReasons(filter),
    ...withAllowance(filter),
    withUsage(filter),
    ...withErrors(filter),
  ];
}

export function listCards(
  em: EntityManager,
  filter: CardFilter,
  page: PageRequest,
): Promise<Page<Card>> {
  const where = cardsMatching(filter);
  return findPage(em, Card, page, { where, keys: { iccid: sortKey.text }, direction: 'asc' });
}

export const cardsById: BatchLoader<Card> = rowsById(Card);
