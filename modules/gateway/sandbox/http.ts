import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Parameters } from './cards.ts';

/** Calls back once the body has arrived, with nothing if it is too large; never if it is cut short. */
export function readBody(
  request: IncomingMessage,
  mostBytes: number,
  done: (body: string | undefined) => void,
): void {
  const chunks: Buffer[] = [];
  let bytes = 0;
  request.on('data', (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes <= mostBytes) chunks.push(chunk);
  });
  request.on('end', () => done(bytes <= mostBytes ? Buffer.concat(chunks).toString() : undefined));
}

/** An empty body counts as an empty object. */
export function parseObject(body: string | undefined): Parameters | undefined {
  if (body === undefined) return undefined;
  try {
    const value: unknown = JSON.parse(body || '{}');
    const isObject = typeof value === 'object' && value !== null && !Array.isArray(value);
    return isObject ? (value as Parameters) : undefined;
  } catch {
    return undefined;
  }
}

export function sendText(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, {
    'content-type': 'application/json; charset=utf-8',
    'content-length': Buffer.byteLength(text),
  });
  response.end(text);
}

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  sendText(response, status, JSON.stringify(body));
}
