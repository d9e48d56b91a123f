import { expect, it } from 'vitest';
import { mutate } from '../support/carrier.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { openChannel } from '../support/outbox.ts';
import { connect, PASSWORD, restCarrier } from '../support/protocol-carriers.ts';
import { startReceiver } from '../support/receiver.ts';
import { useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

it("asks for a carrier's secret when its address moves, and then saves", async () => {
  const { definition, respond } = restCarrier();
  await using carrier = await connect(on.a, { definition, respond });
  await using moved = await startReceiver(respond);
  const secrets = [{ name: 'unused', value: 'left over' }];
  await mutate(on.a, 'carrierUpdate', { id: carrier.id, protocol: { definition, secrets } });
  const tab = await open(on.a, 'page=gateway&tab=carriers');
  await tab.button('Edit').click();
  await tab.fill({ 'Base URL': `${moved.url}/api` });
  await tab.button('Save').click();
  expect(await tab.errorAt('Secret “password”')).toMatch(/^Enter it again/);
  await tab.checkAccessibility();
  await tab.fill({ 'Secret “password”': PASSWORD });
  await tab.confirm('Save');
  expect((await carrier.call()).data).toMatchObject({ state: 'ACTIVE' });
  expect(moved.requests).toHaveLength(1);
});

it("asks for a channel's secret when its URL moves, and then saves", async () => {
  const Secret = 'whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw';
  await using channel = await openChannel(on.a);
  await using moved = await startReceiver();
  await channel.update({ secret: Secret });
  const tab = await open(on.a, 'page=notifications&tab=channels');
  await tab.button('Edit', tab.row(channel.name)).click();
  await tab.fill({ URL: moved.url });
  await tab.button('Save').click();
  expect(await tab.errorAt('Secret')).toMatch(/^Secret must be given again/);
  await tab.fill({ Secret });
  await tab.confirm('Save');
  await channel.reaches(await channel.report(), 'ACCEPTED');
  expect(moved.requests[0]!.headers).toHaveProperty('webhook-signature');
});
