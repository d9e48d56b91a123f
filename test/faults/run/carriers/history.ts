import type { History as RunHistory } from '../history.ts';

export type Action = 'STOP' | 'RESUME';

export interface CarrierCall {
  iccid: string;
  action: Action | 'STATUS';
  at: number;
}

/** A call that reached a carrier. Its permit was given between the two times. */
export interface TimedCall {
  /** When its client first asked, or `at` for one of Ballast's own. */
  askedAt: number;
  at: number;
}

/** A time in which a carrier failed every call, from when a client was told that its circuit was open. */
export interface Outage {
  heldAt: number;
  endedAt: number;
}

/** A card with an allowance, or a pool, as the answers to its client leave it. */
export interface Account {
  poolId: string | null;
  allowanceBytes: number;
  bytesByCard: Record<string, number>;
  /** How often a reading used it up. */
  crossings: number;
  /** Those of them that may have come before an import's higher allowance had lifted the last. */
  doubtfulCrossings: number;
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
  updatedAt: number;
  /** Of its records, by attempt. */
  outcomes: string[];
}

export interface Card {
  iccid: string;
  state: string;
  reasons: string[];
  allowanceBytes: number | null;
  cycleBytes: number;
}

export interface Stored {
  /** Of the carriers that Ballast calls. */
  cards: Card[];
  pools: { id: string; allowanceBytes: number; bytes: number }[];
  /** In the order of their acceptance. */
  switchRequests: SwitchRequest[];
  circuits: { carrierId: string; openings: number }[];
  quotaCounts: { used: number }[];
}

/** What clients note beside their operations. */
export interface Notes {
  outages: Outage[];
  /** Each size of the quota, from when it was asked for. */
  quotaSizes: { at: number; maxCalls: number }[];
  accounts: Account[];
  /** `expected` is what the client had been told before. Both are sorted. */
  cardExports: { name: string; expected: string[]; shown: string[] }[];
}

/** All calls are oldest first. */
export interface Outside extends Notes {
  carrierCalls: CarrierCall[];
  cardStates: Record<string, string>;
  strictCalls: TimedCall[];
  ordinaryCalls: TimedCall[];
  rationedCalls: TimedCall[];
  /** Without queries of a status, which may be probes. */
  flakyCalls: TimedCall[];
}

export type History = RunHistory<Stored, Outside>;
