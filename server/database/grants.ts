import type { Transaction } from './transaction.ts';

// A role that may only read by default, as for reports, is left alone, and so is the owner's member.
const REVOKES = `
  with recursive ours(oid) as (
    select oid from pg_class
    where relkind in ('r', 'p', 'v', 'S') and (
      xmin = pg_current_xact_id_if_assigned()::xid
      or oid in (select to_regclass(name) from json_array_elements_text($1::text::json) as name)
      or relnamespace = to_regnamespace($2::text))
    union
    select objid from ours join pg_depend on refobjid = ours.oid and deptype in ('a', 'i')
    where classid = 'pg_class'::regclass and refclassid = 'pg_class'::regclass
  )
  select distinct format('revoke all on %s from %s cascade', class.oid::regclass,
    case held.grantee when 0 then 'public' else held.grantee::regrole::text end) as sql
  from ours join pg_class as class using (oid), aclexplode(relacl) as held
  where pg_has_role(relowner, 'usage')
    and held.privilege_type in ('INSERT', 'UPDATE', 'DELETE', 'TRUNCATE', 'TRIGGER', 'USAGE')
    and case held.grantee when 0 then true else not pg_has_role(held.grantee, relowner, 'member') end
    and (held.grantee, held.privilege_type) in (
      select grantee, privilege_type from pg_default_acl, aclexplode(defaclacl)
      where defaclrole = relowner and defaclnamespace in (0, relnamespace)
        and defaclobjtype in ('r', 'S'))`;

/**
 * Takes tables away from the roles that ALTER DEFAULT PRIVILEGES lets write to them: those that this
 * transaction made or altered, any that are named, and their partitions and sequences.
 */
export async function revokeDefaultGrants(
  transaction: Transaction,
  { tables = [], schema }: { tables?: string[]; schema?: string } = {},
): Promise<void> {
  const revokes = await transaction.query<{ sql: string }>(REVOKES, [
    JSON.stringify(tables),
    schema ?? null,
  ]);
  for (const { sql } of revokes) await transaction.query(sql);
}
