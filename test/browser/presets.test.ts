import { expect, it } from 'vitest';
import { TestCarrier } from '../support/carrier.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { soracom } from '../support/vendors/soracom.ts';
import { sidOf, twilio } from '../support/vendors/twilio.ts';
import { protocolOf, refresh, startStandIn } from '../support/vendors/vendor.ts';
import { see, useBrowser } from './tab.ts';

const on = deploy(anyDatabase());
const open = useBrowser();

it("adds a carrier from a ready-made protocol, and shows and edits its card's values", async () => {
  await using standIn = await startStandIn(twilio);
  const { iccid } = standIn.account;
  const tab = await open(on.a, 'page=gateway&tab=carriers');
  const { button, dialog, drawer } = tab;
  await button('Add a carrier').click();
  await tab.fill({ Code: 'super', Name: 'Super', 'Ready-made protocol': 'Twilio Super SIM' });
  await see(dialog.getByText('The Auth Token, or the secret'));
  expect(await dialog.getByLabel(/^Base URL/).inputValue()).toBe('https://supersim.twilio.com/v1');
  await tab.fill({
    'Base URL': standIn.baseUrl,
    'Secret “accountSid”': twilio.secrets.accountSid!,
    'Secret “authToken”': twilio.secrets.authToken!,
  });
  await tab.confirm('Save');
  await tab.told('good', 'Saved the carrier Super');
  const { carriers } = await on.a.data('{ carriers { nodes { baseUrl protocol { preset } } } }');
  expect(carriers.nodes).toEqual([
    { baseUrl: standIn.baseUrl, protocol: { preset: twilio.preset } },
  ]);

  await tab.link('Cards').click();
  await button('Add a card').click();
  await tab.fill({ ICCID: iccid, Carrier: 'Super', 'Phone number': 'none' });
  await button('Save').click();
  expect(await tab.errorAt('Phone number')).toMatch(/must be 3 to 20 digits/);
  await tab.fill({ 'Phone number': '+883510001' });
  await tab.confirm('Save');
  await see(drawer.getByText('+883510001'));
  await refresh(on.a, iccid);
  await see(drawer.getByText(sidOf(iccid)));
  await button('Edit', drawer).click();
  await tab.fill({ 'Phone number': '' });
  await tab.confirm('Save');
  await tab.told('good', 'The carrier was not called');
  expect(await refresh(on.a, iccid)).toMatchObject({
    carrierReference: sidOf(iccid),
    carrierState: 'active',
    phoneNumber: null,
  });
});

it("offers a new preset's own address, and keeps the last one only if it is typed", async () => {
  // It is off and has no card, so nothing calls these addresses.
  const baseUrl = 'https://proxy.example.com/v1';
  const carrier = { name: 'Moving', enabled: false, baseUrl, protocol: protocolOf(twilio) };
  await TestCarrier.create(on.a, carrier);
  const tab = await open(on.a, 'page=gateway&tab=carriers&find=Moving');
  await tab.button('Edit').click();
  await tab.fill({ 'Ready-made protocol': 'Soracom' });
  await see(tab.dialog.getByText('The AuthKey Secret.'));
  const offered = await tab.dialog.getByLabel(/^Base URL/).inputValue();
  expect(offered).toBe('https://g.api.soracom.io/v1');
  await tab.fill({
    'Base URL': baseUrl,
    'Secret “authKeyId”': soracom.secrets.authKeyId!,
    'Secret “authKey”': soracom.secrets.authKey!,
  });
  await tab.confirm('Save');
  await tab.told('good', 'Saved the carrier Moving');
  const { carriers } = await on.a.data(
    '{ carriers(search: "Moving") { nodes { baseUrl protocol { preset } } } }',
  );
  expect(carriers.nodes).toEqual([{ baseUrl, protocol: { preset: soracom.preset } }]);
});
