import type { Transaction } from '../../../database/transaction.ts';
import type { PublicEvent } from '../../events/public-topic.ts';

/** Where a forwarder stands. */
export interface ForwarderStatus {
  /** Within its group. */
  name: string;
  /** The age of the oldest event that waits for it, or 0. */
  lagSeconds: number;
  /** How often in a row it has failed. */
  failureCount: number;
  /** Why it last failed. It stays after a success. */
  problem: string | null;
  failedAt: Date | null;
  failingSince: Date | null;
  retryAt: Date | null;
  deliveredAt: Date | null;
  pausedAt: Date | null;
  /** The time of the last event that was deleted unsent, until `acknowledgeLoss`. */
  missedUntil: Date | null;
}

/** Why a `send` failed. The same events are tried again. */
export interface ForwardFailure {
  /** It is stored and shown, so it must hold no secret. */
  problem: string;
  /** How many events the request held. Default: 1. */
  eventCount?: number;
  /** The least time until the next try. A first failure waits 3 s at most. */
  waitSeconds?: number;
  /** Pauses the forwarder, with the notice `paused`. */
  pauses?: boolean;
}

/** Where a forwarder's events go. */
export interface ForwardDestination {
  /** The most events that `send` gets. */
  batchSize: number;
  /**
   * Sends the first of these events, or several from the first on, outside any transaction. Pass
   * `mayLeave` to `outbound.send`, and return a count of 0 if that withheld the request.
   */
  send(
    events: readonly PublicEvent[],
    mayLeave: () => boolean,
  ): Promise<{ sentCount: number } | ForwardFailure>;
}

/** What people must be told of a forwarder: it keeps failing, was paused, is far behind, or lost events. */
export type ForwarderNotice = 'failing' | 'paused' | 'behind' | 'missed';

/** What `context.events.forwarders` takes. */
export interface ForwarderOptions {
  /** Read at each use, so they may be settings. */
  limits: {
    /** The age up to which events are kept. Half of it gives the notice `behind`. */
    readonly keepSeconds: number;
    /** Failing for this long gives the notice `failing`. */
    readonly failingSeconds: number;
    readonly maxBackoffSeconds: number;
  };
  /** Called when this instance takes its turn, and after a `change`. Undefined if it is gone. */
  open(name: string): Promise<ForwardDestination | undefined>;
  /** Called on one instance. `failing` and `missed` come at most once an hour. */
  onNotice(
    notice: ForwarderNotice,
    status: ForwarderStatus,
    transaction: Transaction,
  ): Promise<void>;
}
