// What a definition of the right shape may still get wrong. Found at saving, it fails no call.
import { ValidationError } from '../../../../server/index.ts';
import { FETCH_TOKEN, LOOK_UP_CARD } from '../../operations.ts';
import { isObject, mapTexts } from '../json.ts';
import {
  type Auth,
  type Definition,
  headerName,
  type Operation,
  type RequestTemplate,
  type SuccessRules,
  type TokenAuth,
} from './definition.ts';
import { withVariant } from './request.ts';
import { hasPlaceholder, placeholdersIn } from './templates.ts';
import { isTimeFormat, TIME_FORMAT_RULE } from './times.ts';
import { TIMES } from './values.ts';

const EVERYWHERE = [...TIMES, 'requestNumber', 'uuid'];
const IN_SIGNED_TEXT = ['sorted', 'sortedQuery', 'body', 'method', 'path'];
const PARAMETERS = 'param.NAME';
const FACTS = ['state', 'pending', 'usedBytes', 'verified', 'reference', 'phoneNumber'] as const;
const FACT_OF_QUERY = new Map<string, (typeof FACTS)[number]>([
  ['QUERY_STATUS', 'state'],
  ['QUERY_USAGE', 'usedBytes'],
  ['QUERY_REAL_NAME', 'verified'],
]);

