import type { IncomingMessage } from 'node:http';
import type { GraphQLError, GraphQLSchema } from 'graphql';
import type { Histogram } from 'prom-client';
import type { ErrorCodes } from '../../core/errors/fault.ts';
import type { Metrics } from '../../core/metrics.ts';
import type { Share } from '../../core/sharing/share.ts';
import type { Span } from '../../core/tracing/span.ts';
import type { Tracer } from '../../core/tracing/tracer.ts';
import type { Database } from '../../database/database.ts';
import type { Authenticator } from '../../services/access/authenticator.ts';
import type { Credential } from '../../services/access/credential.ts';
import type { RequestTrace } from '../request-trace.ts';
import { hasPluginWrappers } from '../schema/pothos-plugins.ts';
import type { Admission } from './admission.ts';
import { CompiledInputs } from './compiled/inputs.ts';
import { Costs } from './cost.ts';
import { Documents } from './documents.ts';
import { ErrorPresenter } from './errors.ts';
import { IntrospectionLimit } from './introspection.ts';
import { LARGE_REQUEST } from './load-shedder.ts';
import {
  type Engine,
  Operation,
  type OperationRequest,
  type OperationResult,
} from './operation.ts';
import type { GraphqlParams } from './params.ts';
import { PerCallerQueue } from './per-caller-queue.ts';
import { PersistedQueries } from './persisted-queries.ts';
import type { Plugin } from './plugin.ts';
import { needsYoga, seesOnlyHttp } from './plugin-check.ts';
import { CHANGED_NOTHING_HEADER } from './repeats.ts';
import { RECEIVED_PER_MS, sizeRefusal, waitsToBeParsed } from './request-length.ts';
import { SharedSubscriptionResults } from './shared-results.ts';
import type { Subscriptions } from './subscriptions.ts';

const SECONDS = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];

export interface OperationParts {
  schema: GraphQLSchema;
  database: Database;
  authenticator: Authenticator;
  admission: Admission;
  subscriptions: Subscriptions;
  plugins: Plugin[];
  errorCodes: ErrorCodes;
  metrics: Metrics;
  tracer: Tracer;
  currentCursor: () => Promise<string>;
}

function noteOutcome(span: Span, result: OperationResult, caller: Credential | undefined): void {
  span.set({ 'ballast.caller.role': caller?.role });
  // A subscription may stay open for days, and a span is exported only when it ends.
  if (Symbol.asyncIterator in result) span.end();
  else if (result.errors) span.fail(result.errors[0]?.extensions.code);
}

/** Lets GraphQL requests in for every transport, so that all have the same rules and limits. */
export class Operations {
  readonly errors: ErrorPresenter;
  /**
   * Those with hooks of Yoga or Envelop. While there is one, every request enters Yoga. If they all see
   * only requests and responses, plain JSON still takes a shortcut inside it.
   */
  readonly yogaPlugins: Plugin[];
  readonly #parts: OperationParts;
  readonly #engine: Engine;
  readonly #durations: Histogram<'field'>;

  constructor(parts: OperationParts) {
    const { schema, database, plugins, metrics } = parts;
    this.#parts = parts;
    this.errors = new ErrorPresenter(metrics, parts.errorCodes);
    this.yogaPlugins = plugins.filter(needsYoga);
    this.#engine = {
      ...parts,
      plugins: plugins.filter((plugin) => 'aroundMutation' in plugin),
      documents: new Documents(schema),
      persistedQueries: new PersistedQueries({ isShared: this.yogaPlugins.length === 0 }),
      introspection: new IntrospectionLimit(schema),
      costs: new Costs(),
      compiledInputs: this.yogaPlugins.every(seesOnlyHttp) ? new CompiledInputs() : undefined,
      queue: new PerCallerQueue(() => database.store.isExhausted()),
      sharedResults:
        this.yogaPlugins.length > 0 || hasPluginWrappers(schema)
          ? undefined
          : new SharedSubscriptionResults(),
      errors: this.errors,
    };
    this.#durations = metrics.histogram(
      'graphql_duration_seconds',
      'Time to answer a GraphQL request, by its first root field.',
      SECONDS,
      ['field'],
    );
  }

  /** The shortcut past Yoga. */
  run(request: OperationRequest, params: GraphqlParams): Promise<OperationResult> {
    return this.admit(request, (operation) => operation.run(params));
  }

  /**
   * Authenticates and admits a request, has `work` take it through its steps, and logs it. Never
   * rejects. A result without `data` means that nothing ran.
   */
  async admit(
    request: OperationRequest,
    work: (operation: Operation) => Promise<OperationResult>,
  ): Promise<OperationResult> {
    const started = performance.now();
    let caller: Credential | undefined;
    let operation: Operation | undefined;
    let result: OperationResult;
    try {
      const { authenticator, admission } = this.#parts;
      // Before admission, so that bad tokens take no places.
      caller = await authenticator.authenticate(request.authorization, request.address);
      result = await admission.run(caller, request.trace, (share) => {
        operation = new Operation(this.#engine, request, caller, share);
        return work(operation);
      });
    } catch (error) {
      result = { errors: this.errors.present([error], request.trace) };
    }
    const ms = performance.now() - started;
    const field = operation?.field ?? 'none';
    const code = 'errors' in result ? result.errors?.[0]?.extensions.code : undefined;
    if ('errors' in result || operation?.mayBeRepeated)
      request.http?.setHeader(CHANGED_NOTHING_HEADER, String(operation?.changedNothing ?? true));
    this.#durations.observe({ field }, ms / 1000);
    request.trace.logOutcome(field, caller?.id, code, Math.round(ms));
    const { span } = request.trace;
    if (span) noteOutcome(span, result, caller);
    return result;
  }

  /** For what a transport does for a caller before there is a request. */
  shareOf(caller: Credential): Share {
    return this.#parts.admission.openShare(caller);
  }

  /** Resolves when a body may be parsed, or refuses it. */
  async beforeParsing(body: string, { headers, socket }: IncomingMessage): Promise<void> {
    if (body.length < LARGE_REQUEST) return;
    const { authenticator } = this.#parts;
    const caller = await authenticator.authenticate(headers.authorization, socket.remoteAddress);
    if (!caller || !waitsToBeParsed(caller, body.length)) return;
    const share = this.shareOf(caller);
    await share.nextStep();
    // Or refusals, which are quick, would let the next bodies arrive all at once.
    share.charge(body.length / RECEIVED_PER_MS);
    const refusal = sizeRefusal(caller, body);
    if (refusal) throw refusal;
  }

  /** The answer for a request that is turned away unread. */
  refuse(reason: unknown, trace: RequestTrace): { errors: GraphQLError[] } {
    const errors = this.errors.present([reason], trace);
    trace.span?.fail(errors[0]?.extensions.code);
    trace.logOutcome('none', undefined, errors[0]?.extensions.code, 0);
    return { errors };
  }
}
