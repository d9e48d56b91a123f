import { createPrivateKey, createPublicKey, type KeyObject } from 'node:crypto';
import {
  audit,
  type Caller,
  type Cipher,
  type EntityManager,
  oneLine,
  parse,
  type Transaction,
  ValidationError,
  z,
} from '../../../server/index.ts';
import { omitNullish } from '../../../server/public/database.ts';
import { isBaseUrl } from '../../../server/public/http.ts';
import { Account } from '../entities.ts';

const PROVIDER = 'alipay';
const LIVE_GATEWAY = 'https://openapi.alipay.com/gateway.do';

export const OWN_KEY_ADVICE =
  "is the application's own public key: give Alipay's (支付宝公钥), which its console shows beside it";

/** Alipay's tools give keys as bare base64, so each of the PEM labels is tried around that. */
function readKey(
  text: string,
  labels: string[],
  read: (pem: string) => KeyObject,
): KeyObject | undefined {
  const base64 = text.replaceAll(/-----[A-Z ]+-----|\s/g, '');
  for (const label of labels) {
    try {
      const key = read(`-----BEGIN ${label}-----\n${base64}\n-----END ${label}-----`);
      const bits = key.asymmetricKeyDetails?.modulusLength ?? 0;
      if (key.asymmetricKeyType === 'rsa' && bits >= 2048) return key;
    } catch {
      // It may be of the next kind.
    }
  }
  return undefined;
}

function rsaKey(kind: 'PRIVATE' | 'PUBLIC'): z.ZodType<string, string> {
  const message = `must be an RSA ${kind.toLowerCase()} key of 2048 bits or more, as PEM or base64`;
  const [read, type] =
    kind === 'PRIVATE'
      ? ([createPrivateKey, 'pkcs8'] as const)
      : ([createPublicKey, 'spki'] as const);
  return z
    .string(message)
    .transform((text) => readKey(text, [`${kind} KEY`, `RSA ${kind} KEY`], read))
    .transform((key) => key?.export({ type, format: 'der' }).toString('base64') ?? '')
    .refine(Boolean, message);
}

export const accountRule = z.object({
  enabled: z.boolean().default(true),
  appId: oneLine(64),
  sellerId: oneLine(64),
  privateKey: rsaKey('PRIVATE'),
  alipayPublicKey: rsaKey('PUBLIC'),
  gatewayUrl: oneLine(1024)
    .refine(isBaseUrl, 'must be an HTTP or HTTPS URL with no user, space, query or fragment')
    .default(LIVE_GATEWAY),
});

export type AlipayAccount = z.output<typeof accountRule>;
export type AlipayAccountChange = { [Name in keyof AlipayAccount]?: AlipayAccount[Name] | null };
/** All that may be shown or audited. */
export type AlipayAccountView = Omit<AlipayAccount, 'privateKey' | 'alipayPublicKey'>;

/** With this mistake pay links work, but no callback or reply is believed. */
export function hasOwnPublicKey({ privateKey, alipayPublicKey }: AlipayAccount): boolean {
  const key = createPrivateKey({
    key: privateKey,
    encoding: 'base64',
    format: 'der',
    type: 'pkcs8',
  });
  const own = createPublicKey(key).export({ type: 'spki', format: 'der' });
  return own.toString('base64') === alipayPublicKey;
}

function applyChange(
  before: AlipayAccount | undefined,
  change: AlipayAccountChange,
): AlipayAccount {
  return parse(accountRule, { ...before, ...omitNullish(change) });
}

function checkKeys(account: AlipayAccount): void {
  if (hasOwnPublicKey(account)) throw ValidationError.at('alipayPublicKey', OWN_KEY_ADVICE);
}

function viewOf({ enabled, appId, sellerId, gatewayUrl }: AlipayAccount): AlipayAccountView {
  return { enabled, appId, sellerId, gatewayUrl };
}

/** Keeps the one Alipay account. It is read at each use, so a change holds everywhere at once. */
export class AlipayAccountStore {
  readonly #cipher: Cipher;

  constructor(cipher: Cipher) {
    this.#cipher = cipher;
  }

  /** With its keys in the clear. */
  async read(em: EntityManager): Promise<AlipayAccount | undefined> {
    const row = await em.findOne(Account, PROVIDER, { refresh: true });
    if (!row) return undefined;
    return { ...JSON.parse(this.#cipher.decrypt(row.sealedDetails)), enabled: row.enabled };
  }

  async view(em: EntityManager): Promise<AlipayAccountView | undefined> {
    const account = await this.read(em);
    return account && viewOf(account);
  }

  /** The account that `configure` would store. */
  async preview(em: EntityManager, change: AlipayAccountChange): Promise<AlipayAccount> {
    const account = applyChange(await this.read(em), change);
    checkKeys(account);
    return account;
  }

  async configure(
    transaction: Transaction,
    caller: Caller,
    change: AlipayAccountChange,
  ): Promise<AlipayAccountView> {
    // The first change has no row to lock. This mode lets readers through.
    await transaction.query('lock table payments_account in exclusive mode');
    const before = await this.read(transaction.em);
    const account = applyChange(before, change);
    const keys = ['privateKey', 'alipayPublicKey'] as const;
    const replaced = keys.filter((key) => account[key] !== before?.[key]);
    // An account that has the wrong key already can still be switched off.
    if (account.enabled || replaced.length > 0) checkKeys(account);
    const { enabled, ...details } = account;
    const sealedDetails = this.#cipher.encrypt(JSON.stringify(details));
    await transaction.em.upsert(Account, { provider: PROVIDER, enabled, sealedDetails });
    await audit(transaction, caller, {
      action: 'alipayConfigure',
      target: PROVIDER,
      before: before ? viewOf(before) : null,
      after: { ...viewOf(account), replaced },
    });
    return viewOf(account);
  }
}
