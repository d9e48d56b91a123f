import { randomInt } from 'node:crypto';
import { mutate, TestCarrier } from '../carrier.ts';
import type { Client } from '../client.ts';
import { answer, type Received, startReceiver } from '../receiver.ts';

export const USED_BYTES = 3 * 1024 * 1024;

/** An account with one SIM. Tests change it as the vendor would. */
export interface Account {
  iccid: string;
  /** In the vendor's own word. */
  status: string;
  isThrottling: boolean;
  /** The switches that it has taken. */
  switchCount: number;
  /** Ends a switch that the vendor finishes later. */
  finish?: () => void;
  tokens: Set<string>;
}

/** A stand-in for one vendor's API. docs/carriers.md says what each is written from. */
export interface Vendor {
  preset: string;
  path: string;
  /** The last is the password. */
  secrets: Record<string, string>;
  words: { active: string; stopped: string; neither: string };
  reply(account: Account, method: string, request: Received): [status: number, body: unknown];
}

export const newIccid = () => `89860${randomInt(1e13, 1e14)}`;

export function hasBasic({ headers }: Received, secrets: Record<string, string>) {
  return headers.authorization === `Basic ${btoa(Object.values(secrets).join(':'))}`;
}

export function isThisMonthStart(ms: number) {
  const now = new Date();
  return ms === Date.UTC(now.getUTCFullYear(), now.getUTCMonth());
}

export function protocolOf({ preset, secrets }: Vendor, changes: Record<string, string> = {}) {
  const all = Object.entries({ ...secrets, ...changes });
  return { preset, secrets: all.map(([name, value]) => ({ name, value })) };
}

export async function startStandIn(vendor: Vendor) {
  const account: Account = {
    iccid: newIccid(),
    status: vendor.words.active,
    isThrottling: false,
    switchCount: 0,
    tokens: new Set(),
  };
  const receiver = await startReceiver((response, received, count) => {
    const [status, body] = vendor.reply(account, response.req.method!, received);
    answer(status, body, { 'content-type': 'application/json' })(response, received, count);
  });
  return {
    account,
    receiver,
    baseUrl: receiver.url + vendor.path,
    [Symbol.asyncDispose]: () => receiver[Symbol.asyncDispose](),
  };
}

/** A stand-in, a carrier that has its preset, and its SIM as a registered card. */
export async function startVendor(admin: Client, vendor: Vendor, secrets?: Record<string, string>) {
  const standIn = await startStandIn(vendor);
  const { baseUrl, account } = standIn;
  const carrier = await TestCarrier.create(admin, {
    baseUrl,
    protocol: protocolOf(vendor, secrets),
  });
  await mutate(admin, 'cardCreate', { iccid: account.iccid, carrierId: carrier.id });
  return { ...standIn, carrier, iccid: account.iccid };
}

export const CARD_FACTS = `... on Card { state carrierState carrierReference phoneNumber usedBytes
  statusError { category } usageError { category } }`;

export function refresh(client: Client, iccid: string, checks = ['STATUS', 'USAGE']) {
  return mutate(client, 'cardRefresh', { iccid, checks }, CARD_FACTS);
}
