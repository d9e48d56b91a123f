import type { Labels } from 'ballast/console';
import type {
  CardCheck,
  CardState,
  SkipReason,
  SwitchAction,
  SwitchOutcome,
  SwitchRequestState,
  SwitchSource,
} from './generated/graphql.ts';

export const CARD_STATES: Labels<CardState> = {
  ACTIVE: ['Active', '正常', 'good'],
  STOPPED: ['Stopped', '已停机'],
  UNKNOWN: ['Unknown', '未知', 'warn'],
};

export const ACTIONS: Labels<SwitchAction> = { STOP: ['Stop', '停机'], RESUME: ['Resume', '复机'] };

export const REQUEST_STATES: Labels<SwitchRequestState> = {
  QUEUED: ['Waiting', '等待中', 'busy'],
  RUNNING: ['Running', '执行中', 'busy'],
  UNCONFIRMED: ['In doubt', '结果未知', 'warn'],
  SUCCEEDED: ['Succeeded', '成功', 'good'],
  FAILED: ['Failed', '失败', 'bad'],
  SUPERSEDED: ['Superseded', '已被取代'],
  CANCELLED: ['Cancelled', '已取消'],
  WITHHELD: ['Withheld', '未发送'],
};

export const OUTCOMES: Labels<SwitchOutcome> = {
  SUCCEEDED: ['Succeeded', '成功', 'good'],
  ALREADY_DONE: ['Already in that state', '已是目标状态', 'good'],
  ACCEPTED: ['Accepted for later', '已受理，待执行', 'busy'],
  FAILED: ['Failed', '失败', 'bad'],
  UNKNOWN: ['In doubt', '结果未知', 'warn'],
};

export const SOURCES: Labels<SwitchSource> = {
  MANUAL: ['Manual', '手动'],
  AUTOMATIC: ['Automatic', '自动'],
  AUTO_RENEWAL: ['Automatic renewal', '自动续费'],
  CHANNEL_THRESHOLD: ['Usage threshold', '用量阈值'],
};

export const SKIP_REASONS: Labels<SkipReason> = {
  INVALID: ['Not an ICCID', 'ICCID 格式有误'],
  NOT_FOUND: ['No such card', '卡不存在'],
  NO_BASE_URL: ['Its carrier has no URL', '运营商未配置地址'],
  RETIRED: ['Retired', '已退网'],
  STOPPED_BY_HAND: ['Stopped by hand', '已手动停机'],
  STOPPED_BY_ANOTHER: ['Not stopped by you', '并非由您停机'],
  ALREADY_IN_STATE: ['In that state already', '已是目标状态'],
  CANCELLED: ['Cancelled before its turn', '处理前已取消'],
};

export const CHECKS: Labels<CardCheck> = {
  STATUS: ['State', '状态'],
  USAGE: ['Usage', '用量'],
  REAL_NAME: ['Real name', '实名'],
};
