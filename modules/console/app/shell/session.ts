import { endVisit, session } from '../api/caller.ts';
import { query, tokenRefusal } from '../api/client.ts';
import { token } from '../api/socket.ts';
import { graphql } from '../generated/gql.ts';
import { go } from '../ui/address.ts';
import { dialog } from '../ui/dialog.tsx';
import { explainError } from '../ui/explain.ts';
import { language, t } from '../ui/language.ts';
import { notice } from '../ui/notice.tsx';
import { type Entry, loadEntries, register } from './modules.ts';
import type { Login } from './oidc.ts';
import { SIGNED_OUT_ITEM, STORAGE_PREFIX } from './storage.ts';

const TOKEN_ITEM = `${STORAGE_PREFIX}token`;
const LOGIN_ITEM = `${STORAGE_PREFIX}oidc`;

const WHO = graphql(`
  query Who { caller { name actor role tenantIds modules isLimitedToModules } }
`);

let login: Login | undefined;
let entries: Entry[] = [];
language.listen(() => register(entries));

/** Every view goes, and with it all that it had loaded. */
function clearScreen(next: { isChecking?: boolean; problem?: string }): void {
  endVisit();
  tokenRefusal.set(undefined);
  session.set(next);
  dialog.set(null);
  notice.set(undefined);
  entries = [];
  register(entries);
}

/** Another application on this origin may use the tab's storage too. */
function forgetTokens(): void {
  login?.stop();
  login = undefined;
  for (const item of Object.keys(sessionStorage)) {
    if (item.startsWith(STORAGE_PREFIX)) sessionStorage.removeItem(item);
  }
}

/** After a refused token the view stays in the URL, so that the person can go on there. */
export function signOut(problem?: string): void {
  forgetTokens();
  clearScreen({ problem });
  token.set(undefined);
  if (problem) return;
  go({}, 'replaceState');
  localStorage.setItem(SIGNED_OUT_ITEM, 'yes');
}

async function enter(bearer: string): Promise<void> {
  if (!/^[!-~]+$/.test(bearer)) throw new Error(t('That is not a token.', '这不是有效的令牌。'));
  token.set(bearer);
  const { caller } = await query(WHO, {});
  const loaded = await loadEntries(caller);
  // Somebody else has signed in meanwhile.
  if (token.get() !== bearer) return;
  session.set({ caller });
  entries = loaded;
  register(entries);
}

/** Says why, if it fails. */
async function attempt(work: () => Promise<void>): Promise<void> {
  if (session.get().caller) clearScreen({ isChecking: true });
  await work().catch((error: unknown) => {
    login?.stop();
    session.set({ problem: explainError(error) });
    token.set(undefined);
  });
}

/** The tab's storage keeps a token through a reload, and no longer. */
export function signIn(bearer: string): Promise<void> {
  if (bearer !== sessionStorage.getItem(TOKEN_ITEM)) forgetTokens();
  return attempt(async () => {
    await enter(bearer);
    if (token.get() === bearer) sessionStorage.setItem(TOKEN_ITEM, bearer);
  });
}

export function signInWithOidc(): Promise<void> {
  forgetTokens();
  sessionStorage.setItem(LOGIN_ITEM, 'yes');
  return attempt(async () => (await import('./oidc.ts')).beginLogin());
}

/** A link may carry a token in its fragment, which browsers send to no server. */
export async function restoreSession(): Promise<void> {
  const linked = new URLSearchParams(location.hash.slice(1)).get('token');
  if (linked) history.replaceState(null, '', location.pathname + location.search);
  else if (session.get().caller) return;
  const bearer = linked ?? sessionStorage.getItem(TOKEN_ITEM);
  if (bearer) return signIn(bearer);
  if (!sessionStorage.getItem(LOGIN_ITEM)) return session.set({});
  return attempt(async () => {
    const { resumeLogin } = await import('./oidc.ts');
    login = await resumeLogin((renewed) => session.get().caller && token.set(renewed));
    return login ? enter(login.token) : session.set({});
  });
}

/** It waits for an open dialog, which may be showing the token that replaced this one. */
async function signOutIfRefused(): Promise<void> {
  const refusal = tokenRefusal.get();
  if (!refusal) return;
  const isRenewed = login && session.get().caller && (await login.recover());
  if (tokenRefusal.get() !== refusal) return;
  if (isRenewed) tokenRefusal.set(undefined);
  else if (!dialog.get()) signOut(explainError(refusal));
}

tokenRefusal.listen(() => void signOutIfRefused());
dialog.listen(() => void signOutIfRefused());
