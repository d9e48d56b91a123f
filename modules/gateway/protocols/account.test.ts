import { expect, test } from 'vitest';
import { Account } from './account.ts';
import type { Protocol } from './protocol.ts';

test.each(['open sesame!', 'open+sesame%21', 'open%20sesame%21', 'open%20sesame!'])(
  'masks a secret that comes back as %s',
  (echo) => {
    const protocol = {
      request: () => ({ method: 'GET', url: 'https://carrier.test/', headers: {} }),
      read: () => ({ succeeded: true, data: { self: `/?key=${echo}` } }),
    } as unknown as Protocol;
    const account = new Account(
      protocol,
      'https://carrier.test',
      new Map([['key', 'open sesame!']]),
    );
    const exchange = account.exchange({
      operation: 'QUERY_STATUS',
      parameters: {},
      token: '',
    } as never);
    expect(exchange.read({} as never)).toMatchObject({ data: { self: '/?key=***' } });
  },
);
