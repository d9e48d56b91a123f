import { expect, it } from 'vitest';
import { mutate } from '../support/carrier.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { startFleet } from '../support/fleet.ts';
import { see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

it('stops all cards that match the filters, and asks before it takes the whole fleet', async () => {
  await using fleet = await startFleet(on.a, 3);
  await using other = await startFleet(on.a, 1);
  await mutate(on.a, 'cardUpdate', { iccid: fleet.iccid, state: 'STOPPED' });
  const tab = await open(on.a, 'page=cards');
  const { page, button, dialog, drawer } = tab;
  await button('Stop or resume all that match').click();
  await see(dialog.getByText('Cards to stop: 4'));
  await button('Switch them').click();
  await see(dialog.getByText('Confirm that you mean every card'));
  await button('Cancel', dialog).click();

  await page.getByLabel('Carrier', { exact: true }).selectOption(fleet.carrier.id);
  await button('Stop or resume all that match').click();
  await see(dialog.getByText('Cards to stop: 3'));
  await see(dialog.getByText('In that state, but still sent'));
  await dialog.getByLabel('Leave out cards that are in that state already').check();
  await see(dialog.getByText('Cards to stop: 2'));
  await see(dialog.getByText(`1 (${fleet.iccid})`));
  await tab.checkAccessibility();
  await tab.confirm('Switch them');
  await see(drawer.getByText('Succeeded 2'));
  await see(drawer.getByText('In that state already 1'));
  expect([fleet.sent(), other.sent()]).toEqual([['STOP_CARD', 'STOP_CARD'], []]);
});
