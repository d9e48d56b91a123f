import type { OutboundResponse } from '../../../../server/public/http.ts';
import { parseJson } from '../json.ts';
import type { Reply, TokenGrant } from '../protocol.ts';
import { parseXml } from '../xml.ts';
import { categoryOf } from './categories.ts';
import type { Operation, SuccessRules, TokenAuth } from './definition.ts';
import { type Expression, type Search, searchIn } from './expressions.ts';

const MAX_QUOTED_LENGTH = 80;

function misread(name: string, value: unknown, expected: string): Error {
  const quoted = JSON.stringify(value).slice(0, MAX_QUOTED_LENGTH).toWellFormed();
  return new Error(`${name} gave ${quoted}, not ${expected}.`);
}

function asText(value: unknown): string | null {
  return ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : null;
}

/** Carriers often send numbers as text. */
function asAmount(value: unknown): number | null {
  const number = typeof value === 'string' && /^\d+(\.\d+)?$/.test(value) ? Number(value) : value;
  return typeof number === 'number' && number >= 0 && number <= Number.MAX_SAFE_INTEGER
    ? number
    : null;
}

/** A gateway in front of a carrier that speaks XML often writes its own errors in JSON. */
function parseBody(body: string, format: SuccessRules['format']): unknown {
  const json = parseJson(body);
  return json === undefined && format === 'XML' ? parseXml(body) : json;
}

function searchOf(answer: OutboundResponse, { format = 'JSON' }: SuccessRules): Search {
  const body = answer.body.trim() === '' ? null : parseBody(answer.body, format);
  // Else a proxy's page would pass for a success wherever that is read from the status.
  if (body !== undefined) return searchIn(body, answer);
  throw new Error(format === 'XML' ? 'The reply is not plain XML.' : 'The reply is not JSON.');
}

function wordsOf(
  rules: SuccessRules,
  search: Search,
  status: number,
): Pick<Reply, 'code' | 'message'> & { isWorded: boolean } {
  const code = asText(search('code', rules.code));
  const message = asText(search('message', rules.message)) ?? '';
  const isWorded = code !== null || (message !== '' && (!rules.code || status >= 400));
  return { code, message, isWorded };
}

function verdictOf(rules: SuccessRules, search: Search, status: number): Omit<Reply, 'data'> {
  const succeeded = search('success', rules.success);
  if (typeof succeeded !== 'boolean') throw misread('success', succeeded, 'true or false');
  const { code, message, isWorded } = wordsOf(rules, search, status);
  // `success` is also false for JSON that is not the carrier's at all, and that refuses nothing.
  if (!succeeded && !isWorded)
    throw new Error('success gave false, but the reply has no code to show a refusal.');
  return {
    succeeded,
    code,
    message,
    category: succeeded ? undefined : categoryOf(rules.categories, search),
  };
}

function factsOf(rules: Operation['reply'], search: Search): Pick<Reply, 'data' | 'notes'> {
  const data: Record<string, unknown> = {};
  const notes: string[] = [];
  const read = (
    name: 'state' | 'usedBytes' | 'verified' | 'reference' | 'phoneNumber',
    expected: string,
    /** Undefined for a value that it cannot read. */
    convert: (value: unknown) => unknown,
  ): void => {
    if (!rules[name]) return;
    try {
      const value = search(name, rules[name]);
      const converted = convert(value);
      data[name] = converted ?? null;
      if (converted === undefined) notes.push(misread(name, value, expected).message);
    } catch (error) {
      data[name] = null;
      notes.push((error as Error).message);
    }
  };
  const states = new Map(Object.entries(rules.states ?? { ACTIVE: 'ACTIVE', STOPPED: 'STOPPED' }));
  if (rules.state) Object.assign(data, { state: null, carrierState: null });
  read('state', `one of ${[...states.keys()].join(', ')}`, (value) => {
    const word = asText(value) ?? '';
    data.carrierState = word || null;
    const state = states.get(word);
    // Only a listed word: of any other, nobody knows whether a change is under way.
    if (state === null) data.atRest = true;
    return state === 'CHANGING' ? null : state;
  });
  read('usedBytes', 'a number of 0 or more', (value) => {
    const bytes = asAmount(value);
    return bytes === null ? undefined : Math.round(bytes);
  });
  read('verified', 'true or false', (value) => (typeof value === 'boolean' ? value : undefined));
  for (const name of ['reference', 'phoneNumber'] as const) {
    read(name, 'a text or a number', (value) => {
      if (value === null || value === '') return null;
      return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
    });
  }
  if (rules.pending) {
    // Unlike the others, this decides whether a switch is done: unread, it leaves that open.
    const pending = search('pending', rules.pending) ?? false;
    if (typeof pending !== 'boolean') throw misread('pending', pending, 'true or false');
    data.pending = pending;
  }
  return { data: Object.keys(data).length > 0 ? data : null, notes };
}

export function readReply(rules: Operation['reply'], answer: OutboundResponse): Reply {
  const search = searchOf(answer, rules);
  const verdict = verdictOf(rules, search, answer.status);
  if (!verdict.succeeded) return { ...verdict, data: null };
  return {
    ...verdict,
    ...(rules.data ? { data: search('data', rules.data) } : factsOf(rules, search)),
  };
}

type TokenRules = TokenAuth['fetch']['reply'];

/** Without a `success` of its own, a sign-in has succeeded if it gave a token. */
function signInVerdictOf(rules: TokenRules, search: Search, status: number): Omit<Reply, 'data'> {
  if (rules.success) return verdictOf(rules, search, status);
  let note = 'token gave no text.';
  try {
    const isGiven = status < 300 && asText(search('token', rules.token));
    if (isGiven) return { succeeded: true, code: null, message: '' };
  } catch (error) {
    // An expression for a token need not fit a refusal.
    note = (error as Error).message;
  }
  const { code, message, isWorded } = wordsOf(rules, search, status);
  if (!isWorded) throw new Error(note);
  return {
    succeeded: false,
    code,
    message,
    category: categoryOf(rules.categories, search),
    notes: [note],
  };
}

export function readToken(rules: TokenRules, answer: OutboundResponse): Reply<TokenGrant | null> {
  const search = searchOf(answer, rules);
  const verdict = signInVerdictOf(rules, search, answer.status);
  if (!verdict.succeeded) return { ...verdict, data: null };
  const textOf = (name: string, expression: Expression): string => {
    const text = asText(search(name, expression));
    if (!text) throw new Error(`${name} gave no text.`);
    return text;
  };
  const token = textOf('token', rules.token);
  const more = rules.values && {
    values: Object.fromEntries(
      Object.entries(rules.values).map(([name, one]) => [name, textOf(`values.${name}`, one)]),
    ),
  };
  const expiresInSeconds = asAmount(search('expiresInSeconds', rules.expiresInSeconds));
  const isUnread = rules.expiresInSeconds && !expiresInSeconds;
  const notes = isUnread ? ['expiresInSeconds gave no number above 0.'] : [];
  return { ...verdict, data: { token, ...more, expiresInSeconds }, notes };
}

/** A rejection need not be JSON: its status or headers may say it all. */
export function isRejected(
  rejected: Expression | undefined,
  answer: OutboundResponse,
  format: SuccessRules['format'],
): boolean {
  return searchIn(parseBody(answer.body, format) ?? null, answer)('rejected', rejected) === true;
}
