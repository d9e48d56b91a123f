import { expect, it } from 'vitest';
import { ADMIN_TOKEN } from '../support/client.ts';
import { startHostApplication } from '../support/host-application.ts';
import { see, useBrowser } from './tab.ts';

const open = useBrowser();

it('has a working console and GraphiQL under the path that it is mounted at', async () => {
  await using host = await startHostApplication({ path: '/tools/ballast' });
  const url = `${host.origin}/tools/ballast`;
  const tab = await open(
    { url, token: ADMIN_TOKEN },
    'page=administration&find=retention_seconds',
    { expects: /401/ },
  );
  await see(tab.row('platform.events.retention_seconds'));

  await tab.page.goto((await tab.link('Open GraphiQL').getAttribute('href'))!);
  await see(tab.page.getByText('settings'));
  // A click does nothing until this editor is there too.
  await see(tab.page.getByRole('region', { name: 'Result Window' }).getByRole('textbox'));
  const [request] = await Promise.all([
    tab.page.waitForRequest((one) => one.postData()?.includes('settings') ?? false),
    tab.button('Run operation').click(),
  ]);
  expect(request.url()).toBe(`${url}/graphql`);
  await see(tab.page.getByText('UNAUTHENTICATED'));
  await tab.page.goto('about:blank');
});
