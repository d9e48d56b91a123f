// `ballast/client`. For Node and browsers: it imports nothing of the server, and nothing of Node.

export { BallastClient, type ConnectionPage } from './client.ts';
export type { ClientDocument } from './documents.ts';
export { ClientError } from './errors.ts';
export type {
  CallOptions,
  ClientOptions,
  MutateOptions,
  RouteOptions,
  SubscribeOptions,
} from './options.ts';
export type { ConnectionState } from './sockets.ts';
export type { ClientSubscription } from './subscription.ts';
