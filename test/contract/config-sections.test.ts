import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSchema, type GraphQLInputType, getNamedType, isInputObjectType } from 'graphql';
import { expect, it } from 'vitest';
import { Shape } from '../../server/services/configuration/shape.ts';
import { configSchema, emptyDeployment } from '../support/config-sections.ts';
import { ROOT } from '../support/process.ts';

const INPUTS = {
  carriers: ['CarrierCreateInput', 'CarrierUpdateInput'],
  limitGroups: ['LimitGroupCreateInput', 'LimitGroupUpdateInput'],
  classificationRules: ['ClassificationRuleCreateInput', 'ClassificationRuleUpdateInput'],
  polling: ['CarrierPollingSetInput'],
  switchIntervals: ['CarrierSwitchIntervalSetInput'],
  cardPools: ['CardPoolCreateInput', 'CardPoolUpdateInput'],
  channels: ['ChannelCreateInput', 'ChannelUpdateInput'],
  notificationRoutes: ['NotificationRouteCreateInput', 'NotificationRouteUpdateInput'],
  paymentAccounts: ['AlipayConfigureInput'],
};
// These say what to change and how, and are not stored.
const NOT_STORED = ['id', 'secretOverlapSeconds'];

function missingFrom(place: Shape, type: GraphQLInputType, path: string): string[] {
  const input = getNamedType(type);
  // A file has a carrier's secrets as a mapping from their names.
  if (!isInputObjectType(input) || input.name === 'CarrierSecretInput') return [];
  const shape = place.allows('array') ? place.at(0) : place;
  return Object.values(input.getFields()).flatMap((field) => {
    const key = field.name === 'carrierId' ? 'carrier' : field.name;
    if (NOT_STORED.includes(key)) return [];
    if (!shape.keys?.includes(key)) return [`${path}.${key}`];
    return missingFrom(shape.at(key), field.type, `${path}.${key}`);
  });
}

it("has every field of a mutation's input in its section of the configuration file", async () => {
  await using deployment = await emptyDeployment({});
  const file = new Shape(await configSchema(deployment.client));
  const schema = buildSchema(readFileSync(join(ROOT, 'schema.graphql'), 'utf8'));
  const missing = (section: string, name: string): string[] => {
    const type = schema.getType(name);
    return isInputObjectType(type) ? missingFrom(file.at(section), type, section) : [name];
  };
  const all = Object.entries(INPUTS).flatMap(([section, names]) =>
    names.flatMap((name) => missing(section, name)),
  );
  expect(all).toEqual([]);
  expect(missing('switchIntervals', 'CarrierPollingSetInput')).toContain('switchIntervals.check');
});
