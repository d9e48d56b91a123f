import { type ConfigSection, configSection, z } from '../../../server/index.ts';
import { NotificationRoute } from '../routing/entities.ts';
import { routeShape as fields } from '../routing/input.ts';
import { createRoute, deleteRoute, fieldsOf, updateRoute } from '../routing/routes.ts';

const ALL = 'Leave it out to match all.';

const distinct = (names: string[]): string[] => [...new Set(names)];

const routeItem = z
  .object({
    name: fields.name.describe('Names it.'),
    enabled: fields.enabled.default(true).describe('Whether it is followed.'),
    tenantIds: fields.tenantIds.default(null).describe(`The tenants that it is for. ${ALL}`),
    severities: fields.severities.default(null).describe(ALL),
    reasons: fields.reasons.default(null).describe(`The reasons of failures. ${ALL}`),
    origins: fields.origins.default(null).describe(ALL),
    channels: fields.channels.describe('The names of the channels that are told.'),
    gatherSeconds: fields.gatherSeconds
      .default(null)
      .describe('How long notifications are gathered, to leave together.'),
    escalation: fields.escalation
      .default([])
      .describe('Whom to tell, and how long after the report, while nobody has acknowledged it.'),
  })
  .transform((route) => ({
    ...route,
    channels: distinct(route.channels),
    escalation: route.escalation
      .map(({ afterSeconds, channels }) => ({ afterSeconds, channels: distinct(channels) }))
      .sort((one, other) => one.afterSeconds - other.afterSeconds),
  }));

export function routesSection(): ConfigSection {
  return configSection({
    name: 'notificationRoutes',
    description: 'Which notifications go to which channels, by name.',
    item: routeItem,
    keyOf: ({ name }) => name,
    after: ['channels'],
    role: 'ADMIN',
    readRole: 'VIEWER',
    read: async ({ transaction }) =>
      (await transaction.em.findAll(NotificationRoute)).map((route) => ({
        id: route.id,
        item: fieldsOf(route),
      })),
    create: ({ transaction, caller }, item) => createRoute(transaction, caller, item),
    update: ({ transaction, caller }, item, { id }) =>
      updateRoute(transaction, caller, { ...item, id }),
    remove: ({ transaction, caller }, { id }) => deleteRoute(transaction, caller, id),
  });
}
