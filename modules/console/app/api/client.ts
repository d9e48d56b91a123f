import {
  type BallastClient,
  type CallOptions,
  ClientError,
} from '../../../../server/client/index.ts';
import type { Operation } from './document.ts';
import { type Issue, Refusal, RequestError } from './errors.ts';
import { withKey } from './idempotency-keys.ts';
import { atPace } from './pace.ts';
import { client, lifeline, reloadViews, token, tokenLifetime } from './socket.ts';
import { Store } from './store.ts';

const TIMEOUT_MS = 60_000;

type Answer = { __typename: string };
type Mutation<Result, Input> = Operation<{ result: Result }, { input: Input }>;
type Success<Result> = Exclude<Result, { __typename: `${string}Error` }>;

/** The last refusal of the token. */
export const tokenRefusal = new Store<RequestError | undefined>(undefined);

export function noAnswer(): RequestError {
  return new RequestError('Ballast did not answer.', 'NETWORK', true);
}

/** In the server's own words, which the catalogs translate. The client adds advice to them. */
function requestErrorOf(error: ClientError): RequestError {
  const { code, status, retryable, retryAfterSeconds, errors, data } = error;
  const isForeign = code === 'BAD_RESPONSE' && status !== undefined;
  if (isForeign || ['NETWORK', 'TIMEOUT', 'ABORTED'].includes(code)) return noAnswer();
  const first = errors.find(({ extensions }) => extensions?.code === code);
  const { message } = first ?? (data as { message: string } | undefined) ?? error;
  const failure = new RequestError(message, code, retryable, retryAfterSeconds);
  failure.issues = (first?.extensions?.issues ?? []) as Issue[];
  return failure;
}

/** Makes a request in its turn. Nothing is cached or shared: every view shows what the server says now. */
export function call<Result>(
  request: (ballast: BallastClient) => Promise<Result>,
  isUrgent = false,
): Promise<Result> {
  return atPace(() => {
    const bearer = token.get();
    return request(client()).catch((error: unknown) => {
      if (!(error instanceof ClientError)) throw error;
      const failure = requestErrorOf(error);
      // The refusal of an earlier token says nothing of the present one.
      if (failure.code === 'UNAUTHENTICATED' && bearer && bearer === token.get())
        tokenRefusal.set(failure);
      throw failure;
    });
  }, isUrgent);
}

/** Ends a request that hangs, and one that was under way when the connection was lost. */
function within(timeoutMs = TIMEOUT_MS): CallOptions {
  return { deadlineMs: timeoutMs, attemptTimeoutMs: timeoutMs, signal: lifeline() };
}

/** Runs a query once. To keep a view current, use `useLoad`. */
export function query<Data, Variables>(
  operation: Operation<Data, Variables>,
  variables: NoInfer<Variables>,
  timeoutMs?: number,
): Promise<Data> {
  return call((ballast) => ballast.query(operation, variables, within(timeoutMs)));
}

function successOf<Result extends Answer>({ result }: { result: Result }): Success<Result> {
  if (!result.__typename.endsWith('Error')) return result as Success<Result>;
  const { message, issues } = result as { message?: string; issues?: Issue[] };
  throw new Refusal(message ?? result.__typename, result.__typename, issues, result);
}

/**
 * Runs a mutation whose field is aliased `result`, with an idempotency key, and reloads every view.
 * It throws a typed error as a `Refusal`.
 */
export function mutate<Result extends Answer, Input>(
  operation: Mutation<Result, Input>,
  input: NoInfer<Input>,
): Promise<Success<Result>> {
  const send = (idempotencyKey: string | undefined): Promise<{ result: Result }> =>
    call((ballast) => ballast.mutate(operation, { input }, { ...within(), idempotencyKey }), true);
  return withKey(JSON.stringify([operation.toString(), input]), (key) =>
    send(key).then(successOf),
  ).finally(reloadViews);
}

/** Like `mutate`, for a mutation that changes nothing: it has no key, and reloads no view. */
export async function dryRun<Result extends Answer, Input>(
  operation: Mutation<Result, Input>,
  input: NoInfer<Input>,
): Promise<Success<Result>> {
  return successOf(
    await call((ballast) =>
      ballast.mutate(operation, { input }, { ...within(), repeatable: true }),
    ),
  );
}

/** Subscribes over the console's one socket, and returns how to end it. */
export function subscribe<Data, Variables>(
  operation: Operation<Data, Variables>,
  variables: NoInfer<Variables>,
  listener: { onData(data: Data): void; onError(): void },
): () => void {
  const events = client().subscribe(operation, variables, { signal: tokenLifetime() });
  const listen = async (): Promise<void> => {
    for await (const data of events) listener.onData(data);
  };
  listen().catch(() => listener.onError());
  return () => events.close();
}
