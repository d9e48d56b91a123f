export interface LoginConfig {
  issuer: string;
  audience: string;
  clientId: string | null;
  scopes: string[];
}

/** Null unless people can sign in through OIDC. */
export async function readLoginConfig(): Promise<LoginConfig | null> {
  const { oidc } = (await (await fetch('auth/config')).json()) as { oidc: LoginConfig | null };
  return oidc?.clientId ? oidc : null;
}
