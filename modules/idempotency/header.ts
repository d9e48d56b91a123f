import { Fault, UserError } from '../../server/index.ts';
import {
  type DocumentNode,
  didNothing,
  type ExecutionResult,
  GraphQLError,
  type GraphQLFormattedError,
  type Mutation,
  type Plugin,
  print,
  type RootOutcome,
} from '../../server/public/graphql.ts';
import { canonical } from './canonical.ts';
import type { Claims, Duplicate } from './claims.ts';
import { inProgress, isPassingRefusal, keyReused, outcomeUnknown } from './errors.ts';
import { besideTheWork, type Effect, inOneTransaction, type Work } from './protect.ts';
import type { Settings } from './settings.ts';

export const REPLAYED_HEADER = 'Idempotent-Replayed';
const MAX_KEY_LENGTH = 255;
const QUOTED = /^"((?:[^"\\]|\\["\\])*)"$/;

/** Bare, or a quoted string as in RFC 9651. */
export function parseKey(given: unknown): string {
  const text = typeof given === 'string' ? given.trim() : '';
  const key = text.startsWith('"')
    ? (QUOTED.exec(text)?.[1]?.replaceAll(/\\(.)/g, '$1') ?? '')
    : text;
  if (key.length <= MAX_KEY_LENGTH && /^[ -~]+$/.test(key)) return key;
  throw new Fault(
    'BAD_REQUEST',
    `An Idempotency-Key has 1 to ${MAX_KEY_LENGTH} printable ASCII characters, bare or in double quotes.`,
  );
}

function keyOf({ http, extensions, repeat }: Mutation): string | undefined {
  const given = [
    http?.header('idempotency-key'),
    extensions.idempotencyKey,
    extensions['Idempotency-Key'],
    repeat?.key,
  ];
  if (given.every((one) => one == null)) return undefined;
  const [key, other] = new Set(given.filter((one) => one != null).map(parseKey));
  if (other === undefined) return key;
  throw new Fault('BAD_REQUEST', 'This request has two different idempotency keys.');
}

type RootFields = ReturnType<Mutation['rootFields']>;

function areRepeatable(fields: RootFields): boolean {
  return fields.every(({ rules }) => rules.commitsItself === 'repeatable');
}

function isRefusal({ failed, answer }: RootOutcome): boolean {
  return failed || answer instanceof UserError;
}

/** What a response means for its key, by what became of each root field that ran. */
function effectOf(outcomes: RootOutcome[], fields: RootFields): Effect['kind'] {
  const failures = outcomes.filter(({ failed }) => failed);
  const changedNothing = ({ field, failed, answer }: RootOutcome): boolean =>
    failed
      ? didNothing(answer, fields.find(({ name }) => name === field)?.rules.commitsItself)
      : isPassingRefusal(answer);
  if (outcomes.every(changedNothing)) return 'none';
  // A repeat finishes what is repeatable, where a stored failure would never change.
  if (failures.length > 0 && areRepeatable(fields)) return 'uncertain';
  return failures.every(changedNothing) ? 'done' : 'uncertain';
}

function revive(stored: string): ExecutionResult {
  const { errors, ...result } = JSON.parse(stored) as { errors?: GraphQLFormattedError[] };
  const revived = errors?.map(({ message, locations, ...rest }) =>
    Object.assign(new GraphQLError(message, rest), { locations }),
  );
  return revived ? { errors: revived, ...result } : result;
}

/** Gives any mutation the `Idempotency-Key` header. */
export class HeaderPlugin implements Plugin {
  readonly #claims: Claims;
  readonly #settings: Settings;
  readonly #printed = new WeakMap<DocumentNode, string>();

  constructor(claims: Claims, settings: Settings) {
    this.#claims = claims;
    this.#settings = settings;
  }

  aroundMutation(
    mutation: Mutation,
    run: () => Promise<ExecutionResult>,
  ): Promise<ExecutionResult> {
    const key = keyOf(mutation);
    return key === undefined ? run() : this.#runOnce(key, mutation, run);
  }

  async #runOnce(
    key: string,
    mutation: Mutation,
    run: () => Promise<ExecutionResult>,
  ): Promise<ExecutionResult> {
    const { context, document, operationName, variables, repeat } = mutation;
    const fields = mutation.rootFields();
    const isOneTransaction = fields.length === 1 && !fields[0]?.rules.commitsItself;
    const claim = await this.#claims.claim(context, {
      key: canonical(['HEADER', context.caller.id, key]),
      fingerprint: canonical([this.#print(document), operationName, variables]),
      kind: 'HEADER',
      operation: [...new Set(fields.map(({ name }) => name))].join(', '),
      label: key,
      actor: context.caller.actor,
      freesOnLoss: isOneTransaction || areRepeatable(fields),
      // A key that expired between two attempts would let both take effect.
      expirySeconds: Math.max(this.#settings.headerExpirySeconds, repeat?.seconds ?? 0),
    });
    if ('state' in claim) return this.#answerRepeat(mutation, claim);
    if (repeat) repeat.isCovered = true;

    const work: Work<ExecutionResult> = {
      async run(transaction) {
        const response = await run();
        // Without the header, nothing would write what a refused resolver has left unflushed.
        if (context.rootOutcomes.some(isRefusal)) transaction?.em.clear();
        return response;
      },
      effectOf(response) {
        const kind = effectOf(context.rootOutcomes, fields);
        return kind === 'done' ? { kind, result: JSON.stringify(response) } : { kind };
      },
      // A field's failure is in the response. What is thrown may have come after any of them.
      didNothing: () => context.rootOutcomes.length === 0,
      keepsKey: true,
    };
    return isOneTransaction
      ? inOneTransaction(this.#claims, context, claim, work)
      : besideTheWork(this.#claims, context, claim, work);
  }

  /** Printing drops white space, commas and comments. */
  #print(document: DocumentNode): string {
    const printed = this.#printed.get(document) ?? print(document);
    this.#printed.set(document, printed);
    return printed;
  }

  #answerRepeat({ http }: Mutation, duplicate: Duplicate): ExecutionResult {
    switch (duplicate.state) {
      case 'RUNNING':
        throw inProgress();
      case 'UNKNOWN':
        throw outcomeUnknown();
      case 'OTHER_REQUEST':
        throw keyReused();
      case 'DONE': {
        const response = revive(duplicate.result() ?? '{}');
        http?.setHeader(REPLAYED_HEADER, 'true');
        return http ? response : { ...response, extensions: { idempotentReplayed: true } };
      }
    }
  }
}
