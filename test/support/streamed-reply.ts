export const APOLLO_MULTIPART = 'multipart/mixed;subscriptionSpec="1.0", application/json';

/** What a client accepts, for each way to subscribe over HTTP. */
export const STREAM_TYPES = ['text/event-stream', APOLLO_MULTIPART, 'multipart/mixed'];

/** Collects a reply's text as it arrives, and says whether it ended whole or was cut. */
export function follow({ body }: { body: AsyncIterable<Uint8Array> | null }) {
  const reply = { text: '', end: undefined as 'whole' | 'cut' | undefined };
  const read = async () => {
    for await (const chunk of body!) reply.text += Buffer.from(chunk).toString();
  };
  read().then(
    () => (reply.end = 'whole'),
    () => (reply.end = 'cut'),
  );
  return reply;
}

/** The JSON of each finished part of a multipart reply. */
export function partsOf(text: string, boundary: string): unknown[] {
  return text
    .split(`\r\n--${boundary}`)
    .slice(1, -1)
    .map((part) => JSON.parse(part.slice(part.indexOf('\r\n\r\n'))));
}
