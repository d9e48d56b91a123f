import { expect, it } from 'vitest';
import { kindsOf } from '../stop-resume/reasons-api.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { startFleet, switchCard } from '../support/fleet.ts';
import { createKey } from '../support/platform-api.ts';
import { see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

it('lists cards by their reason for a stop, and says what a resume clears', async () => {
  await using fleet = await startFleet(on.a, 2);
  const { iccid } = fleet;
  await switchCard(on.a, 'STOP', { iccid, source: 'MANUAL', scene: 'stolen' });
  const tab = await open((await createKey(on.a, 'OPERATOR')).client, 'page=cards');
  await see(tab.page.getByText('2 in all'));
  await tab.page.getByLabel('Reason for a stop').selectOption('MANUAL');
  await see(tab.page.getByText('1 in all'));
  expect((await tab.download()).slice(1)).toEqual([expect.stringContaining(iccid)]);

  await tab.link(iccid).click();
  await see(tab.page.getByText('stolen ·'));
  await tab.button('Resume').click();
  await see(tab.page.getByText('This clears: By hand (stolen).'));
  await tab.confirm('Resume');
  await fleet.reaches('SUCCEEDED', 'SUCCEEDED');
  expect(await kindsOf(on.a, iccid)).toEqual([]);
});
