/**
 * All that the checker sees of a run. It is plain data. Times are milliseconds since 1970, on the
 * run's clock unless they come from the database: see `runTimeOf`. A domain adds its own lists to
 * `stored` and `outside`, under names that no other has.
 */
export interface History<OwnStored = unknown, OwnOutside = unknown> {
  /** In the order of their first answers. */
  operations: Operation[];
  subscribers: Subscriber[];
  faults: FaultSpan[];
  /** Of the database's clock, oldest first. */
  clockJumps: ClockJump[];
  alerts: RaisedAlert[];
  outside: Outside & OwnOutside;
  stored: Stored & OwnStored;
}

/** A failover that lost commits. `operations` has those of its time, and `stored` is from after the lift. */
export interface Loss extends History {
  /** The replica got all that was acknowledged before this. */
  cutAt: number;
  /** When instances could first reach the new primary. */
  promotedAt: number;
  /** When every instance was seen to be paused. */
  pausedAt: number | null;
  liftedAt: number;
  /** What outside parties received, apart from the alert about the pause. */
  sent: { key: string; at: number }[];
  /** By topic: the positions of its events on the old primary. */
  oldFeeds: Record<string, number[]>;
}

export type Facts = Record<string, unknown>;

export interface FaultSpan {
  kind: string;
  beganAt: number;
  /** When all was whole again. */
  endedAt: number;
}

export interface ClockJump {
  at: number;
  /** Negative for a jump back. */
  byMs: number;
}

/** One of Ballast's own alerts, on the run's channel for them. */
export interface RaisedAlert {
  id: string;
  key: string;
  message: string;
  /** Of its notification. */
  state: string;
  /** On the database's clock. */
  raisedAt: number;
  /** When it first reached the receiver. */
  arrivedAt: number | null;
}

/** What an operation can leave behind, in the database or at an outside party. */
export interface Effect {
  kind: string;
  key: string;
  facts: Facts;
  /** Ballast may do this unasked, as when an order times out. */
  isOwn?: boolean;
}

/** What an answer says of an effect: it is there with these facts, it is not, or it may be. */
export interface Claim {
  kind: string;
  key: string;
  facts: Facts | 'absent' | 'unknown';
}

export interface Answer {
  /** One, or one for each operation of a batch. */
  results: Facts[];
  /** It came with `Idempotent-Replayed`. */
  isStoredResponse: boolean;
  /** When the send that got it left, and when it came. */
  askedAt: number;
  answeredAt: number;
}

export interface Operation {
  kind: string;
  key: string;
  /** The first, and then its replays. */
  answers: Answer[];
  /** Before its first send. */
  startedAt: number;
  answeredAt: number;
  claims: Claim[];
}

export interface FeedEvent {
  /** With a fraction inside a batch, whose last event has the position of the batch. */
  position: number;
  /** The new state of each thing that it is about. */
  states: Record<string, string>;
  /** The state before, where the event tells it: null for something new. */
  previous?: string | null;
}

export interface Subscriber {
  name: string;
  topic: string;
  /** It may skip an event that a later one makes good. */
  coalesces: boolean;
  events: FeedEvent[];
  resumes: number;
  /** It was told `CURSOR_EXPIRED`, and has ended. */
  isExpired?: boolean;
}

/** What the outside parties received, apart from what they turned away as too fast. */
export interface Outside {
  effects: Effect[];
}

export interface Stored {
  effects: Effect[];
  /** The work that Ballast had still to do when the run stopped waiting for it. */
  unfinished: { what: string; count: number }[];
  /** The cause of each pause of outside calls. */
  pauses: string[];
  /** By topic: the positions of its events, and the state of each thing that they are about. */
  feeds: Record<string, { positions: number[]; states: Record<string, string> }>;
}
