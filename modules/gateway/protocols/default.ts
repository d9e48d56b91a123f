import { isObject, JSON_TYPE, parseJson } from './json.ts';
import type { Protocol } from './protocol.ts';

/** POST `<baseUrl>/<OPERATION>` with JSON, answered by `{"code","message","data"}`. */
export const defaultProtocol: Protocol = {
  request: ({ baseUrl, operation, parameters }) => ({
    method: 'POST',
    url: `${baseUrl}/${encodeURIComponent(operation)}`,
    headers: { 'content-type': JSON_TYPE },
    body: JSON.stringify(parameters),
  }),
  read({ body }) {
    const json = parseJson(body);
    const { code, message, data = null } = isObject(json) ? json : {};
    if (typeof code !== 'number' && typeof code !== 'string') {
      throw new Error('The reply is not a JSON object with a code.');
    }
    const words = typeof message === 'string' ? message : '';
    return { succeeded: code === 0 || code === '0', code: String(code), message: words, data };
  },
};
