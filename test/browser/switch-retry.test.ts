import { expect, it } from 'vitest';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { startFleet, switchCard } from '../support/fleet.ts';
import { createKey } from '../support/platform-api.ts';
import { see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

it('exports and retries failed switches, and says why one waits', async () => {
  await using fleet = await startFleet(on.a);
  const { iccid, sandbox } = fleet;
  sandbox.configure({ script: [{ kind: 'refuse', message: 'Unpaid' }] });
  await switchCard(on.a, 'STOP', { iccid, source: 'MANUAL' });
  const tab = await open((await createKey(on.a, 'OPERATOR')).client, '');
  await tab.link('Failed switches').click();
  await see(tab.page.getByText('1 in all'));
  expect((await tab.download()).slice(1)).toEqual([expect.stringMatching(/STOP,FAILED.*Unpaid/)]);

  await tab.button('Retry the failed…').click();
  await see(tab.dialog.getByText('Stops: 1. Resumes: 0.'));
  await tab.confirm('Retry them');
  await tab.told('busy', 'Queued again: 1.');
  expect(await fleet.reaches('SUCCEEDED')).toMatchObject({ state: 'STOPPED' });
  await tab.button('Retry the failed…').click();
  await see(tab.page.getByText('No failed switch can be retried.'));

  sandbox.configure({ script: [{ kind: 'refuse', message: '密码错误', times: 99 }] });
  await switchCard(on.a, 'RESUME', { iccid, source: 'MANUAL' });
  await tab.page.getByLabel('State').selectOption('QUEUED');
  await see(tab.page.getByText("It waits for its carrier's circuit to close."));
});
