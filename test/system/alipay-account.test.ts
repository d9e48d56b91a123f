import { expect, it } from 'vitest';
import { Account } from '../../modules/payments/entities.ts';
import { payments } from '../../modules/payments/index.ts';
import { newRsaKeys } from '../support/alipay.ts';
import { mutate } from '../support/carrier.ts';
import { createStore, describeOnPostgres, startInstance } from '../support/deployment.ts';
import { runBallast } from '../support/process.ts';

describeOnPostgres('an Alipay account that was stored with its own public key', () => {
  it('is named by the doctor and the test, and can be switched off but not on', async () => {
    await using store = await createStore('PostgreSQL');
    await using server = await startInstance(store.env);
    const { privateKey, publicKey } = newRsaKeys();
    const details = JSON.stringify({
      appId: '1',
      sellerId: '2',
      gatewayUrl: server.client.url,
      privateKey: privateKey.export({ type: 'pkcs8', format: 'der' }).toString('base64'),
      alipayPublicKey: publicKey.export({ type: 'spki', format: 'der' }).toString('base64'),
    });
    const { database, vault } = server.application.serviceOf(payments).context;
    const sealedDetails = vault.cipher('payments.account').encrypt(details);
    await database.fork().insert(Account, { provider: 'alipay', enabled: true, sealedDetails });

    const { output } = await runBallast(['doctor'], store.env);
    expect(output).toMatch(/^problem +Alipay account: .* own public key/m);
    const typeOf = async (name: string, input: object) =>
      (await mutate(server.client, name, input)).__typename;
    expect(await typeOf('alipayTest', {})).toBe('ValidationError');
    expect(await typeOf('alipayConfigure', { enabled: false })).toBe('AlipayAccount');
    expect(await typeOf('alipayConfigure', { enabled: true })).toBe('ValidationError');
  });
});
