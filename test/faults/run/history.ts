/** All that the checker sees of a run. It is plain data, and times are milliseconds since 1970. */
export interface History {
  /** In the order of their first answers. */
  operations: Operation[];
  subscribers: Subscriber[];
  outside: Outside;
  stored: Stored;
}

export type Facts = Record<string, unknown>;

export const OPERATION_KINDS = [
  'stockDeduct',
  'stockRelease',
  'stockApply',
  'holdPlace',
  'holdConfirm',
  'holdMove',
  'holdRelease',
  'failureReport',
  'classificationRuleCreate',
  'errorClassify',
  'permitAcquire',
  'permitReport',
  'carrierCall',
  'cardStop',
  'cardResume',
  'cardBulkSwitch',
  'cardSwitchReport',
  'passengerRegister',
  'trainRunCreate',
  'ticketOrderCreate',
  'ticketOrderPay',
  'ticketOrderCancel',
  'ticketOrderRefund',
] as const;
export type OperationKind = (typeof OPERATION_KINDS)[number];

/** What an operation can leave behind. A `call` is at the carrier, and the others in the database. */
export type EffectKind =
  | 'entry'
  | 'place'
  | 'move'
  | 'confirm'
  | 'release'
  | 'notification'
  | 'rule'
  | 'call'
  | 'switch'
  | 'switchReport'
  | 'passenger'
  | 'run'
  | 'order'
  | 'payment'
  | 'close'
  | 'refund';

export interface Effect {
  kind: EffectKind;
  key: string;
  facts: Facts;
  /** Ballast may do this unasked, as when an order times out. */
  isOwn?: boolean;
}

/** What an answer says of an effect: it is there with these facts, it is not, or it may be. */
export interface Claim {
  kind: EffectKind;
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
  kind: OperationKind;
  key: string;
  /** The first, and then its replays. */
  answers: Answer[];
  answeredAt: number;
  claims: Claim[];
}

export interface FeedEvent {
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
}

export interface Arrival {
  /** A report's record id, or an alert's own id. */
  key: string;
  /** Whether the receiver said that it took it, in time or not. */
  confirmed: boolean;
}

export type Action = 'STOP' | 'RESUME';

export interface CarrierCall {
  iccid: string;
  action: Action | 'STATUS';
  at: number;
}

export interface Trade {
  paymentId: string;
  paid: number;
  refunds: { id: string; amount: number }[];
  /** For good. */
  refusesRefunds?: boolean;
}

/** What the outside parties received, apart from what they turned away as too fast. */
export interface Outside {
  arrivals: Arrival[];
  /** Oldest first. */
  carrierCalls: CarrierCall[];
  /** Calls that clients made through the gateway. */
  effects: Effect[];
  cardStates: Record<string, string>;
  trades: Trade[];
}

export interface SwitchRequest {
  id: string;
  iccid: string;
  action: Action;
  state: string;
  isRecheck: boolean;
  attemptCount: number;
  resendCount: number;
  createdAt: number;
  /** Of its records, by attempt. */
  outcomes: string[];
}

export interface Ticket {
  orderId: string;
  runId: string;
  seat: string;
  legs: number[];
  price: number;
  /** When its order was closed, or it was refunded. */
  freedAt: number | null;
}

export interface Stored {
  effects: Effect[];
  nights: { night: string; total: number; used: number; held: number }[];
  /** `rooms` is negative for a release. */
  entries: { night: string; rooms: number; isOfHold: boolean }[];
  /** One for each night of each round that is not over. */
  heldNights: { night: string; rooms: number }[];
  notifications: { key: string; state: string }[];
  cards: { iccid: string; state: string }[];
  /** In the order of their acceptance. */
  switchRequests: SwitchRequest[];
  tickets: Ticket[];
  /** What Ballast counts as taken. */
  soldLegs: { runId: string; seat: string; leg: number }[];
  payments: { id: string; orderId: string; state: string; amount: number }[];
  refunds: { id: string; paymentId: string; state: string; amount: number }[];
  /** By topic: the positions of its events, and the state of each thing that they are about. */
  feeds: Record<string, { positions: number[]; states: Record<string, string> }>;
}
