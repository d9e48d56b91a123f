import {
  ConfigSecret,
  type ConfigSection,
  configSecret,
  configSection,
  wholeNumber,
  z,
} from '../../server/index.ts';
import { MAX_BATCH_SIZE, type NewEndpoint, newEndpoint } from './input.ts';
import { visibleEndpoints } from './lookups.ts';
import type { Webhooks } from './service.ts';

const { shape } = newEndpoint;

// Whether it is paused, and how far it has come, are state: a file neither shows nor changes them.
const endpointItem = z.object({
  name: shape.name.describe('Names it for good. Under another name it is a new endpoint.'),
  url: configSecret.describe('Where to post. Its path or query may be a secret.'),
  secret: configSecret.describe('Signs its requests. A replaced one signs beside it for a day.'),
  topics: shape.topics.describe('The topics that it gets, such as inventory.hold.'),
  tenantIds: shape.tenantIds.describe('The tenants whose events it gets. Default: all.'),
  batchSize: wholeNumber(1, MAX_BATCH_SIZE)
    .default(1)
    .describe('The most events in a request. With more than 1, every body is a batch.'),
});

function inputOf({ url, secret, tenantIds, ...rest }: z.output<typeof endpointItem>): NewEndpoint {
  return { ...rest, url: url.reveal(), secret: secret.reveal(), tenantIds: tenantIds ?? null };
}

export function configuration({ endpoints, targets }: Webhooks): ConfigSection[] {
  return [
    configSection({
      name: 'endpoints',
      description: 'The services that get events as webhooks.',
      item: endpointItem,
      keyOf: ({ name }) => name,
      role: 'ADMIN',
      readRole: 'VIEWER',
      async read({ transaction, caller }) {
        return (await visibleEndpoints(transaction.em, caller)).map((endpoint) => {
          const { id, name, topics, tenantIds, batchSize } = endpoint;
          const target = targets.of(endpoint);
          const [url, secret] = [new ConfigSecret(target.url), new ConfigSecret(target.secret)];
          return { id, item: { name, url, secret, topics, tenantIds, batchSize } };
        });
      },
      create: ({ transaction, caller }, item) =>
        endpoints.create(transaction, caller, inputOf(item)),
      update: ({ transaction, caller }, item, { id }) =>
        endpoints.update(transaction, caller, { ...inputOf(item), id }),
      remove: ({ transaction, caller }, { id }) => endpoints.delete(transaction, caller, id),
    }),
  ];
}
