import {
  createSourceEventStream,
  type DocumentNode,
  type ExecutionArgs,
  type ExecutionResult,
  executeRootSelectionSet,
  type GraphQLSchema,
  getOperationAST,
  Kind,
  type OperationDefinitionNode,
  type ValidatedExecutionArgs,
  type ValidatedSubscriptionArgs,
  validateExecutionArgs,
} from 'graphql';
import type { Share } from '../../core/sharing/share.ts';
import type { Database } from '../../database/database.ts';
import { missingToken } from '../../services/access/authenticator.ts';
import type { Credential } from '../../services/access/credential.ts';
import { type DisconnectSignal, RequestContext } from '../request-context.ts';
import type { RequestTrace } from '../request-trace.ts';
import { Resumption } from '../schema/resumption.ts';
import type { Admission } from './admission.ts';
import type { CompiledInputs } from './compiled/inputs.ts';
import { executeMutation } from './compiled/mutations.ts';
import type { Costs } from './cost.ts';
import { asksForData, type Documents, InvalidRequest, type PreparedDocument } from './documents.ts';
import type { ErrorPresenter } from './errors.ts';
import type { IntrospectionLimit } from './introspection.ts';
import type { GraphqlParams } from './params.ts';
import type { PerCallerQueue } from './per-caller-queue.ts';
import { type PersistedQueries, persistedQueryNotFound } from './persisted-queries.ts';
import {
  commitsItself,
  type HttpExchange,
  type Mutation,
  type Plugin,
  rootFieldsOf,
} from './plugin.ts';
import { eventsWithin, executeEvent, executeQuery } from './reads.ts';
import { assertCovered, changedNothing, repeatPlanOf } from './repeats.ts';
import { type ResultStream, resultStream } from './result-stream.ts';
import type { SharedSubscriptionResults } from './shared-results.ts';
import type { Subscriptions } from './subscriptions.ts';
import { assertVariablesWithinLimits } from './variables.ts';

export type OperationResult = ExecutionResult | ResultStream;

/** How a request arrived, whatever it asks for. */
export interface OperationRequest {
  http?: HttpExchange;
  authorization: unknown;
  /** The peer's network address. */
  address: string | undefined;
  trace: RequestTrace;
  disconnected: DisconnectSignal;
  /** Cuts the connection of a subscriber that has stopped reading. */
  disconnect: () => void;
  /** The transport's own say, once it is known what is asked. It throws to refuse. */
  admit?(operation: OperationDefinitionNode): void;
}

/** What all operations of an instance have in common. */
export interface Engine {
  schema: GraphQLSchema;
  database: Database;
  admission: Admission;
  subscriptions: Subscriptions;
  plugins: Plugin[];
  documents: Documents;
  persistedQueries: PersistedQueries;
  introspection: IntrospectionLimit;
  costs: Costs;
  /** Undefined if a plugin could change the schema, or wrap its resolvers. */
  compiledInputs: CompiledInputs | undefined;
  queue: PerCallerQueue;
  /** Undefined if a plugin could make two subscribers' results differ. */
  sharedResults: SharedSubscriptionResults | undefined;
  errors: ErrorPresenter;
  currentCursor: () => Promise<string>;
}

interface Checked {
  given: ExecutionArgs;
  args: ValidatedExecutionArgs;
  cost: number;
}

function isSameRequest(one: ExecutionArgs, other: ExecutionArgs): boolean {
  if (one === other) return true;
  return (
    one.schema === other.schema &&
    one.document === other.document &&
    one.variableValues === other.variableValues &&
    one.operationName === other.operationName &&
    one.rootValue === other.rootValue &&
    one.contextValue === other.contextValue
  );
}

function validated(given: ExecutionArgs): ValidatedExecutionArgs {
  const args = validateExecutionArgs(given);
  if ('schema' in args) return args;
  throw new InvalidRequest('VALIDATION_FAILED', args);
}

/**
 * The steps of one admitted request. `run` takes them in a row. Yoga takes the same ones, with its
 * plugins' hooks between them, and a step whose input no plugin has changed is not repeated.
 */
export class Operation {
  readonly request: OperationRequest;
  readonly caller: Credential | undefined;
  /** Empty without a token: introspection needs none. */
  readonly context: object;
  /** The first root field, for the log line. */
  field = 'none';
  readonly #engine: Engine;
  readonly #share: Share;
  #sent: GraphqlParams = {};
  #query: string | undefined;
  #prepared: PreparedDocument | undefined;
  #checked: Checked | undefined;
  #mutation: ValidatedExecutionArgs | undefined;
  #runsByOwnIds = false;

