// What carriers' lists call the states of a card.
import { cellError, keyword, type Row } from '../../../server/index.ts';
import type { Gateway } from '../../gateway/index.ts';
import type { CardState } from '../states.ts';
import { isBlank, words } from './card-columns.ts';

export interface ListedState {
  state: CardState;
  /** The carrier's own word, where the state alone would lose something. */
  carrierState?: string;
  isCancelled?: boolean;
}

const OWN: readonly string[] = ['ACTIVE', 'STOPPED', 'UNKNOWN'] satisfies CardState[];
const MAX_NAMED_WORDS = 20;

const MEANINGS = {
  ACTIVE: words(
    'active activated enabled normal in_use in_service resumed live',
    '正常 在用 正使用 使用中 正常使用 正常在用 在网 激活 已激活 启用 已启用 开机 已开机 复机 已复机 计费期',
  ),
  STOPPED: words(
    'stopped suspended suspend disabled deactivated paused barred blocked',
    '停用 已停用 暂停 已暂停 暂停使用 欠停 欠费单停 欠费双停 单停 双停 半停 全停 强停 挂失 已挂失 已停卡 停卡',
  ),
  UNKNOWN: words('unknown 未知'),
  // A card that was never activated cannot be resumed as a stopped one can.
  AT_REST: words(
    'inventory in_stock stock new ready activation_ready test_ready test testing trial standby',
    'inactive not_activated unactivated pre_active preactive provisioned pending_activation dormant',
    '待激活 未激活 可激活 预激活 库存 库存期 可测试 测试 测试期 测试中 测试激活 测试去激活 沉默期 静默期 未启用 待启用 预开户 未开通 待开通',
  ),
  CANCELLED: words(
    'cancelled canceled terminated retired purged deleted replaced closed',
    '销户 已销户 预销户 预约销户 欠费销户 销号 已销号 销卡 已销卡 注销 已注销 拆机 已拆机 预拆机 失效 已失效 已清除 已更换 退网 已退网',
  ),
};
const BY_KEYWORD = new Map(
  Object.entries(MEANINGS).flatMap(([meaning, list]) =>
    list.map((word) => [keyword(word), meaning as keyof typeof MEANINGS] as const),
  ),
);
/** 停机 with its cause, such as 欠费停机, but not a stop that is still to come, or was lifted. */
const STOP_WITH_CAUSE =
  /^(?!.*(?:[未待非不无预将可]|解除|取消|恢复))\p{sc=Han}{0,8}停机(?:保号|\(\p{sc=Han}+\))?$/u;

function meaningOf(word: string): keyof typeof MEANINGS | undefined {
  const key = keyword(word);
  return BY_KEYWORD.get(key) ?? (STOP_WITH_CAUSE.test(key) ? 'STOPPED' : undefined);
}

/** Reads the column `state`. */
export class StateWords {
  readonly #gateway: Pick<Gateway, 'statesOf'>;
  readonly #byCarrier = new Map<string, [string, CardState][]>();

  constructor(gateway: Pick<Gateway, 'statesOf'>) {
    this.#gateway = gateway;
  }

  /** The words of the carrier's protocol go before the usual ones, as its polls will say the same. */
  read(row: Row<'state'>, carrierId: string): ListedState | undefined {
    const word = row.cells.state;
    if (OWN.includes(word)) return { state: word as CardState };
    if (isBlank(row, 'state')) return undefined;
    const meaning = meaningOf(word);
    const isCancelled = meaning === 'CANCELLED';
    const listed = this.#listedBy(carrierId);
    const found =
      listed.find(([one]) => one === word) ??
      listed.find(([one]) => keyword(one) === keyword(word));
    if (found) return { state: found[1], carrierState: found[0], isCancelled };
    if (meaning === 'AT_REST' || isCancelled)
      return { state: 'UNKNOWN', carrierState: word, isCancelled };
    if (meaning) return { state: meaning };
    const known = [...OWN, ...listed.slice(0, MAX_NAMED_WORDS).map(([one]) => one)].join(', ');
    throw cellError(row.line, 'state', word, `is no known word for a state: write one of ${known}`);
  }

  #listedBy(carrierId: string): [string, CardState][] {
    let listed = this.#byCarrier.get(carrierId);
    if (!listed) {
      listed = Object.entries(this.#gateway.statesOf(carrierId)).map(([word, state]) => [
        word,
        state === 'ACTIVE' || state === 'STOPPED' ? state : 'UNKNOWN',
      ]);
      this.#byCarrier.set(carrierId, listed);
    }
    return listed;
  }
}
