import type { Client, Untyped } from './client.ts';

/** A zone in which it is about noon, so that no day or month ends during a test. */
export function noonZone() {
  const hoursBehind = new Date().getUTCHours() - 12;
  return `Etc/GMT${hoursBehind < 0 ? '' : '+'}${hoursBehind}`;
}

export function daily(maxCalls: number, reservedCalls?: number) {
  return [{ period: 'DAY' as const, maxCalls, reservedCalls }];
}

export async function quotasOf(client: Client, groupId: string): Promise<Untyped[]> {
  const { limitGroup } = await client.data(
    `{ limitGroup(id: "${groupId}") { quotas {
      period maxCalls reservedCalls usedCalls remainingCalls remainingNormalCalls resetsAt timeZone } } }`,
  );
  return limitGroup.quotas;
}
