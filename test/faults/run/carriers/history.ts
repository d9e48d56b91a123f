import type { History as RunHistory } from '../history.ts';

export type Action = 'STOP' | 'RESUME';

export interface CarrierCall {
  iccid: string;
  action: Action | 'STATUS';
  at: number;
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

export interface Stored {
  cards: { iccid: string; state: string }[];
  /** In the order of their acceptance. */
  switchRequests: SwitchRequest[];
}

export interface Outside {
  /** Oldest first. */
  carrierCalls: CarrierCall[];
  cardStates: Record<string, string>;
}

export type History = RunHistory<Stored, Outside>;
