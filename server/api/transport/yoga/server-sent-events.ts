import type { ExecutionResult } from 'graphql';
import { EXPIRED_ID, type Resumption } from '../../schema/resumption.ts';
import type { Framing } from './framed-response.ts';

const HEARTBEAT_MS = 12_000;

function refusalIn(result: ExecutionResult): Record<string, unknown> {
  return ('data' in result ? undefined : result.errors?.[0]?.extensions) ?? {};
}

/**
 * An EventSource gives up for good at any status but 200, and does not show the body. So one that
 * reconnects gets these refusals as an event: it should try again later, or must learn why it cannot.
 * After the latter it comes back with `EXPIRED_ID`, and gets the status that stops it.
 */
export function isToldAsEvent(result: ExecutionResult, lastEventId: string | null): boolean {
  if (!lastEventId || lastEventId === EXPIRED_ID) return false;
  const { code, retryable } = refusalIn(result);
  return code === 'CURSOR_EXPIRED' || retryable === true;
}

/** GraphQL over server-sent events, as Yoga writes it, and with each event's cursor as its id. */
export function eventStreamFraming(resumption: Resumption | undefined): Framing {
  if (resumption) resumption.sendsIds = true;
  const line = (id: string | undefined): string => (id === undefined ? '' : `id: ${id}\n`);
  return {
    contentType: 'text/event-stream',
    heartbeatMs: HEARTBEAT_MS,
    // An id without data is no event, but a client that is cut before the first one resumes from it.
    start: `:\n${line(resumption?.eventId)}\n`,
    heartbeat: () => ':\n\n',
    result(result) {
      const id = refusalIn(result).code === 'CURSOR_EXPIRED' ? EXPIRED_ID : resumption?.eventId;
      return `${line(id)}event: next\ndata: ${JSON.stringify(result)}\n\n`;
    },
    end: () => 'event: complete\ndata:\n\n',
  };
}
