import { randomInt } from 'node:crypto';
import { parse } from 'csv-parse/sync';
import { TestCarrier } from '../support/carrier.ts';
import type { Client, Untyped } from '../support/client.ts';
import { exportFile, importFile } from '../support/files.ts';
import { until } from '../support/until.ts';

type Options = Parameters<typeof exportFile>[2];

/** A list is the rows below the usual header. It waits its turn, as an instance takes two at once. */
export function importCards(
  client: Client,
  csv: string | string[],
  options?: Options,
): Promise<Untyped> {
  const file = typeof csv === 'string' ? csv : ['iccid,carrier,state', ...csv];
  return until('the import is admitted', async () => {
    const reply = await importFile(client, 'cards', file, options);
    return reply.code !== 'OVERLOADED' && reply;
  });
}

export async function exportRows(client: Client, name: string, options?: Options) {
  return parse<Record<string, string>>((await exportFile(client, name, options)).text, {
    columns: true,
  });
}

/** A carrier of a test's own, and ICCIDs that no other test has. */
export async function newFleet(client: Client, name?: string) {
  const { id, code } = await TestCarrier.create(client, name ? { name } : {});
  const stem = `8986${randomInt(1e10, 1e11)}`;
  return {
    id,
    code,
    stem,
    iccid: (number: number) => stem + String(number).padStart(5, '0'),
    states: async () =>
      (await exportRows(client, 'cards', { carrier: id })).map(({ state }) => state),
  };
}
