import type { Framing } from './framed-response.ts';

// As Apollo's router sends them.
const HEARTBEAT_MS = 5000;
const PART_HEADERS = '\r\nContent-Type: application/json; charset=utf-8\r\n\r\n';

/** Apollo's multipart HTTP protocol: a result is a `payload`, and a heartbeat an empty object. */
function apolloFraming(): Framing {
  const part = (body: object): string => `${PART_HEADERS}${JSON.stringify(body)}\r\n--graphql`;
  return {
    contentType: 'multipart/mixed; boundary="graphql"; subscriptionSpec=1.0',
    heartbeatMs: HEARTBEAT_MS,
    start: `\r\n--graphql${part({})}`,
    heartbeat: () => part({}),
    result(result) {
      if ('data' in result) return part({ payload: result });
      // What ends the subscription is a transport error, which has no path or locations.
      const errors = result.errors?.map(({ message, extensions }) => ({ message, extensions }));
      return part({ payload: null, errors });
    },
    end: () => '--\r\n',
  };
}

/**
 * Incremental Delivery over HTTP. It has no heartbeat, and its clients take every part for a
 * result, so the next part is begun early and kept alive with spaces, which JSON ignores.
 */
function incrementalFraming(): Framing {
  let isInPart = false;
  const write = (text: string): string => {
    const headers = isInPart ? '' : PART_HEADERS;
    isInPart = true;
    return headers + text;
  };
  const finishPart = (body: object): string => {
    const text = write(`${JSON.stringify(body)}\r\n---`);
    isInPart = false;
    return text;
  };
  return {
    contentType: 'multipart/mixed; boundary="-"',
    heartbeatMs: HEARTBEAT_MS,
    start: '\r\n---',
    heartbeat: () => write(' '),
    result: finishPart,
    end: () => `${isInPart ? finishPart({ hasNext: false }) : ''}--\r\n`,
  };
}

/** A subscription as a multipart reply, in the protocol that the `Accept` header names. */
export function multipartFraming(accept: string): Framing {
  const isApollo = /multipart\/mixed[^,]*;\s*subscriptionSpec=/i.test(accept);
  return isApollo ? apolloFraming() : incrementalFraming();
}