  constructor(
    engine: Engine,
    request: OperationRequest,
    caller: Credential | undefined,
    share: Share,
  ) {
    this.#engine = engine;
    this.request = request;
    this.caller = caller;
    this.#share = share;
    this.context = caller
      ? new RequestContext(engine.database, caller, request.trace, request.disconnected)
      : {};
  }

  get mayBeRepeated(): boolean {
    return this.#sent.extensions?.repeat != null;
  }

  /** Whether it is certain that this request has taken no effect so far. */
  get changedNothing(): boolean {
    const { rootOutcomes } = this.context as RequestContext;
    return !this.#mutation || changedNothing(rootOutcomes, this.#mutation, this.#runsByOwnIds);
  }

  async run(params: GraphqlParams): Promise<OperationResult> {
    const query = this.queryOf(params);
    if (query === undefined) throw persistedQueryNotFound();
    const checked = await this.check(query, params);
    const { given, args } = checked;
    this.keepQuery();
    if (args.operation.operation === 'subscription') return this.subscribe(given);
    const isCompiled = this.#engine.compiledInputs && args.operation.operation === 'mutation';
    return await this.#execute(checked, () =>
      isCompiled ? executeMutation(args) : this.resolve(given),
    );
  }

  /** The document that was sent, or that an automatic persisted query stands for. */
  queryOf(params: GraphqlParams): string | undefined {
    this.#sent = params;
    if (!this.caller && !params.query && params.extensions?.persistedQuery) throw missingToken();
    return this.#engine.persistedQueries.queryOf(params, this.caller?.id);
  }

  /** Lets later requests send only the hash, if this one is valid and has a token. */
  keepQuery(): void {
    if (this.caller && this.#checked)
      this.#engine.persistedQueries.keep(this.#sent, this.caller.id);
  }

  /** Refuses a request that is invalid or over a limit. */
  async check(query: string, { variables, operationName }: GraphqlParams): Promise<Checked> {
    const { schema, documents } = this.#engine;
    if (!documents.isPrepared(query)) await this.#share.nextStep();
    const { document, errors } = this.prepare(query);
    if (errors.length > 0) {
      this.#select(document, operationName);
      throw new InvalidRequest('GRAPHQL_VALIDATION_FAILED', errors);
    }
    const given = {
      schema,
      document,
      variableValues: variables,
      operationName,
      contextValue: this.context,
    };
    return await this.#checkArguments(given);
  }

  prepare(query: string): PreparedDocument {
    if (!this.#prepared || query !== this.#query) {
      this.#prepared = this.#engine.documents.prepare(query, !this.caller);
      this.#query = query;
    }
    return this.#prepared;
  }

  /** Whether GraphQL's own rules have passed this document already. */
  isValid(schema: GraphQLSchema, document: unknown): boolean {
    const prepared = this.#prepared;
    return (
      schema === this.#engine.schema &&
      prepared?.errors.length === 0 &&
      document === prepared.document
    );
  }

  /** Runs a query or mutation through `resolve`, in its caller's turn and inside `aroundMutation`. */
  async execute(
    given: ExecutionArgs,
    resolve: () => Promise<ExecutionResult>,
  ): Promise<ExecutionResult> {
    const checked = this.#checkedAlready(given) ?? (await this.#checkArguments(given));
    return await this.#execute(checked, resolve);
  }

  #execute(
    { given, args, cost }: Checked,
    resolve: () => Promise<ExecutionResult> | ExecutionResult,
  ): Promise<ExecutionResult> {
    const { queue, plugins } = this.#engine;
    const { caller } = this;
    const execute = async (): Promise<ExecutionResult> => this.#masked(await resolve());
    if (!caller) return execute();
    if (args.operation.operation !== 'mutation') return queue.run(caller.id, cost, execute);
    this.#mutation = args;
    const repeat = repeatPlanOf(this.#sent.extensions?.repeat, args);
    this.#runsByOwnIds = this.mayBeRepeated && !repeat;
    const mutation: Mutation = {
      context: this.context as RequestContext,
      document: given.document,
      operationName: args.operation.name?.value,
      variables: args.variableValues.coerced,
      extensions: this.#sent.extensions ?? {},
      http: this.request.http,
      repeat,
      rootFields: () => rootFieldsOf(args),
    };
    const wrapped = plugins.reduceRight(
      (run, plugin) => () => plugin.aroundMutation?.(mutation, run) ?? run(),
      async () => {
        assertCovered(repeat);
        return await execute();
      },
    );
    // Group commit has connections of its own, and an outside call holds none while it waits.
    return commitsItself(args) ? wrapped() : queue.run(caller.id, 0, wrapped);
  }

  /** Calls the resolvers of a query or mutation. Its errors are not masked yet. */
  resolve(given: ExecutionArgs): Promise<ExecutionResult> | ExecutionResult {
    const args = this.#checkedAlready(given)?.args ?? validated(given);
    const isRead = this.caller && args.operation.operation === 'query';
    return isRead ? executeQuery(args) : executeRootSelectionSet(args);
  }

  async subscribe(given: ExecutionArgs): Promise<OperationResult> {
    const { args: checked } = this.#checkedAlready(given) ?? (await this.#checkArguments(given));
    const { caller } = this;
    if (!caller) throw missingToken();
    const { subscriptions, sharedResults, admission, currentCursor } = this.#engine;
    const resume = this.#sent.extensions?.resume;
    const { trace, disconnect, http } = this.request;
    const lastEventId = http?.header('last-event-id');
    const resumption =
      http || resume != null ? new Resumption({ resume, lastEventId }, currentCursor) : undefined;
    const subscription = subscriptions.open(caller, disconnect);
    // A fresh context for each event, or its entity manager would serve stale rows and grow.
    const args = (rootValue?: unknown): ValidatedSubscriptionArgs => ({
      ...(checked as ValidatedSubscriptionArgs),
      rootValue,
      contextValue: (this.context as RequestContext).renewed(subscription),
    });
    const source = await createSourceEventStream(args(resumption));
    if (!(Symbol.asyncIterator in source)) {
      subscription.abort();
      return this.#masked(source);
    }
    const execute = async (event: unknown): Promise<ExecutionResult> => {
      const result = this.#masked(await executeEvent(args(event)));
      return resumption?.withCursor(result, event) ?? result;
    };
    const asked = [this.#query, given.operationName, given.variableValues, resume != null];
    const resultOf = sharedResults?.join(asked, caller, subscription.signal, execute) ?? execute;
    const share = admission.openShare(caller, trace);
    share.signal = subscription.signal;
    return resultStream(eventsWithin(share, source), subscription, {
      resumption,
      async event(event) {
        if (share.isSpent) await share.nextStep();
        return share.run(() => resultOf(event));
      },
      failure: (error) => ({ errors: this.#engine.errors.present([error], trace) }),
    });
  }

  #checkedAlready(given: ExecutionArgs): Checked | undefined {
    return this.#checked && isSameRequest(given, this.#checked.given) ? this.#checked : undefined;
  }

  /** Finds the operation to run, and names the request after it, also if it is then refused. */
  #select(
    document: DocumentNode,
    name: string | null | undefined,
  ): OperationDefinitionNode | undefined {
    const operation = getOperationAST(document, name) ?? undefined;
    if (operation) this.request.trace.noteOperation(operation);
    return operation;
  }

  async #checkArguments(given: ExecutionArgs): Promise<Checked> {
    const selected = this.#select(given.document, given.operationName);
    if (!this.caller && asksForData(given.document)) throw missingToken();
    // A mutation never waits for time, so a caller's own reads do not hold up its writes.
    if (selected?.operation !== 'mutation') await this.#share.nextStep();
    assertVariablesWithinLimits(given.variableValues);
    const inputs = selected?.operation === 'mutation' && this.#engine.compiledInputs;
    const args = inputs ? inputs.argsOf(selected, given, validated) : validated(given);
    const [first] = args.operation.selectionSet.selections;
    this.field = first?.kind === Kind.FIELD ? first.name.value : 'fragment';
    this.request.admit?.(args.operation);
    this.#engine.introspection.check(args);
    // A copy, as plugins may change theirs.
    this.#checked = { given: { ...given }, args, cost: this.#engine.costs.check(args) };
    return this.#checked;
  }

  #masked(result: ExecutionResult): ExecutionResult {
    if (!result.errors) return result;
    return { ...result, errors: this.#engine.errors.present(result.errors, this.request.trace) };
  }
}
