import type { ExecutionResult } from 'graphql';
import type { FetchAPI } from 'graphql-yoga';

/** One way to write a subscription's results into a streamed reply. */
export interface Framing {
  contentType: string;
  heartbeatMs: number;
  start: string;
  heartbeat(): string;
  result(result: ExecutionResult): string;
  end(): string;
}

export function framedResponse(
  results: AsyncIterable<ExecutionResult> | ExecutionResult[],
  framing: Framing,
  { ReadableStream, Response }: FetchAPI,
): Response {
  const iterator = Array.isArray(results) ? results.values() : results[Symbol.asyncIterator]();
  let heartbeat: NodeJS.Timeout | undefined;
  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      controller.enqueue(Buffer.from(framing.start));
      const beat = (): void => controller.enqueue(Buffer.from(framing.heartbeat()));
      heartbeat = setInterval(beat, framing.heartbeatMs);
    },
    async pull(controller) {
      try {
        const { done, value } = await iterator.next();
        if (!done) return controller.enqueue(Buffer.from(framing.result(value)));
      } catch (error) {
        clearInterval(heartbeat);
        throw error;
      }
      clearInterval(heartbeat);
      controller.enqueue(Buffer.from(framing.end()));
      controller.close();
    },
    async cancel() {
      clearInterval(heartbeat);
      await iterator.return?.();
    },
  });
  const headers = { 'content-type': framing.contentType, 'cache-control': 'no-cache' };
  return new Response(body, { headers });
}
