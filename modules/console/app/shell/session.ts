import { query, tokenRefusal } from '../api/client.ts';
import { token } from '../api/socket.ts';
import { Store } from '../api/store.ts';
import { graphql } from '../generated/gql.ts';
import type { Role, WhoQuery } from '../generated/graphql.ts';
import { dialog } from '../ui/dialog.tsx';
import { t } from '../ui/language.ts';

const TOKEN_ITEM = 'ballast.token';
const LOGIN_ITEM = 'ballast.oidc';
const ROLES: Role[] = ['VIEWER', 'SERVICE', 'OPERATOR', 'ADMIN'];

const WHO = graphql(`
  query Who { caller { name role tenantIds modules isLimitedToModules } }
`);

export const session = new Store<{
  isChecking?: boolean;
  caller?: WhoQuery['caller'];
  problem?: string;
}>({ isChecking: true });

export function may(role: Role): boolean {
  const { caller } = session.get();
  return caller !== undefined && ROLES.indexOf(caller.role) >= ROLES.indexOf(role);
}

/** Whether a module is on, and open to the caller. */
export function has(module: string): boolean {
  return session.get().caller?.modules.includes(module) ?? false;
}

/** Data without a tenant is hidden from a caller that is limited to some. */
export function seesAll(module: string): boolean {
  return has(module) && !session.get().caller?.tenantIds;
}

/** The tab's storage keeps a token through a reload, and no longer. */
export function signOut(problem?: string): void {
  sessionStorage.clear();
  session.set({ problem });
  token.set(undefined);
}

async function enter(bearer: string): Promise<void> {
  if (!/^[!-~]+$/.test(bearer)) throw new Error(t('That is not a token.', '这不是有效的令牌。'));
  token.set(bearer);
  session.set({ caller: (await query(WHO, {})).caller });
}

/** Says why, if it fails. */
async function attempt(work: () => Promise<void>): Promise<void> {
  await work().catch((error: Error) => {
    session.set({ problem: error.message });
    token.set(undefined);
  });
}

export function signIn(bearer: string): Promise<void> {
  return attempt(async () => {
    await enter(bearer);
    sessionStorage.setItem(TOKEN_ITEM, bearer);
  });
}

export function signInWithOidc(): Promise<void> {
  sessionStorage.setItem(LOGIN_ITEM, 'yes');
  return attempt(async () => (await import('./oidc.ts')).beginLogin());
}

/** A link may carry a token in its fragment, which browsers send to no server. */
export async function restoreSession(): Promise<void> {
  const linked = new URLSearchParams(location.hash.slice(1)).get('token');
  if (linked) history.replaceState(null, '', location.pathname + location.search);
  const bearer = linked ?? sessionStorage.getItem(TOKEN_ITEM);
  if (bearer) return signIn(bearer);
  if (!sessionStorage.getItem(LOGIN_ITEM)) return session.set({});
  return attempt(async () => {
    const { resumeLogin } = await import('./oidc.ts');
    const first = await resumeLogin((renewed) => session.get().caller && token.set(renewed));
    return first ? enter(first) : session.set({});
  });
}

/** It waits for an open dialog, which may be showing the token that replaced this one. */
function signOutIfRefused(): void {
  const refusal = tokenRefusal.get();
  if (!refusal || dialog.get()) return;
  tokenRefusal.set(undefined);
  signOut(refusal.message);
}

tokenRefusal.listen(signOutIfRefused);
dialog.listen(signOutIfRefused);
