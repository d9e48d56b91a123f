import { expect, it } from 'vitest';
import { newRsaKeys } from '../support/alipay.ts';
import { emptyDeployment, expectSameAfterCopy } from '../support/config-sections.ts';

const VIEW = '{ alipayAccount { enabled appId sellerId gatewayUrl } }';

const newPrivateKey = () =>
  newRsaKeys().privateKey.export({ type: 'pkcs1', format: 'pem' }).toString();

it('copies and changes the Alipay account, and switches it off when it is pruned', async () => {
  const keys = {
    privateKey: newPrivateKey(),
    alipayPublicKey: newRsaKeys().publicKey.export({ type: 'spki', format: 'pem' }).toString(),
  };
  const env = {
    PAYMENT_ACCOUNTS_ALIPAY_PRIVATE_KEY: keys.privateKey,
    PAYMENT_ACCOUNTS_ALIPAY_ALIPAY_PUBLIC_KEY: keys.alipayPublicKey,
  };
  await using source = await emptyDeployment(env);
  await using copy = await emptyDeployment(env);
  const account = {
    appId: '2021000000000001',
    sellerId: '2088000000000001',
    gatewayUrl: 'http://127.0.0.1:9/gateway.do',
  };
  await source.mutate('alipayConfigure', { ...account, ...keys, enabled: false });

  const file = await expectSameAfterCopy(source, copy, VIEW, ['alipayConfigure']);
  const paymentAccounts = [{ ...file.paymentAccounts[0], enabled: undefined }];
  await copy.apply(
    { paymentAccounts },
    { env: { PAYMENT_ACCOUNTS_ALIPAY_PRIVATE_KEY: newPrivateKey() } },
  );
  const [latest] = await copy.audited('alipayConfigure');
  expect(latest.after).toEqual({ ...account, enabled: true, replaced: ['privateKey'] });

  await copy.apply({ paymentAccounts: [] }, { prune: true });
  expect(await copy.client.data(VIEW)).toEqual({ alipayAccount: { ...account, enabled: false } });
});
