import type { Random } from '../../../server/testing/faults/random.ts';
import { Tally } from '../../../server/testing/faults/tally.ts';
import type { Document } from '../../support/client.ts';
import type { Answer, Claim, Operation } from './history.ts';
import {
  describeMessage,
  graphqlRequest,
  type HttpRequest,
  type Message,
  OUTCOME_UNKNOWN,
  type Wire,
} from './wire.ts';

const TWIN_SHARE = 0.05;
const RECENT_OPERATIONS = 500;

/** A GraphQL operation whose one root field is named `result`, or a request to another route. */
export type Intent<Result, Variables> = Purpose<Result> &
  (
    | { document: Document<{ result: Result }, Variables>; variables: NoInfer<Variables> }
    | { request: HttpRequest<Result> }
  );

interface Purpose<Result> {
  kind: string;
  /** Names it in the history, and as its `Idempotency-Key`. */
  key: string;
  /** `once` is for a mutation of that crash rule, whose outcome may be unknown. */
  header?: boolean | 'once';
  /** The typed errors that it may get, and that a repeat must give again. */
  refusals?: string[];
  /** Whether this is a refusal that is not stored, so that a repeat may succeed. */
  isPassing?(result: Result): boolean;
  /** A repeat may rightly get another answer, as a read does. So it has no twin and no replay. */
  answerVaries?: boolean;
  /** What its answer says is stored. */
  claims(result: Result): Claim[];
}

/** Makes the clients' operations, and writes down what they were told. */
export class Journal {
  readonly operations: Operation[] = [];
  /** Each operation of a batch counts; a replay does not. */
  readonly counts = new Tally();
  /** Once commits may be lost, clients name things that are gone, and no answer binds a replay. */
  mayHaveLosses = false;
  readonly #wire: Wire;
  readonly #random: Random;
  readonly #replayable: { operation: Operation; message: Message; isOnce: boolean }[] = [];

  constructor(wire: Wire, random: Random) {
    this.#wire = wire;
    this.#random = random;
  }

  /** Gives the first answer. Now and then it sends the request twice at once. */
  async perform<Result, Variables>(intent: Intent<Result, Variables>): Promise<Result> {
    const { kind, key, header, refusals = [], answerVaries } = intent;
    const startedAt = Date.now();
    const isOnce = header === 'once';
    const request =
      'request' in intent
        ? (intent.request as HttpRequest)
        : graphqlRequest(intent.document.toString(), intent.variables);
    const message = { ...request, idempotencyKey: header ? `${kind} ${key}` : undefined };
    const sends = !answerVaries && this.#random.chance(TWIN_SHARE) ? [message, message] : [message];
    const deliveries = await Promise.all(sends.map((one) => this.#wire.deliver(one)));
    const all = deliveries.map(({ answer }) => answer);
    // The document's type, or the request's, says what it is.
    const resultOf = (answer: Answer) => deliveries[all.indexOf(answer)]!.result as Result;
    const lasting = all.filter(
      (answer) => !(isOnce && isUnknown(answer)) && !intent.isPassing?.(resultOf(answer)),
    );
    if (
      !this.mayHaveLosses &&
      lasting.flatMap(typesOf).some((type) => type.endsWith('Error') && !refusals.includes(type))
    ) {
      this.#wire.surprises.push(`${JSON.stringify(all)} for ${describeMessage(message)}`);
    }

    const answers = lasting.length > 0 ? lasting : all.slice(0, 1);
    const result = resultOf(answers[0]!);
    // A refusal that is not stored does not bind a send that is still on its way.
    const isInDoubt =
      lasting.length === 0 && (all.some(isUnknown) || deliveries.some(({ hasStray }) => hasStray));
    const claims = intent
      .claims(result)
      .map((claim): Claim => (isInDoubt ? { ...claim, facts: 'unknown' } : claim));
    const operation = { kind, key, answers, startedAt, answeredAt: Date.now(), claims };
    this.operations.push(operation);
    this.counts.add(kind, answers[0]!.results.length);
    if (lasting.length > 0 && !answerVaries) this.#replayable.push({ operation, message, isOnce });
    return result;
  }

  /** Sends an answered request again: a recent one, which a fault may just have undone, or any. */
  async replay(random: Random) {
    const { length } = this.#replayable;
    const oldest = random.chance(0.5) ? Math.max(length - RECENT_OPERATIONS, 0) : 0;
    const chosen = this.#replayable[random.between(oldest, length - 1)];
    if (!chosen || this.mayHaveLosses) return;
    const { answer } = await this.#wire.deliver(chosen.message);
    // Such work commits before its response is stored. If that was lost, nothing is replayed.
    if (chosen.isOnce && isUnknown(answer)) return;
    chosen.operation.answers.push(answer);
  }
}

export function typesOf({ results }: Answer) {
  return results.map(({ __typename }) => String(__typename));
}

function isUnknown(answer: Answer) {
  return typesOf(answer).includes(OUTCOME_UNKNOWN.__typename);
}
