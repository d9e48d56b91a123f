import { auditServer } from 'graphql-http';
import { describe, expect, it } from 'vitest';
import { anyDatabase, deploy } from '../support/deployment.ts';

describe('GraphQL over HTTP', () => {
  const on = deploy(anyDatabase());

  it('passes every audit of graphql-http', async () => {
    const results = await auditServer({ url: `${on.a.url}/graphql` });
    expect(results.length).toBeGreaterThan(50);
    expect(
      results.flatMap((result) =>
        result.status === 'ok' ? [] : `${result.name}: ${result.reason}`,
      ),
    ).toEqual([]);
  });

  it('refuses a mutation over GET without running it', async () => {
    const query = 'mutation { apiKeyCreate(input: { name: "n", role: VIEWER }) { __typename } }';
    const response = await fetch(
      `${on.a.url}/graphql?${new URLSearchParams({ query }).toString()}`,
      {
        headers: { authorization: `Bearer ${on.a.token}` },
      },
    );
    expect([response.status, response.headers.get('allow')]).toEqual([405, 'POST']);
    expect((await on.a.data('{ apiKeys { nodes { id } } }')).apiKeys.nodes).toEqual([]);
  });
});
