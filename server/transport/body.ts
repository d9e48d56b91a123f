import type { IncomingMessage } from 'node:http';
import { Fault } from '../errors/fault.ts';
import { LIMITS } from '../host/limits.ts';
import { decodeBytes } from './text.ts';

function tooLarge(): Fault {
  return new Fault('LIMIT_EXCEEDED', `A request body may have at most ${LIMITS.bodyBytes} bytes.`);
}

/** Past the limit the rest is discarded, and the connection stays open for the refusal. */
export function readBody(request: IncomingMessage): Promise<string> {
  if (Number(request.headers['content-length']) > LIMITS.bodyBytes)
    return Promise.reject(tooLarge());
  return new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    const collect = (chunk: Buffer): void => {
      bytes += chunk.length;
      chunks.push(chunk);
      if (bytes <= LIMITS.bodyBytes) return;
      chunks.length = 0;
      request.off('data', collect);
      reject(tooLarge());
    };
    const cutOff = (): void => reject(new Fault('UNAVAILABLE', 'The request was cut off.'));
    if (request.destroyed) return cutOff();
    request
      .on('data', collect)
      .on('end', () => resolve(Buffer.concat(chunks)))
      .on('error', cutOff);
  }).then(decodeBytes);
}
