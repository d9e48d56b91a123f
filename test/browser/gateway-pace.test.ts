import { it } from 'vitest';
import { mutate, TestCarrier } from '../support/carrier.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

it("shows a lowered pace and a carrier's wait in the live view, on groups and on the default", async () => {
  const carrier = await TestCarrier.create(on.a, { name: 'East Mobile' });
  await carrier.group({ name: 'Queries', maxQps: 40 });
  for (const operation of ['QUERY_STATUS', 'OTHER']) {
    const { id: permitId } = await carrier.acquire({ operation });
    const throttle = { result: 'REFUSED', message: '已超出API最大流控限制', retryAfterMs: 600_000 };
    await mutate(on.a, 'permitReport', { permitId, durationMs: 5, ...throttle });
  }
  const tab = await open(on.a, 'page=gateway&tab=live');
  const card = tab.page.getByRole('region', { name: 'East Mobile · Queries' });
  await see(card.getByText('Lowered to 20 of 40 QPS'));
  await see(card.getByText('The carrier asked to wait until'));
  await tab.tab('Limit groups');
  await see(tab.row(/Queries.*Lowered to 20 of 40 QPS/));
  await tab.tab('Carriers');
  await tab.link('East Mobile').click();
  await see(tab.drawer.getByText('Lowered to 5 of 10 QPS'));
});
