// A configuration file names a carrier by its code, as ids differ between deployments.
import { type EntityManager, query, ValidationError } from '../../../server/index.ts';

/** By id. */
export async function readCarrierCodes(em: EntityManager): Promise<Map<string, string>> {
  const rows = await query<{ id: string; code: string }>(
    em,
    'select id, code from gateway_carrier',
  );
  return new Map(rows.map(({ id, code }) => [id, code]));
}

export async function carrierIdOf(em: EntityManager, code: string): Promise<string> {
  const sql = 'select id from gateway_carrier where code = $1';
  const [row] = await query<{ id: string }>(em, sql, [code]);
  if (!row) throw ValidationError.at('carrier', 'must be the code of a carrier that exists');
  return row.id;
}
