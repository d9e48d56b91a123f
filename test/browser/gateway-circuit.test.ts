import { expect, it } from 'vitest';
import { circuitOf } from '../support/circuits.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { startFleet } from '../support/fleet.ts';
import { gone, see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

it('shows an open circuit in the live view, until a probe closes it', async () => {
  await using fleet = await startFleet(on.a);
  const { sandbox, carrier } = fleet;
  const tab = await open(on.a, 'page=gateway&tab=live');
  sandbox.configure({ faults: { refuse: 1 }, refusal: { message: '密码错误' } });
  await carrier.call();
  const row = tab.row(/Open: account refused.*密码错误/);
  await see(row);
  await tab.checkAccessibility();
  await on.sql(`update gateway_circuit set next_probe_at = now() + interval '1 hour'`);
  sandbox.configure({ faults: {} });
  await tab.button('Probe now', row).click();
  await gone(row);
  expect(await circuitOf(on.a, carrier.id)).toMatchObject({ state: 'CLOSED' });
});
