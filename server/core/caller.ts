import { Fault } from './errors/fault.ts';

/** Each includes the one before. */
export const ROLES = ['VIEWER', 'SERVICE', 'OPERATOR', 'ADMIN'] as const;
/** VIEWER, SERVICE, OPERATOR or ADMIN. Each includes the one before. */
export type Role = (typeof ROLES)[number];

export type CallerKind = 'ADMIN_TOKEN' | 'API_KEY' | 'OIDC';

/** Who sent a request: the admin token, an API key or a person who signed in. */
export interface Caller {
  /** The same for every token of one key, and of one person. */
  id: string;
  kind: CallerKind;
  name: string;
  /** How audit rows name the caller. */
  actor: string;
  role: Role;
  /** Null when the caller is not limited to tenants. */
  tenantIds: readonly string[] | null;
  /** Null when the caller is not limited to modules. */
  modules: readonly string[] | null;
  /** When the token that it came with stops working, if a time is set. */
  expiresAt: Date | null;
}

/**
 * Whose data an operation touches:
 * - a function takes the tenants from the arguments, and the caller must have them all;
 * - `filtered`: the resolver narrows what it reads with `visibleTenants`;
 * - `none`: the data has no tenant, so callers limited to tenants are refused.
 */
export type TenantRule<Args> = ((args: Args) => string | string[]) | 'filtered' | 'none';

export interface Access<Args> {
  role: Role;
  /** Required on a root field or a route. */
  tenants?: TenantRule<Args>;
}

/** Throws FORBIDDEN unless the caller has this role or a higher one. */
export function requireRole(caller: Caller, role: Role): void {
  if (ROLES.indexOf(caller.role) >= ROLES.indexOf(role)) return;
  throw new Fault('FORBIDDEN', `This needs the role ${role}, and this key has ${caller.role}.`);
}

export function mayUseModule({ modules }: Caller, module: string): boolean {
  return !modules || modules.includes(module);
}

export function requireModule(caller: Caller, module: string): void {
  if (mayUseModule(caller, module)) return;
  throw new Fault(
    'FORBIDDEN',
    `This needs the module ${module}, and this key is limited to others.`,
  );
}

function requireTenants(caller: Caller, tenantIds: string[]): void {
  if (caller.tenantIds && !new Set(caller.tenantIds).isSupersetOf(new Set(tenantIds))) {
    throw new Fault('FORBIDDEN', 'This key is limited to other tenants.');
  }
}

export function authorize<Args>(caller: Caller, { role, tenants }: Access<Args>, args: Args): void {
  requireRole(caller, role);
  if (!caller.tenantIds) return;
  if (typeof tenants === 'function') requireTenants(caller, [tenants(args)].flat());
  if (tenants === 'none') {
    throw new Fault('FORBIDDEN', 'This needs a key that is not limited to tenants.');
  }
}

/** The tenants that a filtered read may show: those asked for, or the caller's. Null means all. */
export function visibleTenants(
  caller: Caller,
  askedFor?: string | readonly string[] | null,
): string[] | null {
  if (askedFor == null) return caller.tenantIds && [...caller.tenantIds];
  const tenantIds = [askedFor].flat();
  requireTenants(caller, tenantIds);
  return tenantIds;
}
