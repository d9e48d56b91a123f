import { join } from 'node:path';
import { useDisableIntrospection } from '@graphql-yoga/plugin-disable-introspection';
import { build, type Rolldown } from 'vite';
import { describe, expect, it } from 'vitest';
import { idempotency, inventory } from '../../modules/index.ts';
import { BallastClient } from '../../server/client/index.ts';
import { GraphQLError, type Plugin } from '../../server/public/graphql.ts';
import { ADMIN_TOKEN } from '../support/client.ts';
import { cuttingProxy } from '../support/cutting-proxy.ts';
import { anyDatabase, deploy } from '../support/deployment.ts';
import { Hotel } from '../support/hotel.ts';
import { ROOT } from '../support/process.ts';
import { ADD, tallies } from './tallies-module.ts';

const HOLDS = 'subscription { holdChanged { hold { key } } }';

const allowList: Plugin = {
  onParams({ params: { query = '' } }) {
    if ([ADD, HOLDS].includes(query) || /^\s*mutation (StockSet|Place)/.test(query)) return;
    throw new GraphQLError('This document is not on the list.');
  },
};

describe('the client, behind an allow-list and without introspection', () => {
  const on = deploy(anyDatabase(), {
    modules: [idempotency, inventory, tallies],
    plugins: [allowList, useDisableIntrospection()],
  });

  it('repeats and resumes with nothing but the listed documents', async () => {
    using proxy = await cuttingProxy(on.a.url);
    const client = new BallastClient({ url: proxy.url, token: ADMIN_TOKEN });
    proxy.loseAnswers('tallyAdd');
    expect(await client.mutate(ADD, { name: 'once' })).toEqual({ tallyAdd: 1 });

    const hotel = await Hotel.stocked(on.a, 5);
    const events = client.subscribe(HOLDS);
    await events.ready;
    for (const key of ['a', 'b']) {
      proxy.refuse();
      await hotel.place(key);
      proxy.open();
      expect((await events.next()).value).toEqual({ holdChanged: { hold: { key } } });
    }
    events.close();
  });
});

it('bundles the client for a browser, in under 50 KB', async () => {
  const entry = join(ROOT, 'server/client/index.ts');
  const [{ output }] = (await build({
    configFile: false,
    logLevel: 'silent',
    build: { write: false, lib: { entry, formats: ['iife'], name: 'ballast' } },
  })) as [Rolldown.RolldownOutput];
  const [{ code, moduleIds }] = output;
  const parts = /\/(server\/client|node_modules\/(graphql|graphql-ws))\/|^\0/;
  expect(moduleIds.filter((id) => !parts.test(id))).toEqual([]);
  expect(code.length).toBeLessThan(50_000);
});
