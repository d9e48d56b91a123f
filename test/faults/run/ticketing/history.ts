import type { History as RunHistory } from '../history.ts';

export interface Trade {
  paymentId: string;
  paid: number;
  refunds: { id: string; amount: number }[];
  /** For good. */
  refusesRefunds?: boolean;
  /** For as long as the run lasts, though Ballast must go on trying. */
  lacksBalance?: boolean;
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
  tickets: Ticket[];
  /** What Ballast counts as taken. */
  soldLegs: { runId: string; seat: string; leg: number }[];
  payments: { id: string; orderId: string; state: string; amount: number }[];
  refunds: { id: string; paymentId: string; state: string; amount: number; isUnwanted?: boolean }[];
}

export interface Outside {
  trades: Trade[];
}

export type History = RunHistory<Stored, Outside>;
