import { migrations } from '../../migrations/webhooks/index.ts';
import { defineModule } from '../../server/index.ts';
import { configuration } from './configuration.ts';
import { Endpoint } from './entities.ts';
import { examine } from './examine.ts';
import { addEndpointSchema } from './schema/endpoints.ts';
import { addInterventionSchema } from './schema/interventions.ts';
import { addEndpointType } from './schema/types.ts';
import { Webhooks } from './service.ts';
import { settings } from './settings.ts';

/** The module that sends public events to other services, as Standard Webhooks. */
export const webhooks = defineModule({
  name: 'webhooks',
  entities: [Endpoint],
  migrations,
  settings,
  pages: import.meta.resolve('#console/webhooks'),
  create: (context) => new Webhooks(context),
  expose: () => ({}),
  configuration,
  examine,
  schema(kit) {
    const WebhookEndpoint = addEndpointType(kit);
    addEndpointSchema(kit, WebhookEndpoint);
    addInterventionSchema(kit, WebhookEndpoint);
  },
});
