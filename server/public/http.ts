// `ballast/http`. Routes that others call, and calls to others.
export type {
  OpenRoute,
  RouteReply,
  RouteRequest,
} from '../api/transport/route.ts';
export type { RouteDocs } from '../api/transport/route-docs.ts';
export { isBaseUrl, isPlainHttpUrl } from '../core/input-rules.ts';
export { charsetOf, knownCharset } from '../services/outbound/charset.ts';
export type {
  ExchangeResult,
  OutboundConnection,
  OutboundExchange,
} from '../services/outbound/exchange.ts';
export type { OutboundFailure } from '../services/outbound/failures.ts';
export type {
  OutboundRequest,
  OutboundResponse,
  OutboundResult,
} from '../services/outbound/outbound.ts';
export { retryAfterSeconds } from '../services/outbound/retry-after.ts';
export {
  makeWebhookSecret,
  newWebhookSecret,
  type OldWebhookSecret,
  overlappingSecrets,
  secretOverlapSeconds,
  webhookHeaders,
} from '../services/outbound/standard-webhooks.ts';
