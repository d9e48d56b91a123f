import { type PublicTopic, publicTopic, query, z } from '../../server/index.ts';
import type { LimitedReader, PublicEvent } from '../../server/public/work.ts';
import type { StopResume } from './service.ts';
import { REQUEST_STATE_NAMES } from './states.ts';

const ACCESS = { role: 'VIEWER', tenants: 'filtered' } as const;

const ofCard = {
  iccid: z.string().describe("The card's ICCID."),
  carrierId: z.string().describe("The card's carrier."),
};

const CardForm = z.object({
  cardId: z.string().describe('Names the card for good.'),
  ...ofCard,
  changed: z
    .array(z.enum(['REGISTRATION', 'STATE', 'STOP_REASONS', 'USAGE', 'REAL_NAME', 'LAST_ERROR']))
    .describe('What changed.'),
  state: z.enum(['ACTIVE', 'STOPPED', 'UNKNOWN']).describe('Its state as last known.'),
  usedBytes: z.number().nullable().describe('Its usage counter. Null before the first reading.'),
  realNameVerified: z
    .boolean()
    .nullable()
    .describe("Whether its holder's real name is verified. Null if that is not known."),
});

const RequestForm = z.object({
  switchRequestId: z.string().describe("The request's `id`, for the query `switchRequest`."),
  ...ofCard,
  bulkId: z
    .string()
    .nullable()
    .describe("Its bulk. Null if it has none, and for a customer if the bulk is the reseller's."),
  action: z.enum(['STOP', 'RESUME']).describe('What was asked for.'),
  state: z.enum(REQUEST_STATE_NAMES).describe('Its new state.'),
  previousState: z
    .enum(REQUEST_STATE_NAMES)
    .nullable()
    .describe('The state before. Null when it has just been accepted.'),
});

type CardEvent = PublicEvent<z.infer<typeof CardForm>>;
type RequestEvent = PublicEvent<z.infer<typeof RequestForm>>;

/**
 * An event has its card's tenant of that time. A customer can read nothing of a card that has left,
 * but its endpoint gets what it would have got without a delay.
 */
async function ofOwnCards(
  events: CardEvent[],
  { em, tenantIds, isForwarder }: LimitedReader,
): Promise<CardEvent[]> {
  if (isForwarder) return events;
  const cards = await query<{ id: string }>(
    em,
    'select id from stop_resume_card where id = any($1::uuid[]) and tenant_id = any($2::text[])',
    [events.map(({ data }) => data.cardId), tenantIds],
  );
  const own = new Set(cards.map(({ id }) => id));
  return events.filter(({ data }) => own.has(data.cardId));
}

/** The same for requests. A customer also learns the ids of its own bulks alone. */
async function ofOwnRequests(
  events: RequestEvent[],
  { em, tenantIds, isForwarder }: LimitedReader,
): Promise<RequestEvent[]> {
  const requests = await query<{ id: string; origin: string }>(
    em,
    `select request.id, request.origin
     from stop_resume_request as request join stop_resume_card as card on card.id = request.card_id
     where request.id = any($1::uuid[])
       and request.tenant_id = any($2::text[]) and ($3 or card.tenant_id = any($2::text[]))`,
    [events.map(({ data }) => data.switchRequestId), tenantIds, isForwarder],
  );
  const origins = new Map(requests.map(({ id, origin }) => [id, origin]));
  return events.flatMap((event) => {
    const origin = origins.get(event.data.switchRequestId);
    if (!origin) return [];
    return origin === 'CUSTOMER' ? event : { ...event, data: { ...event.data, bulkId: null } };
  });
}

export function publicEvents(service: StopResume): PublicTopic[] {
  return [
    publicTopic({
      name: 'stop-resume.card',
      description: "A card's facts at the moment that some of them changed.",
      source: service.cardChanges,
      access: ACCESS,
      schema: CardForm,
      toPublic: ({ data }) => ({
        cardId: data.id,
        iccid: data.iccid,
        carrierId: data.carrierId,
        changed: data.changed,
        state: data.state,
        usedBytes: data.usedBytes ?? null,
        realNameVerified: data.realNameVerified ?? null,
      }),
      narrow: ofOwnCards,
    }),
    publicTopic({
      name: 'stop-resume.request',
      description: 'A request to stop or resume a card has a new state.',
      source: service.switches.requests.changes,
      access: ACCESS,
      schema: RequestForm,
      toPublic: ({ data }) => ({
        switchRequestId: data.id,
        iccid: data.iccid,
        carrierId: data.carrierId,
        bulkId: data.bulkId ?? null,
        action: data.action,
        state: data.state,
        previousState: data.previousState,
      }),
      narrow: ofOwnRequests,
    }),
  ];
}
