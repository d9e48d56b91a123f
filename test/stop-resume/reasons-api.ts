import { mutate } from '../support/carrier.ts';
import type { Client, Untyped } from '../support/client.ts';

export async function reasonsOf(client: Client, iccid: string): Promise<Untyped[]> {
  const { card } = await client.data(
    `{ card(iccid: "${iccid}") { stopReasons { kind actor note at endsAt isOwn } } }`,
  );
  return card.stopReasons;
}

export async function kindsOf(client: Client, iccid: string): Promise<string[]> {
  return (await reasonsOf(client, iccid)).map(({ kind }) => kind);
}

export function setAllowance(client: Client, iccid: string, allowanceBytes: number) {
  return mutate(client, 'cardUpdate', { iccid, allowanceBytes });
}

/** Gives the card an allowance, and a reading that is over it. */
export async function exceed(client: Client, iccid: string) {
  await setAllowance(client, iccid, 1000);
  await mutate(client, 'cardUsageReport', { iccid, usedBytes: 2000, measuredAt: new Date() });
}

export const raise = (client: Client, iccid: string) => setAllowance(client, iccid, 1e9);
