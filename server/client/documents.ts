import { type DocumentNode, print } from 'graphql';

/** Text, a `TypedDocumentNode`, or GraphQL Code Generator's `TypedDocumentString`. */
export type ClientDocument<Data = unknown, Variables = Record<string, unknown>> =
  string | { __apiType?: (variables: Variables) => Data; toString(): string };

const printed = new WeakMap<object, string>();

export function textOf(document: ClientDocument<unknown, never>): string {
  if (typeof document === 'string' || !('definitions' in document)) return document.toString();
  const text = printed.get(document) ?? print(document as unknown as DocumentNode);
  printed.set(document, text);
  return text;
}

/** A copy as it is sent, so that a repeat is the same request whatever becomes of the original. */
export function snapshotOf(variables: unknown): Record<string, unknown> {
  return JSON.parse(JSON.stringify(variables ?? {})) as Record<string, unknown>;
}

const TOKENS = /"""(?:\\"""|[^])*?"""|"(?:\\.|[^"\\])*"|#[^\n\r]*|[{}()]|\w+/g;

/** By the first word of each definition. It spares a browser GraphQL's parser. */
export function isMutation(text: string): boolean {
  let depth = 0;
  let isFirstWord = true;
  for (const [token] of text.matchAll(TOKENS)) {
    if (token.startsWith('"') || token.startsWith('#')) continue;
    if (isFirstWord && token === 'mutation') return true;
    if (token === '{' || token === '(') depth++;
    if (token === '}' || token === ')') depth--;
    isFirstWord = token === '}' && depth === 0;
  }
  return false;
}
