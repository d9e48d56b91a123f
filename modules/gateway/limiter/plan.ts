import type { Mirror } from '../../../server/public/database.ts';
import type { Directory } from '../config/directory.ts';
import type { LimiterMode, LimitGroup } from '../entities.ts';
import type { Settings } from '../settings.ts';
import { reservedAt } from './pace-rules.ts';
import { type Claim, PRIORITY } from './store.ts';

export const WINDOW_MS = 1000;
// Far enough apart not to bunch on the way. More would only keep waiters from free slots.
const MAX_PACE_MS = 25;
// Callers choose the names of operations.
const MAX_PLANS = 10_000;

/** A group, or a carrier's default, with the mode that is in force for it. */
export interface Window {
  key: string;
  group: LimitGroup | null;
  carrierId: string | null;
  limit: number;
  mode: LimiterMode;
}

export interface Need {
  carrierId: string;
  operation: string;
  /** Gives way to every other waiter, and stays out of the reserved capacity. */
  background?: boolean;
  /** Keeps to the limit in `observe` mode too. */
  alwaysEnforced?: boolean;
  /** Keeps to a lowered pace in `observe` mode too. */
  canWait?: boolean;
  /** How long a strict group's slot is held, for a call whose answer the gateway will see. */
  strictHoldMs?: number;
}

/** By key, the windows whose pace is lowered from `maxQps`, or that their carrier has closed. */
export type Slowdowns = ReadonlyMap<string, { maxQps: number; qps: number }>;

/** What the claims of a need follow from. */
interface Basis {
  directory: Directory;
  settings: Settings;
  slowdowns: Slowdowns;
}

export function modeOf(group: LimitGroup | null, settings: Settings): LimiterMode {
  return group?.mode ?? (settings.mode === 'enforce' ? 'ENFORCE' : 'OBSERVE');
}

export function groupWindow(group: LimitGroup, settings: Settings): Window {
  const { id: key, carrierId = null, maxQps: limit } = group;
  return { key, group, carrierId, limit, mode: modeOf(group, settings) };
}

export function defaultWindow(carrierId: string, settings: Settings): Window {
  const { defaultQps: limit } = settings;
  return { key: carrierId, group: null, carrierId, limit, mode: modeOf(null, settings) };
}

/** The carrier's window for an operation. */
export function ownWindow(need: Need, directory: Directory, settings: Settings): Window {
  const own = directory.groupOf(need.carrierId, need.operation);
  return own ? groupWindow(own, settings) : defaultWindow(need.carrierId, settings);
}

export function qpsInForce({ key, limit }: Window, slowdowns: Slowdowns): number {
  const slowdown = slowdowns.get(key);
  return slowdown?.maxQps === limit ? slowdown.qps : limit;
}

function claimOf(window: Window, need: Need, { settings, slowdowns }: Basis): Claim {
  const { key, group, mode } = window;
  const limit = qpsInForce(window, slowdowns);
  const isHigh = group?.highPriorityOperations.includes(need.operation);
  const ownPriority = isHigh ? PRIORITY.HIGH : PRIORITY.NORMAL;
  const keepsPace = need.canWait === true && slowdowns.get(key)?.maxQps === window.limit;
  return {
    key,
    limit,
    normalLimit: limit - reservedAt(limit, window.limit, group?.reservedQps ?? 0),
    priority: need.background ? PRIORITY.BACKGROUND : ownPriority,
    enforced: mode === 'ENFORCE' || need.alwaysEnforced === true || keepsPace,
    holdMs: (group?.strict && need.strictHoldMs) || WINDOW_MS + settings.guardMs,
    paceMs: Math.min(WINDOW_MS / limit, MAX_PACE_MS),
  };
}

function claimsOf(need: Need, basis: Basis): Claim[] {
  const { directory, settings } = basis;
  const global = directory.groupOf(null, need.operation);
  const windows = [ownWindow(need, directory, settings)];
  if (global) windows.push(groupWindow(global, settings));
  return windows.map((window) => claimOf(window, need, basis));
}

export interface Capacity {
  /** The same for all operations and carriers that share the window. */
  key: string;
  /** What normal calls can keep up at the pace in force, less the reserve and the guard margin. */
  perSecond: number;
}

export function capacityOf(need: Need, basis: Basis): Capacity[] {
  return claimsOf(need, basis).map(({ key, normalLimit, holdMs }) => ({
    key,
    perSecond: (normalLimit * WINDOW_MS) / holdMs,
  }));
}

function isSameNeed(a: Need, b: Need): boolean {
  return (
    a.carrierId === b.carrierId &&
    a.operation === b.operation &&
    a.background === b.background &&
    a.alwaysEnforced === b.alwaysEnforced &&
    a.canWait === b.canWait &&
    a.strictHoldMs === b.strictHoldMs
  );
}

/** What permits take. It gives the same array until a limit or its pace changes. */
export class Plans {
  readonly #directory: Mirror<Directory>;
  readonly #settings: Settings;
  readonly #paces: Pick<Basis, 'slowdowns'>;
  readonly #known = new Map<string, Claim[]>();
  #basis: unknown[] = [];
  /** A rush asks for one need again and again, and making its key is a tenth of a decision. */
  #last: { need: Need; claims: Claim[] } | undefined;

  constructor(directory: Mirror<Directory>, settings: Settings, paces: Pick<Basis, 'slowdowns'>) {
    this.#paces = paces;
    this.#directory = directory;
    this.#settings = settings;
  }

  /** A slot of the carrier's window, and of the global one if there is one. */
  claimsOf(need: Need): Claim[] {
    const { mode, defaultQps, guardMs } = this.#settings;
    const directory = this.#directory.value;
    const { slowdowns } = this.#paces;
    const basis = [directory, slowdowns, mode, defaultQps, guardMs];
    if (this.#known.size >= MAX_PLANS || basis.some((part, at) => part !== this.#basis[at])) {
      this.#known.clear();
      this.#basis = basis;
    } else if (this.#last && isSameNeed(this.#last.need, need)) {
      return this.#last.claims;
    }
    const { carrierId, operation, background, alwaysEnforced, canWait, strictHoldMs } = need;
    const key = `${carrierId} ${background} ${alwaysEnforced} ${canWait} ${strictHoldMs} ${operation}`;
    const claims =
      this.#known.get(key) ?? claimsOf(need, { directory, settings: this.#settings, slowdowns });
    this.#known.set(key, claims);
    this.#last = {
      need: { carrierId, operation, background, alwaysEnforced, canWait, strictHoldMs },
      claims,
    };
    return claims;
  }
}
