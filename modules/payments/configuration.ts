import {
  type ConfigContext,
  ConfigSecret,
  type ConfigSection,
  configSecret,
  configSection,
  z,
} from '../../server/index.ts';
import { type AlipayAccountStore, accountRule } from './providers/alipay-account.ts';

const fields = accountRule.shape;

const accountItem = z.object({
  provider: z.literal('alipay').describe('Whose account it is.'),
  enabled: fields.enabled.describe('Whether it takes new payments.'),
  appId: fields.appId.describe("The application's id at Alipay."),
  sellerId: fields.sellerId.describe("The merchant's id, which callbacks must name."),
  privateKey: configSecret.describe("The application's RSA key, as PEM or base64."),
  alipayPublicKey: configSecret.describe("Alipay's RSA public key, as PEM or base64."),
  gatewayUrl: fields.gatewayUrl.describe('Where buyers and calls go.'),
});

export function accountsSection(store: AlipayAccountStore): ConfigSection {
  const configure = (
    { transaction, caller }: ConfigContext,
    { privateKey, alipayPublicKey, ...account }: z.output<typeof accountItem>,
  ): Promise<unknown> =>
    store.configure(transaction, caller, {
      ...account,
      privateKey: privateKey.reveal(),
      alipayPublicKey: alipayPublicKey.reveal(),
    });

  return configSection({
    name: 'paymentAccounts',
    description: 'Accounts with payment providers. One that is pruned is switched off.',
    item: accountItem,
    keyOf: ({ provider }) => provider,
    role: 'ADMIN',
    async read({ transaction }) {
      const account = await store.read(transaction.em);
      if (!account) return [];
      // A key is the same in each of its encodings.
      const keyOf = (name: 'privateKey' | 'alipayPublicKey'): ConfigSecret =>
        new ConfigSecret(account[name], (given) => fields[name].safeParse(given).data);
      const keys = { privateKey: keyOf('privateKey'), alipayPublicKey: keyOf('alipayPublicKey') };
      const item = { provider: 'alipay' as const, ...account, ...keys };
      return [{ id: item.provider, item, neverPruned: !account.enabled }];
    },
    create: configure,
    update: configure,
    // Earlier payments are still settled and refunded with its keys.
    remove: ({ transaction, caller }) => store.configure(transaction, caller, { enabled: false }),
  });
}
