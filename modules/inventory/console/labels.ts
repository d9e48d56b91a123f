import type { Labels } from 'ballast/console';
import type {
  HoldState,
  LedgerEntryOutcome,
  RefusalCause,
  StockOpKind,
} from './generated/graphql.ts';

export const HOLD_STATES: Labels<HoldState> = {
  HELD: ['Held', '占用中', 'good'],
  RELEASE_PENDING: ['Release pending', '待释放', 'warn'],
  REFUSED: ['Refused', '被拒绝'],
  DONE: ['Released', '已释放'],
};

export const KINDS: Labels<StockOpKind> = {
  DEDUCT: ['Deduct', '扣减'],
  RELEASE: ['Release', '释放'],
};

export const OUTCOMES: Labels<LedgerEntryOutcome> = {
  APPLIED: ['Applied', '已执行', 'good'],
  REFUSED: ['Refused', '被拒绝', 'warn'],
  SKIPPED: ['Skipped', '已跳过'],
  OPENING: ['Opening count', '期初', 'busy'],
};

export const CAUSES: Labels<RefusalCause> = {
  TOO_FEW_ROOMS: ['too few rooms', '库存不足'],
  CLOSED: ['closed', '已关房'],
  OUT_OF_ORDER: ['out of order', '维修房'],
  MIN_NIGHTS: ['stay too short', '未达最少连住'],
  CLOSED_TO_ARRIVAL: ['closed to arrival', '禁止入住'],
  CLOSED_TO_DEPARTURE: ['closed to departure', '禁止离店'],
};
