import type { DoctorContext, Finding } from '../../server/index.ts';
import type { ForwarderStatus } from '../../server/public/work.ts';
import { troubleOf } from './alerts.ts';
import { Endpoint } from './entities.ts';
import type { Webhooks } from './service.ts';

const ENDPOINTS_AT_ONCE = 16;
const CONNECT_TIMEOUT_MS = 6000;
const FAR_BEHIND_SECONDS = 300;

type EndpointFinding = Omit<Finding, 'subject'>;

/** What its deliveries show. A receiver that takes connections may still refuse every event. */
function progressFindings(status: ForwarderStatus, keepSeconds: number): EndpointFinding[] {
  const { missedUntil, pausedAt, failureCount, lagSeconds } = status;
  const problem = (notice: 'missed' | 'failing' | 'behind'): EndpointFinding => ({
    level: 'problem',
    message: troubleOf(notice, status, keepSeconds),
  });
  const found = missedUntil ? [problem('missed')] : [];
  if (pausedAt) {
    const message = `It has been paused since ${pausedAt.toISOString()}: resume it, or delete it.`;
    found.push({ level: 'warning', message });
  } else if (failureCount > 0) found.push(problem('failing'));
  if (lagSeconds > keepSeconds / 2) found.push(problem('behind'));
  if (found.length > 0 || lagSeconds <= FAR_BEHIND_SECONDS) return found;
  const advice = 'If a server runs and sends, raise its batchSize, or make its receiver faster.';
  const message = `It is ${Math.round(lagSeconds / 60)} min behind. ${advice}`;
  return [{ level: 'warning', message }];
}

function topicFindings({ context }: Webhooks, { topics }: Endpoint): EndpointFinding[] {
  const known = context.events.public.topics.map(({ name }) => name);
  const unknown = topics.filter((topic) => !known.includes(topic)).join(', ');
  const message = `No module that is on publishes ${unknown}: turn it on, or change the topics.`;
  return unknown ? [{ level: 'warning', message }] : [];
}

async function connect(
  { context, targets }: Webhooks,
  endpoint: Endpoint,
): Promise<EndpointFinding> {
  const result = await context.outbound.send({
    url: targets.of(endpoint).url,
    timeoutMs: CONNECT_TIMEOUT_MS,
    maxReplyBytes: 0,
    mayLeave: () => false,
  });
  if (result.outcome !== 'not-sent' || result.reason === 'WITHHELD')
    return { level: 'ok', message: 'Its receiver takes connections.' };
  const advice =
    result.reason === 'ADDRESS_REFUSED'
      ? 'Add its network there, or correct its URL.'
      : 'Check its URL, and the way to its receiver.';
  return { level: 'problem', message: `${result.message} ${advice}` };
}

/** For `ballast doctor`. It connects to each receiver, and sends nothing. */
export async function examine(
  service: Webhooks,
  { hasDatabase }: DoctorContext,
): Promise<Finding[]> {
  if (!hasDatabase) return [];
  const { database, settings } = service.context;
  const em = database.fork();
  const endpoints = await em.find(Endpoint, {}, { orderBy: { name: 'asc' } });
  const names = endpoints.map(({ name }) => name);
  const statuses = await service.statuses(em, names);
  const check = async (endpoint: Endpoint): Promise<Finding[]> => {
    const status = statuses.get(endpoint.name);
    const found = status ? progressFindings(status, settings.keepSeconds) : [];
    found.push(...topicFindings(service, endpoint));
    // The receiver of a paused endpoint may be down on purpose.
    const reached = status?.pausedAt ? undefined : await connect(service, endpoint);
    if (reached && (reached.level !== 'ok' || found.length === 0)) found.unshift(reached);
    return found.map((one) => ({ subject: `endpoint ${endpoint.name}`, ...one }));
  };
  const findings: Finding[] = [];
  for (let start = 0; start < endpoints.length; start += ENDPOINTS_AT_ONCE) {
    const some = endpoints.slice(start, start + ENDPOINTS_AT_ONCE);
    findings.push(...(await Promise.all(some.map(check))).flat());
  }
  return findings;
}
