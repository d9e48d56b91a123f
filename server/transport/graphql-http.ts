import type { ExecutionResult } from 'graphql';
import { Fault, REPEAT_ADVICE } from '../errors/fault.ts';
import type { Operations } from '../operations/operations.ts';
import { LARGE_REQUEST, Shedding } from '../operations/shedding.ts';
import { readBody } from './body.ts';
import { type Exchange, refusalOf, runExchange } from './exchange.ts';
import { OpenStreams } from './open-streams.ts';
import { plainParams, plainReplyType } from './plain-request.ts';
import { reply } from './reply.ts';

const SHED = 'This caller has too many large requests under way; none of this ran.';

function answer({ res }: Exchange, result: ExecutionResult, type: string): void {
  const refusal = 'data' in result ? undefined : refusalOf(result.errors?.[0]?.extensions ?? {});
  const isOk = !refusal || (refusal.spec && type.startsWith('application/json'));
  const headers = { 'content-type': type, ...refusal?.headers };
  reply(res, isOk ? 200 : refusal.status, JSON.stringify(result), headers);
}

/**
 * Answers the ordinary exchange, JSON in and JSON out, and leaves the others to Yoga. Its Fetch
 * objects cost about as much as all the rest of a deduct, and loading it a sixth of a start.
 */
export class GraphqlHttp {
  readonly #operations: Operations;
  readonly #path: string;
  readonly #shedding = new Shedding();
  readonly #subscribers = new OpenStreams();
  #yoga: Promise<(exchange: Exchange) => Promise<void>> | undefined;

  constructor(operations: Operations, path: string) {
    this.#operations = operations;
    this.#path = path;
  }

  async handle(exchange: Exchange): Promise<void> {
    const replyType = plainReplyType(exchange.req);
    if (replyType) {
      const result = await this.#runPlain(exchange);
      if (result && !(Symbol.asyncIterator in result)) return answer(exchange, result, replyType);
      exchange.result = result;
    }
    this.#yoga ??= import('./yoga.ts').then((yoga) =>
      yoga.createYogaHandler(this.#operations, this.#path, this.#subscribers),
    );
    return (await this.#yoga)(exchange);
  }

  cutSubscriptions(): void {
    this.#subscribers.cut();
  }

  /** Undefined if something is wrong with the body. */
  async #runPlain(exchange: Exchange): Promise<Exchange['result']> {
    const { req, trace } = exchange;
    exchange.body = readBody(req);
    const body = await exchange.body.catch(() => '');
    const work = async (): Promise<Exchange['result']> => {
      const params = plainParams(body);
      return params && runExchange(this.#operations, exchange, params);
    };
    const sender = body.length >= LARGE_REQUEST && req.headers.authorization;
    const result = await (sender ? this.#shedding.run(sender, work) : work());
    if (result !== 'shed') return result;
    return this.#operations.refuse(new Fault('OVERLOADED', `${SHED} ${REPEAT_ADVICE}`), trace);
  }
}
