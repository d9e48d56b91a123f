import type { IncomingMessage, ServerResponse } from 'node:http';
import { BAD_PARAMETERS, Cards, iccidOf, type Parameters, type Reply, succeeded } from './cards.ts';
import { parseConfig } from './config.ts';
import { EFFECTS, type Fault, Faults } from './faults.ts';
import { parseObject, readBody, sendJson, sendText } from './http.ts';
import { type SandboxCall, Traffic } from './traffic.ts';

const MAX_BODY_BYTES = 1_048_576;
const MAX_LOGGED_BODY_LENGTH = 4096;
const MOST_LANDINGS = 100_000;
const LONGEST_HANG_MS = 600_000;
const THROTTLED: Reply = { code: 429, message: '已超出API最大流控限制', data: null };
const OVER_QUOTA: Reply = { code: 430, message: '今日调用次数已达上限', data: null };

type Answer = (response: ServerResponse) => void;

function replying(reply: Reply): Answer {
  return (response) => sendJson(response, 200, reply);
}

/** Ends with the connection, so that a caller who has gone leaves no timer behind. */
function after(ms: number, response: ServerResponse, answer: Answer): void {
  const timer = setTimeout(answer, ms, response);
  response.once('close', () => clearTimeout(timer));
}

const cut: Answer = (response) => response.destroy();

function answerOf({ kind, code, message }: Fault): Answer {
  switch (EFFECTS[kind].answer) {
    case 'refusal':
      return replying({ code, message, data: null });
    case 'pending':
      return replying(succeeded({ pending: true }));
    case 'error':
      return (response) => sendJson(response, 500, { error: 'Internal Server Error' });
    case 'broken':
      return (response) => sendText(response, 200, '{"code":0,"mess');
    case 'hang':
      return (response) => after(LONGEST_HANG_MS, response, cut);
    case 'cut':
      return cut;
  }
}

/** How the carrier treats a call: its limit and quota, then a fault or its cards, then its latency. */
export class Simulation {
  readonly cards: Cards = new Cards();
  traffic: Traffic = new Traffic();
  readonly #faults = new Faults();
  readonly #landings = new Set<NodeJS.Timeout>();
  #limit: number | null = null;
  #callsLeft = Infinity;
  #latencyMs = 0;

  /** Changes nothing if any of it is not valid. */
  configure(input: unknown): void {
    const config = parseConfig(input);
    if (config.limit !== undefined) this.#limit = config.limit;
    if (config.quota !== undefined) this.#callsLeft = config.quota ?? Infinity;
    this.#latencyMs = config.latencyMs ?? this.#latencyMs;
    this.#faults.configure(config);
    for (const [iccid, facts] of Object.entries(config.cards ?? {})) this.cards.set(iccid, facts);
  }

  reset(): void {
    this.traffic = new Traffic();
  }

  stop(): void {
    for (const timer of this.#landings) clearTimeout(timer);
  }

  serve(operation: string, at: number, request: IncomingMessage, response: ServerResponse): void {
    const call = this.traffic.arrive(operation, at, this.#limit);
    readBody(request, MAX_BODY_BYTES, (body) => {
      const parameters = parseObject(body);
      if (parameters && (body ?? '').length <= MAX_LOGGED_BODY_LENGTH) call.parameters = parameters;
      const answer = this.#decide(call, parameters);
      if (this.#latencyMs > 0) after(this.#latencyMs, response, answer);
      else answer(response);
    });
  }

  #decide(call: SandboxCall, parameters: Parameters | undefined): Answer {
    if (call.outcome === 'throttled') return replying(THROTTLED);
    if (this.#callsLeft === 0) {
      call.outcome = 'over-quota';
      return replying(OVER_QUOTA);
    }
    this.#callsLeft--;
    if (!parameters) {
      call.outcome = 'refused';
      return replying(BAD_PARAMETERS);
    }
    const iccid = iccidOf(parameters);
    const fault = this.#faults.next(call.operation, iccid);
    if (!fault) {
      const reply = this.#apply(call, parameters);
      call.outcome = call.applied ? 'ok' : 'refused';
      return replying(reply);
    }
    call.outcome = fault.kind;
    const { applies } = EFFECTS[fault.kind];
    if (applies === 'now') this.#apply(call, parameters);
    if (applies === 'late') this.#landLater(call, { iccid }, fault.landAfterMs);
    return answerOf(fault);
  }

  #apply(call: SandboxCall, parameters: Parameters): Reply {
    const reply = this.cards.apply(call.operation, parameters);
    call.applied = reply.code === 0;
    return reply;
  }

  #landLater(call: SandboxCall, parameters: Parameters, afterMs: number): void {
    if (this.#landings.size >= MOST_LANDINGS) {
      this.#apply(call, parameters);
      return;
    }
    const timer = setTimeout(() => {
      this.#landings.delete(timer);
      this.#apply(call, parameters);
    }, afterMs);
    this.#landings.add(timer);
  }
}
