// A form that is sent again after a lost reply must carry the keys of its first try.
import { RequestError } from './errors.ts';
import { installation } from './installation.ts';

const keys = new Map<string, string>();
let isInForm = false;

/** A random id for a request. Unlike `crypto.randomUUID`, it needs no HTTPS. */
export function randomId(): string {
  return `console-${crypto.getRandomValues(new Uint32Array(4)).join('-')}`;
}

/**
 * `request` is the same text for the same request. Outside a form the key is left to the client, or a
 * click an hour later would be shown the old answer. A refusal is stored, so it ends its key.
 */
export async function withKey<Result>(
  request: string,
  send: (key: string | undefined) => Promise<Result>,
): Promise<Result> {
  // A server that would ignore a key refuses a mutation that comes with one.
  if (!isInForm || !installation.keepsKeys) return send(undefined);
  const key = keys.get(request) ?? randomId();
  keys.set(request, key);
  try {
    return await send(key);
  } catch (error) {
    if (!(error instanceof RequestError)) keys.delete(request);
    throw error;
  }
}

/** Also if a later mutation of the form fails, the earlier ones are not done again. */
export async function keepingKeys<Result>(submit: () => Promise<Result>): Promise<Result> {
  isInForm = true;
  try {
    return await submit();
  } finally {
    isInForm = false;
  }
}

/** What the person does next is a new request, even if it looks the same. */
export function forgetKeys(): void {
  keys.clear();
}
