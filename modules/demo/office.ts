import { defineModule } from '../../server/index.ts';
import { idempotency } from '../idempotency/index.ts';
import { payments } from '../payments/index.ts';
import type { Api } from './api.ts';
import { stubbornBank } from './bank.ts';

const DAY_SECONDS = 86_400;

/** A made-up back office, in which a few things go wrong that need a person. */
export const office = defineModule({
  name: 'office',
  requires: { idempotency, payments },
  create({ deps, events }) {
    deps.payments.providers.register(stubbornBank());
    let unreadable: string | undefined;
    events.consume(deps.payments.events, {
      name: 'office.bookkeeping',
      handle({ cursor }) {
        if (cursor === (unreadable ??= cursor)) throw new Error('The made-up books are locked.');
      },
    });
    return deps.idempotency;
  },
  schema({ builder, service }) {
    builder.mutationField('invoiceSend', (t) =>
      t.boolean({
        description: 'Always breaks off, which leaves its idempotency key in doubt.',
        args: { number: t.arg.string({ description: "The invoice's number." }) },
        access: { role: 'SERVICE', tenants: 'none' },
        commitsItself: 'once',
        resolve: service.resolver(
          {
            kind: 'EXPRESSION',
            key: ({ number }: { number: string }) => number,
            duplicates: 'refuse',
            message: 'This invoice has been sent.',
            expirySeconds: DAY_SECONDS,
          },
          (): Promise<boolean> => Promise.reject(new Error('The made-up mail server hung up.')),
        ),
      }),
    );
  },
});

/** Leaves a request in doubt, a key that soon expires, and one whose old token still works. */
export async function runOffice(api: Api): Promise<void> {
  const query = 'mutation { invoiceSend(number: "INV-1042") }';
  // As a plain request: the client would add a key of its own, and leave that in doubt too.
  await api.post('/graphql', JSON.stringify({ query }), 'application/json');
  const expiresAt = new Date(Date.now() + 30_000);
  await api.make('apiKeyCreate', { name: 'Auditor', role: 'VIEWER', expiresAt });
  const { apiKey } = await api.ask<{ apiKey: { id: string } }>(
    'apiKeyCreate',
    { name: 'Booking site', role: 'SERVICE', modules: ['inventory'], requestsPerSecond: 200 },
    { selection: '... on ApiKeyCreated { apiKey { id } }' },
  );
  await api.make('apiKeyRotate', { id: apiKey.id });
}
