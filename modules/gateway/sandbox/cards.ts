import { LRUCache } from 'lru-cache';
import { type Card, MAX_ICCID_LENGTH } from './config.ts';

const MOST_CARDS = 1_000_000;
const NEW_CARD: Card = { state: 'ACTIVE', usedBytes: 1_048_576, verified: true };

export type CardState = Card['state'];
export type Parameters = Record<string, unknown>;

export interface Reply {
  code: string | number;
  message: string;
  data: object | null;
}

export const succeeded = (data: object): Reply => ({ code: 0, message: '正确', data });
export const BAD_PARAMETERS: Reply = { code: 400, message: '请求参数个数不正确', data: null };
const ALREADY_ACTIVE: Reply = { code: 409, message: 'SIM卡已激活请勿重新操作', data: null };

export function isSwitch(operation: string): boolean {
  return operation === 'STOP_CARD' || operation === 'START_CARD';
}

export function iccidOf({ iccid }: Parameters): string | undefined {
  const isSound = typeof iccid === 'string' && iccid !== '' && iccid.length <= MAX_ICCID_LENGTH;
  return isSound ? iccid.toUpperCase() : undefined;
}

/** The carrier's cards. It keeps only those that were changed, and forgets the longest unused. */
export class Cards {
  // Bounded by size, as `max` would allocate all of its room at once.
  readonly #changed = new LRUCache<string, Card>({ maxSize: MOST_CARDS, sizeCalculation: () => 1 });

  get(iccid: string): Card {
    return this.#changed.get(iccid.toUpperCase()) ?? NEW_CARD;
  }

  set(iccid: string, facts: Partial<Card>): void {
    const old = this.get(iccid);
    const { state = old.state, usedBytes = old.usedBytes, verified = old.verified } = facts;
    this.#changed.set(iccid.toUpperCase(), { state, usedBytes, verified });
  }

  /** Does what a call asks. An operation that is not built in succeeds, and changes nothing. */
  apply(operation: string, parameters: Parameters): Reply {
    const iccid = iccidOf(parameters);
    const about = (act: (card: Card, iccid: string) => Reply): Reply =>
      iccid === undefined ? BAD_PARAMETERS : act(this.get(iccid), iccid);
    switch (operation) {
      case 'STOP_CARD':
        return about((_, id) => this.#switch(id, 'STOPPED'));
      case 'START_CARD':
        return about(({ state }, id) =>
          state === 'ACTIVE' ? ALREADY_ACTIVE : this.#switch(id, 'ACTIVE'),
        );
      case 'SET_SPEED_TIER':
        return about(() => succeeded({}));
      case 'QUERY_STATUS':
        return about(({ state }) => succeeded({ state }));
      case 'QUERY_USAGE':
        return about(({ usedBytes }) => succeeded({ usedBytes }));
      case 'QUERY_REAL_NAME':
        return about(({ verified }) => succeeded({ verified }));
      default:
        return succeeded({});
    }
  }

  #switch(iccid: string, state: CardState): Reply {
    this.set(iccid, { state });
    return succeeded({ state });
  }
}
