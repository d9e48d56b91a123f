import type { IncomingMessage, ServerResponse } from 'node:http';
import { type ExecutionResult, GraphQLError, type OperationDefinitionNode } from 'graphql';
import { createYoga, type Plugin } from 'graphql-yoga';
import { Fault, REPEAT_ADVICE, statusOfCode } from '../errors/fault.ts';
import { ValidationError } from '../errors/user-errors.ts';
import type { RequestTrace } from '../host/request-context.ts';
import { InvalidRequest } from '../operations/documents.ts';
import { presentErrors } from '../operations/errors.ts';
import type { Operations } from '../operations/operations.ts';
import type { ResultStream } from '../operations/result-stream.ts';
import { LARGE_REQUEST, Shedding } from '../operations/shedding.ts';
import { readBody } from './body.ts';
import { HttpDeparture } from './departure.ts';
import { type GraphqlParams, plainParams, plainReplyType } from './plain-request.ts';
import { reply, replyJson } from './reply.ts';
import { decodeEscapes } from './text.ts';

interface Exchange {
  req: IncomingMessage;
  res: ServerResponse;
  trace: RequestTrace;
  /** Set when that much was done before the request was left to Yoga. */
  body?: Promise<string>;
  result?: ExecutionResult | ResultStream;
}

const METHOD_NOT_ALLOWED = 'METHOD_NOT_ALLOWED';
const SHED = 'This caller has too many large requests under way; none of this ran.';

/** How Yoga is to answer a request in which nothing ran. */
function httpOf({ code, retryable, retryAfterSeconds = 1 }: Record<string, unknown>): object {
  if (code === METHOD_NOT_ALLOWED) return { status: 405, headers: { allow: 'POST' } };
  const status = statusOfCode(code);
  if (status === 401) return { status, headers: { 'www-authenticate': 'Bearer' } };
  if (retryable) return { status, headers: { 'retry-after': String(retryAfterSeconds) } };
  // `spec`: GraphQL over HTTP wants 200 for these when the client accepts only application/json.
  return status ? { status } : { status: 400, spec: true };
}

function withStatus<Errors extends readonly GraphQLError[] | undefined>(errors: Errors): Errors {
  for (const { extensions } of errors ?? []) {
    Object.assign(extensions, { http: httpOf(extensions) });
  }
  return errors;
}

function badRequest(message: string, trace: RequestTrace): GraphQLError {
  return new GraphQLError(message, {
    extensions: { code: 'BAD_REQUEST', requestId: trace.id, http: { status: 400 } },
  });
}

function refuseMutation({ operation }: OperationDefinitionNode): void {
  if (operation !== 'mutation') return;
  throw new InvalidRequest(METHOD_NOT_ALLOWED, [new GraphQLError('Send a mutation with POST.')]);
}

/** Yoga's own limit pipes every body through a stream, which is slow. */
const limitBody: Plugin<object, Exchange> = {
  onRequestParse({
    requestParser,
    setRequestParser,
    serverContext: { req, trace, body },
    fetchAPI,
  }) {
    if (!requestParser) return;
    setRequestParser(async (request) => {
      const { url, method, headers } = request;
      try {
        decodeEscapes(url, 'url');
        if (method === 'GET') return await requestParser(request);
        const text = await (body ?? readBody(req));
        if (headers.get('content-type')?.includes('urlencoded')) decodeEscapes(text, 'body');
        return await requestParser(new fetchAPI.Request(url, { method, headers, body: text }));
      } catch (error) {
        if (error instanceof Fault || error instanceof ValidationError)
          throw new AggregateError(withStatus(presentErrors(error, trace)));
        throw badRequest('The request is not a JSON object with a query.', trace);
      }
    });
  },
};

function run(
  operations: Operations,
  { req, res, trace }: Exchange,
  params: GraphqlParams,
): Promise<ExecutionResult | ResultStream> {
  return operations.run({
    query: params.query,
    variables: params.variables,
    operationName: params.operationName,
    extensions: params.extensions,
    http: {
      header: (name) => req.headers[name]?.toString(),
      setHeader: (name, value) => void res.setHeader(name, value),
    },
    authorization: req.headers.authorization,
    address: req.socket.remoteAddress,
    trace,
    departure: new HttpDeparture(res),
    disconnect: () => res.destroy(),
    admit: req.method === 'POST' ? undefined : refuseMutation,
  });
}

function runWith(operations: Operations): Plugin<object, Exchange> {
  return {
    onParams({ setParamsHandler, context }) {
      const { res, trace } = context;
      setParamsHandler(async ({ params }) => {
        // Yoga checks the types of the other parameters.
        if (typeof (params.operationName ?? '') !== 'string') {
          return { errors: [badRequest('operationName must be a string.', trace)] };
        }
        const result = context.result ?? (await run(operations, context, params as GraphqlParams));
        if (Symbol.asyncIterator in result) {
          // Yoga ends only a stream that it got as far as reading.
          if (res.closed) await result.return();
          else res.once('close', () => void result.return());
        } else if (!('data' in result)) {
          withStatus(result.errors);
        }
        return result as ExecutionResult;
      });
    },
  };
}

/**
 * Yoga speaks HTTP and server-sent events, and `operations` does the GraphQL. The ordinary
 * exchange, JSON in and data out, is answered without Yoga's Fetch objects: they cost about as
 * much as all the rest of a deduct.
 */
export function createGraphqlHandler(
  operations: Operations,
): (req: IncomingMessage, res: ServerResponse, trace: RequestTrace) => Promise<void> {
  const yoga = createYoga<Exchange>({
    plugins: [limitBody, runWith(operations)],
    maxRequestBodySize: false,
    maskedErrors: { isDev: false },
    parserAndValidationCache: false,
    multipart: false,
    graphiql: false,
    landingPage: false,
    cors: false,
    requestId: false,
    logging: false,
  });
  const shedding = new Shedding();
  return async (req, res, trace) => {
    const exchange: Exchange = { req, res, trace };
    const replyType = plainReplyType(req);
    if (replyType) {
      exchange.body = readBody(req);
      const body = await exchange.body.catch(() => '');
      const work = async (): Promise<Exchange['result']> => {
        const params = plainParams(body);
        return params && run(operations, exchange, params);
      };
      const sender = body.length >= LARGE_REQUEST && req.headers.authorization;
      const result = await (sender ? shedding.run(sender, work) : work());
      if (result === 'shed') {
        const fault = new Fault('OVERLOADED', `${SHED} ${REPEAT_ADVICE}`);
        return replyJson(res, 503, operations.refuse(fault, trace), { 'content-type': replyType });
      }
      exchange.result = result;
      if (exchange.result && 'data' in exchange.result) {
        return reply(res, 200, JSON.stringify(exchange.result), { 'content-type': replyType });
      }
    }
    await yoga(req, res, exchange);
  };
}
