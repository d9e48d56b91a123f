import { randomUUID } from 'node:crypto';
import { mutate } from '../support/carrier.ts';
import type { Client, Untyped } from '../support/client.ts';

const COUNTS = `id cardCount pendingCount skippedCount skippedCounts { reason count } finished
  progress { state count } skipped(first: 5) { nodes { iccid reason } }`;

/** The counts as objects, without zeros. */
function tidy({ progress = [], skippedCounts = [], ...rest }: Untyped): Untyped {
  const counted = (rows: Untyped[], key: string) =>
    Object.fromEntries(rows.flatMap((row) => (row.count > 0 ? [[row[key], row.count]] : [])));
  return { ...rest, progress: counted(progress, 'state'), skips: counted(skippedCounts, 'reason') };
}

export async function startBulk(client: Client, action: string, input: object): Promise<Untyped> {
  const whole = { requestId: randomUUID(), action, ...input };
  return tidy(await mutate(client, 'cardBulkSwitch', whole, `... on BulkSwitch { ${COUNTS} }`));
}

export async function cancelBulk(client: Client, id: string): Promise<Untyped> {
  const { result } =
    await client.data(`mutation { result: cardBulkSwitchCancel(input: { id: "${id}" }) {
    __typename ... on UserError { message } ... on BulkSwitch { ${COUNTS} } } }`);
  return tidy(result);
}

export async function readBulk(client: Client, id: string): Promise<Untyped> {
  const { bulkSwitch } = await client.data(`{ bulkSwitch(id: "${id}") { ${COUNTS} } }`);
  return bulkSwitch && tidy(bulkSwitch);
}

export async function previewBulk(client: Client, action: string, input: object): Promise<Untyped> {
  const { preview } = await client.data(
    `query ($action: SwitchAction!, $iccids: [String!], $filter: CardFilter, $allCards: Boolean, $skipAlreadyInState: Boolean) {
      preview: bulkSwitchPreview(action: $action, iccids: $iccids, filter: $filter, allCards: $allCards,
          skipAlreadyInState: $skipAlreadyInState) {
        cardCount alreadyInState skipAlreadyInState wouldSupersede wouldStayStopped skippedCount
        skippedCounts { reason count } skipped { iccid reason } } }`,
    { action, ...input },
  );
  return tidy(preview);
}

/** Registers cards `${stem}1000000` and up. The import is tested elsewhere, and slower. */
export const ADD_CARDS = `
  insert into stop_resume_card (id, iccid, carrier_id, state)
  select gen_random_uuid(), $2::text || (1000000 + index), $1, $4 from generate_series(0, $3::integer - 1) as index`;
