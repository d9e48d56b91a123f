import { setTimeout as sleep } from 'node:timers/promises';
import { deserialize, serialize } from 'node:v8';
import {
  asOneLine,
  type Caller,
  ConflictError,
  StartupError,
  StrategyRegistry,
  type Transaction,
} from '../../server/index.ts';
import { didNothing, type FieldRules } from '../../server/public/graphql.ts';
import { traceWait } from '../../server/public/work.ts';
import { canonical } from './canonical.ts';
import type { ClaimRequest, Claims, Duplicate, HeldClaim, WorkScope } from './claims.ts';
import type { Declaration, IdempotencyKind } from './declaration.ts';
import { inProgress, outcomeUnknown, StillRunning } from './errors.ts';
import { besideTheWork, inOneTransaction, type Work } from './protect.ts';

const REPLAY_WAIT_MS = 10_000;
const LONGEST_PAUSE_MS = 250;
const MAX_LABEL_LENGTH = 256;

export interface Invocation<Args, Result> {
  workScope: WorkScope;
  caller: Caller | undefined;
  operation: string;
  args: Args;
  /** What to compare in place of `args`. */
  normalised?: unknown;
  commitsItself: FieldRules<object>['commitsItself'];
  run(transaction: Transaction | undefined): Promise<Result>;
  /** Whether a result is a refusal that changed nothing and may pass, and so is not kept. */
  isPassing(result: Result): boolean;
  /** Whether an error frees the key of work that commits by itself. Default: if that is certain. */
  didNothing?: (error: unknown) => boolean;
  /** A form of the result that can be cloned, and serves as well. */
  storable?(result: Result): unknown;
  /** Answers a duplicate in place of the declaration. */
  answerDuplicate?(duplicate: Duplicate): Result;
}

/** Runs declared work through the steps that all kinds share. */
export class DeclarationRunner {
  readonly kinds: StrategyRegistry<IdempotencyKind>;
  readonly #claims: Claims;

  constructor(claims: Claims, kinds: IdempotencyKind[]) {
    this.#claims = claims;
    this.kinds = new StrategyRegistry('idempotency kind', kinds);
  }

  /** Checks a declaration at once, and gives what runs under it. */
  declare<Args>(
    declaration: Declaration<Args>,
  ): <Result>(invocation: Invocation<Args, Result>) => Promise<Result> {
    const kind = this.kinds.find(declaration.kind);
    const refuse = (advice: string): never => {
      throw new StartupError(
        `An idempotent declaration of the kind ${declaration.kind} ${advice}.`,
      );
    };
    const marks = this.kinds.list().map(({ mark }) => mark);
    if (!kind) return refuse(`names no kind: choose from ${marks.join(', ')}`);
    if (kind.needsKey && !declaration.key) refuse('needs a key function');
    if (!(declaration.expirySeconds >= 1)) refuse('needs an expirySeconds of 1 or more');
    return (invocation) => this.#run(kind, declaration, invocation);
  }

  async #run<Args, Result>(
    kind: IdempotencyKind,
    declaration: Declaration<Args>,
    invocation: Invocation<Args, Result>,
  ): Promise<Result> {
    const { workScope, caller, operation, args, commitsItself } = invocation;
    const given = declaration.key?.(args);
    const key = await kind.makeKey({
      em: workScope.em,
      caller,
      operation,
      args: invocation.normalised ?? args,
      given,
    });
    const { duplicates, message, expirySeconds } = declaration;
    const replays = duplicates === 'replay' && !invocation.answerDuplicate;
    const claim = await this.#claim(workScope, replays, {
      key: canonical([kind.mark, ...key.parts]),
      fingerprint: canonical(key.fingerprint),
      kind: kind.mark,
      operation,
      label: key.label === undefined ? null : asOneLine(key.label, MAX_LABEL_LENGTH),
      actor: caller?.actor ?? null,
      freesOnLoss: commitsItself !== 'once',
      expirySeconds: Math.max(expirySeconds, key.keepSeconds ?? 0),
    });

    if ('state' in claim) {
      if (invocation.answerDuplicate) return invocation.answerDuplicate(claim);
      if (claim.state === 'UNKNOWN') throw outcomeUnknown();
      if (claim.state === 'RUNNING') throw replays ? inProgress() : new StillRunning(message);
      const first = replays && claim.state === 'DONE' && claim.result();
      if (!first) throw new ConflictError(message);
      return deserialize(Buffer.from(first, 'base64')) as Result;
    }

    const work: Work<Result> = {
      run: (transaction) => invocation.run(transaction),
      effectOf(result) {
        if (invocation.isPassing(result)) return { kind: 'none' };
        if (!replays) return { kind: 'done' };
        // Unlike JSON, this keeps dates as dates, which resolvers further down rely on.
        return {
          kind: 'done',
          result: serialize(invocation.storable?.(result) ?? result).toString('base64'),
        };
      },
      didNothing: invocation.didNothing ?? ((error) => didNothing(error, commitsItself)),
      keepsKey: duplicates !== 'refuse-while-running' || key.keepSeconds !== undefined,
    };
    return commitsItself
      ? besideTheWork(this.#claims, workScope, claim, work)
      : inOneTransaction(this.#claims, workScope, claim, work);
  }

  /** One that is to get the first result waits a while for it, and runs itself if the first fails. */
  async #claim(
    workScope: WorkScope,
    waits: boolean,
    wanted: ClaimRequest,
  ): Promise<HeldClaim | Duplicate> {
    const deadline = performance.now() + REPLAY_WAIT_MS;
    for (let pauseMs = 10; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
      const claim = await this.#claims.claim(workScope, wanted);
      const isRunning = 'state' in claim && claim.state === 'RUNNING';
      // Inside a transaction it would hold a connection, which the first may need.
      if (!isRunning || !waits || workScope.isInTransaction || performance.now() > deadline)
        return claim;
      await traceWait('first request', sleep(pauseMs));
    }
  }
}
