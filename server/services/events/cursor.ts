import { Fault } from '../../core/errors/fault.ts';
import { ValidationError } from '../../core/errors/user-errors.ts';
import type { FeedState } from './feed-sql.ts';

const CURSOR = /^([0-9a-f]{12})\.(\d{1,15})(?:\.([1-9]\d{0,3}))?$/;

export interface FeedPosition {
  epoch: string;
  position: number;
  /** Inside a batch: how many events of the row at `position + 1` are behind this place too. */
  offset?: number;
}

/** The place behind one of the `count` events of a row. */
export function positionAfter(
  row: { epoch: string; position: number },
  index: number,
  count: number,
): FeedPosition {
  const { epoch, position } = row;
  return index + 1 < count
    ? { epoch, position: position - 1, offset: index + 1 }
    : { epoch, position };
}

export function cursorOf({ epoch, position, offset }: FeedPosition): string {
  return offset ? `${epoch}.${position}.${offset}` : `${epoch}.${position}`;
}

export function isCursor(text: string): boolean {
  return CURSOR.test(text);
}

export function parseCursor(cursor: string): FeedPosition {
  const [, epoch, position, offset] = CURSOR.exec(cursor) ?? [];
  if (epoch)
    return { epoch, position: Number(position), ...(offset && { offset: Number(offset) }) };
  throw ValidationError.at('after', "must be an event's cursor, or one from eventCursor");
}

/** Refuses a place from which the feed cannot go on without a gap. */
export function assertResumable({ epoch, position }: FeedPosition, feed: FeedState): void {
  const isForeign = epoch !== feed.epoch || position > feed.lastPosition;
  if (!isForeign && position >= feed.prunedPosition) return;
  const cause = isForeign
    ? 'This cursor is from another database, or from before a restore or a failover'
    : 'Events after this cursor are past their retention';
  throw new Fault('CURSOR_EXPIRED', `${cause}: take a new eventCursor, and load your data again.`);
}
