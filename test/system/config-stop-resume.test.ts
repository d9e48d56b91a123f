import { expect, it } from 'vitest';
import { emptyDeployment, expectSameAfterCopy } from '../support/config-sections.ts';

const ENV = {
  CARRIERS_LINK_PROTOCOL_SECRETS_APPID: 'the-app-of-link',
  CARRIERS_LINK_PROTOCOL_SECRETS_PASSWORD: 'the-password-of-link',
};
const VIEW = `{
  carriers { nodes { code leastSwitchIntervalSeconds polling { check intervalSeconds } } }
  cardPools { nodes { name carrier { code } allowanceBytes cycleStartDay cycleTimeZone } } }`;

it('copies, changes and prunes polling, switch intervals and pools', async () => {
  await using source = await emptyDeployment(ENV);
  await using copy = await emptyDeployment(ENV);
  const secrets = [
    { name: 'appid', value: 'the-app-of-link' },
    { name: 'password', value: 'the-password-of-link' },
  ];
  const protocol = { preset: 'CHINA_MOBILE_ONELINK', secrets };
  const link = { code: 'link', name: 'Link', baseUrl: 'http://127.0.0.1:9', protocol };
  const linkId = await source.mutate('carrierCreate', link, 'Carrier');
  const carrierId = await source.mutate(
    'carrierCreate',
    { code: 'north', name: 'North' },
    'Carrier',
  );
  await source.mutate('carrierSwitchIntervalSet', { carrierId: linkId });
  await source.mutate('carrierSwitchIntervalSet', { carrierId, seconds: 60 });
  await source.mutate('carrierPollingSet', { carrierId, check: 'STATUS', intervalSeconds: 300 });
  await source.mutate('carrierPollingSet', { carrierId, check: 'USAGE', intervalSeconds: 900 });
  const terms = {
    allowanceBytes: 5_000_000_000_000,
    cycleStartDay: 27,
    cycleTimeZone: 'Europe/Lisbon',
  };
  await source.mutate('cardPoolCreate', { carrierId, name: 'Meters', ...terms });
  await source.mutate('cardPoolCreate', { carrierId, name: 'Spare' });

  const actions = ['carrierSwitchIntervalSet', 'carrierPollingSet', 'cardPoolCreate'];
  const file = await expectSameAfterCopy(source, copy, VIEW, actions);
  expect(file.switchIntervals).toEqual([
    { carrier: 'link', seconds: 0 },
    { carrier: 'north', seconds: 60 },
  ]);

  const meters = { name: 'Meters', carrier: 'north' };
  const polling = [
    { carrier: 'north', check: 'STATUS', intervalSeconds: 0 },
    { carrier: 'north', check: 'REAL_NAME', intervalSeconds: 30 },
  ];
  await copy.apply({ polling, switchIntervals: [], cardPools: [meters] }, { prune: true });
  expect(await copy.client.data(VIEW)).toMatchObject({
    carriers: {
      nodes: [
        { leastSwitchIntervalSeconds: 1800 },
        {
          leastSwitchIntervalSeconds: null,
          polling: [null, null, 30].map((intervalSeconds) => ({ intervalSeconds })),
        },
      ],
    },
    cardPools: {
      nodes: [{ name: 'Meters', allowanceBytes: null, cycleStartDay: null, cycleTimeZone: null }],
    },
  });

  expect(await copy.refusals({ cardPools: [{ ...meters, carrier: 'link' }] })).toEqual([
    'cardPools[0].carrier: cannot be changed from north: add a pool with another name',
  ]);
  const [pool] = (await source.client.data('{ cardPools { nodes { id } } }')).cardPools.nodes;
  await source.mutate('cardCreate', { iccid: '89860000000000000001', carrierId, poolId: pool.id });
  const nothing = { carriers: [], polling: [], switchIntervals: [], cardPools: [] };
  expect(await source.refusals(nothing, { prune: true })).toEqual([
    'cardPools: cannot remove Meters: This pool has cards: take them out of it first.',
    'carriers: cannot remove north: This carrier has cards: retire them, or move them to another.',
  ]);
  expect(await source.export()).toEqual(file);

  await copy.apply(nothing, { prune: true });
  expect(await copy.export()).toMatchObject(nothing);
});
