import type { IncomingMessage, ServerResponse } from 'node:http';
import { type ExecutionResult, GraphQLError, type OperationDefinitionNode } from 'graphql';
import { createYoga, type Plugin } from 'graphql-yoga';
import { Fault, statusOfCode } from '../errors/fault.ts';
import type { RequestTrace } from '../host/request-context.ts';
import { InvalidRequest } from '../operations/documents.ts';
import { presentErrors } from '../operations/errors.ts';
import type { Operations } from '../operations/operations.ts';
import { readBody } from './body.ts';

interface Exchange {
  req: IncomingMessage;
  res: ServerResponse;
  trace: RequestTrace;
}

const METHOD_NOT_ALLOWED = 'METHOD_NOT_ALLOWED';

/** How Yoga is to answer a request in which nothing ran. */
function httpOf(code: unknown): object {
  if (code === METHOD_NOT_ALLOWED) return { status: 405, headers: { allow: 'POST' } };
  const status = statusOfCode(code);
  if (status === 401) return { status, headers: { 'www-authenticate': 'Bearer' } };
  if (status === 503) return { status, headers: { 'retry-after': '1' } };
  // `spec`: GraphQL over HTTP wants 200 for these when the client accepts only application/json.
  return status ? { status } : { status: 400, spec: true };
}

function withStatus<Errors extends readonly GraphQLError[] | undefined>(errors: Errors): Errors {
  for (const { extensions } of errors ?? []) {
    Object.assign(extensions, { http: httpOf(extensions.code) });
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

/** Yoga's own limit pipes every body through a stream, which costs more than a deduct does. */
const limitBody: Plugin<object, Exchange> = {
  onRequestParse({ requestParser, setRequestParser, serverContext: { req, trace }, fetchAPI }) {
    if (!requestParser) return;
    setRequestParser(async (request) => {
      const { url, method, headers } = request;
      try {
        if (method === 'GET') return await requestParser(request);
        const body = await readBody(req);
        return await requestParser(new fetchAPI.Request(url, { method, headers, body }));
      } catch (error) {
        if (error instanceof Fault)
          throw new AggregateError(withStatus(presentErrors(error, trace)));
        throw badRequest('The request is not a JSON object with a query.', trace);
      }
    });
  },
};

/** Yoga speaks HTTP and server-sent events; `operations` does the GraphQL. */
export function createGraphqlHandler(
  operations: Operations,
): (req: IncomingMessage, res: ServerResponse, trace: RequestTrace) => Promise<void> {
  const runOperations: Plugin<object, Exchange> = {
    onParams({ setParamsHandler, context: { req, res, trace } }) {
      setParamsHandler(async ({ params }) => {
        // Yoga checks the types of the other parameters.
        if (typeof (params.operationName ?? '') !== 'string') {
          return { errors: [badRequest('operationName must be a string.', trace)] };
        }
        const result = await operations.run({
          query: params.query ?? '',
          variables: params.variables,
          operationName: params.operationName,
          authorization: req.headers.authorization,
          trace,
          admit: req.method === 'POST' ? undefined : refuseMutation,
        });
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
  const yoga = createYoga<Exchange>({
    plugins: [limitBody, runOperations],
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
  return async (req, res, trace) => {
    await yoga(req, res, { req, res, trace });
  };
}
