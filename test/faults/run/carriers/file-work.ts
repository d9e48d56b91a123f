import type { Actor, Work } from '../actor.ts';
import { exportRequest, readJson } from '../routes.ts';
import type { Carriers } from './carriers.ts';
import type { Notes } from './history.ts';

const CARDS_OF_A_FILE = 5;
const HEADER = 'iccid,carrier,state,labels,allowance_bytes';

export const CARD_EXPORTS = ['cards', 'switches', 'switch-requests', 'usage'] as const;

export interface CardExport {
  name: (typeof CARD_EXPORTS)[number];
  filter: Record<string, string>;
  column: string;
  expected: string[];
}

export async function exportRows(actor: Actor, notes: Notes, wanted: CardExport) {
  const { name, filter, column, expected } = wanted;
  const result = await actor.perform({
    kind: `${name} export`,
    key: actor.newKey(),
    request: exportRequest(name, filter, column),
    // A later one may have more.
    isPassing: () => true,
    claims: () => [],
  });
  const shown = 'lines' in result ? result.lines.toSorted() : [result.__typename];
  notes.cardExports.push({ name, expected: expected.toSorted(), shown });
}

const readImport = readJson(({ duplicated, counts }) => ({ duplicated, counts }));

export interface CardFile {
  /** Of its new cards. */
  carrierId: string;
  lastRow?: string;
  isBad?: boolean;
}

/** Imports a few new cards, which have the import's id as their label, and then exports them. */
export async function importCards(actor: Actor, notes: Notes, file: CardFile) {
  const { carrierId, lastRow = '', isBad = false } = file;
  const own = actor.newKey();
  const key = `import-${own}`;
  const [client, count] = own.split('-') as [string, string];
  const stem = `8987${client.padStart(4, '0')}${count.padStart(11, '0')}`;
  const iccids = Array.from({ length: CARDS_OF_A_FILE }, (_, index) => `${stem}${index + 1}`);
  const rows = iccids.map((iccid) => `${iccid},${carrierId},ACTIVE,${key},`);
  await actor.perform({
    kind: 'cards import',
    key,
    request: {
      path: `/imports/cards?importId=${key}&trustZeros=true`,
      headers: { 'content-type': 'text/csv' },
      body: [HEADER, ...rows, lastRow].join('\n'),
      read: readImport,
    },
    refusals: isBad ? ['ValidationError'] : [],
    claims(result) {
      const made = 'counts' in result && { iccids, count: result.counts.created };
      return [
        { kind: 'importedCards', key, facts: made || 'absent' },
        { kind: 'cardImportAudit', key, facts: made ? {} : 'absent' },
      ];
    },
  });
  const expected = isBad ? [] : iccids;
  await exportRows(actor, notes, {
    name: 'cards',
    filter: { label: key },
    column: 'iccid',
    expected,
  });
}

export function importWork({ reported: { id: carrierId } }: Carriers, notes: Notes): Work {
  const bad = { carrierId, lastRow: `no ICCID,${carrierId},ACTIVE,,`, isBad: true };
  return async (actor) => [
    [0.3, () => importCards(actor, notes, { carrierId })],
    [0.6, () => importCards(actor, notes, bad)],
  ];
}