function hasSecret(templates: unknown): boolean {
  return /\{\{ *secret\./.test(JSON.stringify(templates));
}

/** The placeholders of what a sign-in gives. */
function tokenNamesOf(auth: Auth | undefined): string[] {
  if (auth?.kind !== 'TOKEN') return [];
  return ['token', ...Object.keys(auth.fetch.reply.values ?? {}).map((name) => `token.${name}`)];
}

class Checks {
  readonly issues: ValidationError['issues'] = [];
  readonly #definition: Definition;
  readonly #secrets: string[];
  readonly #inCalls: string[];

  constructor(definition: Definition, secretNames: readonly string[]) {
    this.#definition = definition;
    this.#secrets = secretNames.map((name) => `secret.${name}`);
    this.#inCalls = [PARAMETERS, ...tokenNamesOf(definition.auth)];
  }

  all(): void {
    const { auth, common, operations } = this.#definition;
    this.#templates(common, ['common'], this.#inCalls);
    if (auth) this.#auth(auth, ['auth']);
    for (const [name, operation] of Object.entries(operations)) this.#operation(name, operation);
  }

  #operation(name: string, { reply, byState, ...request }: Operation): void {
    const path = ['operations', name];
    if (name === FETCH_TOKEN) this.#refuse(path, "is the name of the token's own request");
    const { auth } = this.#definition;
    const before = this.issues.length;
    this.#request(request, auth, path, this.#inCalls);
    // Each variant would repeat the mistakes of the request that it changes.
    const variants = this.issues.length === before ? Object.entries(byState ?? {}) : [];
    for (const [word, variant] of variants) {
      this.#request(withVariant(request, variant), auth, [...path, 'byState', word], this.#inCalls);
    }
    if (name === LOOK_UP_CARD && !(reply.reference ?? reply.phoneNumber ?? reply.state)) {
      this.#refuse([...path, 'reply'], 'needs a reference, a phoneNumber or a state');
    }
    this.#verdict(reply, [...path, 'reply']);
    const fact = FACT_OF_QUERY.get(name);
    if (fact && !reply[fact]) this.#refuse([...path, 'reply', fact], `is required for ${name}`);
    if (reply.states && !reply.state) this.#refuse([...path, 'reply', 'states'], 'needs a state');
    if (reply.data && FACTS.some((one) => reply[one])) {
      this.#refuse([...path, 'reply', 'data'], `cannot be given beside ${FACTS.join(', ')}`);
    }
  }

  #request(request: RequestTemplate, auth: Auth | undefined, path: string[], more: string[]): void {
    const { method, json, form } = request;
    this.#templates(request, path, more);
    if (json && form) this.#refuse(path, 'must have json or form, not both');
    if (method === 'GET' && (json ?? form)) this.#refuse(path, 'must have no body, as it is a GET');
    for (const one of [auth, auth?.kind === 'TOKEN' ? auth.signature : undefined]) {
      if (one && 'in' in one && one.in === 'BODY' && !form && !isObject(json)) {
        this.#refuse(path, `must have a form or a JSON object, to carry ${one.name}`);
      }
      // Such a signature would leave the body unsigned.
      if (one && 'text' in one && Array.isArray(json) && hasPlaceholder(one.text, 'sorted')) {
        this.#refuse([...path, 'json'], 'must be an object, as a list has no names to sort');
      }
    }
  }

  #verdict(own: SuccessRules, path: string[]): void {
    const { success, code, message } = { ...this.#definition.reply, ...own };
    if (!success) this.#refuse([...path, 'success'], 'is required, here or in the shared reply');
    if (!code && !message) this.#refuse(path, 'needs a code or a message, to know a refusal by');
  }

  /** `tokens` are the placeholders of a sign-in, for a signature that goes with a token. */
  #auth(auth: Auth, path: string[], tokens: string[] = []): void {
    if ('text' in auth && auth.in === 'BODY' && hasPlaceholder(auth.text, 'body')) {
      this.#refuse([...path, 'in'], 'must be HEADER or QUERY, as the body is signed as it is sent');
    }
    if ('in' in auth && auth.in === 'HEADER' && !headerName.safeParse(auth.name).success) {
      this.#refuse([...path, 'name'], 'must be the name of a header that can be set');
    }
    switch (auth.kind) {
      case 'HEADER':
        return this.#credential(auth.value, [...path, 'value']);
      case 'BASIC':
        this.#templates({ user: auth.user, password: auth.password }, path, []);
        return this.#needsSecret([auth.user, auth.password], [...path, 'password']);
      case 'HMAC':
        this.#templates(auth.text, [...path, 'text'], [...IN_SIGNED_TEXT, ...tokens]);
        return this.#credential(auth.key, [...path, 'key'], tokens);
      case 'DIGEST':
        return this.#credential(auth.text, [...path, 'text'], [...IN_SIGNED_TEXT, ...tokens]);
      case 'TOKEN':
        return this.#token(auth, path);
    }
  }

  #token(token: TokenAuth, path: string[]): void {
    const { value, fetch, signature } = token;
    const tokens = tokenNamesOf(token);
    const { auth, reply, baseUrl: _, ...request } = fetch;
    const at = [...path, 'fetch'];
    this.#templates(value, [...path, 'value'], tokens);
    if (signature) this.#auth(signature, [...path, 'signature'], tokens);
    if (!hasPlaceholder(value, 'token')) this.#refuse([...path, 'value'], 'must have {{token}}');
    this.#request(request, auth, at, []);
    if (reply.success) this.#verdict(reply, [...at, 'reply']);
    if (auth) this.#auth(auth, [...at, 'auth']);
    else this.#needsSecret(request, at);
  }

  #credential(template: string, path: string[], more: string[] = []): void {
    this.#templates(template, path, more);
    const hasToken = more.some(
      (name) => name.startsWith('token') && hasPlaceholder(template, name),
    );
    if (!hasToken) this.#needsSecret(template, path);
  }

  /** The definition is stored and shown as it is, so a password must not be written into it. */
  #needsSecret(templates: unknown, path: string[]): void {
    if (!hasSecret(templates)) this.#refuse(path, 'must name a secret, as in {{secret.NAME}}');
  }

  #templates(templates: unknown, start: string[], more: string[]): void {
    const known = [...more, ...EVERYWHERE, ...this.#secrets];
    const check = (template: string, path: string[]): void => {
      const placeholders = placeholdersIn(template);
      if (!placeholders) this.#refuse(path, 'has a {{ that begins no placeholder');
      for (const { name, format } of placeholders ?? []) {
        if (format && !TIMES.includes(name)) {
          this.#refuse(path, `gives a format to ${name}, which is not a time`);
        } else if (format && !isTimeFormat(format)) {
          this.#refuse(path, `has the format ${format}, which ${TIME_FORMAT_RULE}`);
        }
        if (known.includes(/^param\../.test(name) ? PARAMETERS : name)) continue;
        this.#refuse(path, `has {{${name}}}, but can have only ${known.join(', ')}`);
      }
    };
    mapTexts(templates, check, start);
  }

  #refuse(path: string[], message: string): void {
    this.issues.push({ path, message });
  }
}

export function checkDefinition(definition: Definition, secretNames: readonly string[]): void {
  const checks = new Checks(definition, secretNames);
  checks.all();
  if (checks.issues.length > 0) throw new ValidationError(checks.issues);
}
