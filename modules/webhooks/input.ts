import { oneLine, tenantList, trimmedLine, wholeNumber, z } from '../../server/index.ts';
import {
  isPlainHttpUrl,
  newWebhookSecret,
  secretOverlapSeconds,
} from '../../server/public/http.ts';

export const MAX_BATCH_SIZE = 1000;
const MAX_NAME_LENGTH = 100;
const MAX_URL_LENGTH = 2000;
const MAX_TOPICS = 200;

const asSet = (names: string[]): string[] => [...new Set(names)].sort((a, b) => (a < b ? -1 : 1));

const url = oneLine(MAX_URL_LENGTH).refine(
  isPlainHttpUrl,
  'must be an HTTPS URL with no user in it',
);
const topics = z
  .array(oneLine())
  .min(1, 'must name a topic')
  .max(MAX_TOPICS, `must name at most ${MAX_TOPICS} topics`)
  .transform(asSet);
const optional = {
  secret: newWebhookSecret.nullish(),
  tenantIds: tenantList.min(1, 'must name a tenant, or be null for all').transform(asSet).nullish(),
  batchSize: wholeNumber(1, MAX_BATCH_SIZE).nullish(),
};

export const newEndpoint = z.object({
  name: trimmedLine(MAX_NAME_LENGTH),
  url,
  topics,
  ...optional,
});
export type NewEndpoint = z.input<typeof newEndpoint>;

/** What is left out stays. */
export const endpointChange = z.object({
  id: z.string(),
  url: url.nullish(),
  topics: topics.nullish(),
  ...optional,
  secretOverlapSeconds: secretOverlapSeconds.nullish(),
});
export type EndpointChange = z.input<typeof endpointChange>;
