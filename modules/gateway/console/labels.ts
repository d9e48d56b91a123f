import type { Labels } from 'ballast/console';
import type {
  CarrierTrouble,
  CircuitCause,
  ExemptionSource,
  LimiterMode,
} from './generated/graphql.ts';

export const MODES: Labels<LimiterMode> = {
  OBSERVE: ['Observing', '观察模式', 'busy'],
  ENFORCE: ['Enforcing', '强制模式', 'good'],
};

export const TROUBLES: Labels<CarrierTrouble> = {
  FAILING: ['Failing carriers', '调用失败的运营商'],
  LIMITED: ['Limited carriers', '被限流的运营商'],
};

export const EXEMPTIONS: Labels<ExemptionSource> = {
  MANUAL_SWITCH: ['A switch by hand', '人工停复机'],
  MANUAL_REFRESH: ['A refresh by hand', '人工刷新'],
  USAGE_THRESHOLD: ['A usage threshold was reached', '用量达到阈值'],
  AUTO_RENEWAL: ['Automatic renewal', '自动续费'],
};

export const CIRCUIT_CAUSES: Labels<CircuitCause> = {
  FAULTS: ['Open: carrier fails', '已熔断：运营商故障', 'bad'],
  ACCOUNT: ['Open: account refused', '已熔断：账号被拒', 'bad'],
};
