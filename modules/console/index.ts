import { defineModule } from '../../server/index.ts';
import { idempotency } from '../idempotency/index.ts';
import { rebuildPages } from './build.ts';
import { consoleCommand } from './command.ts';
import { settings } from './settings.ts';
import { Site } from './site.ts';

/** Serves the shell in `app` and every module's `pages`, which use only the public schema. */
export const webConsole = defineModule({
  name: 'console',
  optional: { idempotency },
  settings,
  commands: (modules) => [consoleCommand(modules)],
  beforeDev: rebuildPages,
  create: (context) => new Site(context),
  expose: () => ({}),
  start: (site) => site.warnOfUnbuilt(),
  examine: (site) => site.unbuilt(),
  routes: (site) => [
    {
      method: 'GET',
      path: '/',
      access: 'open',
      docs: false,
      title: 'Console',
      handle: () => site.page(),
    },
    {
      method: 'GET',
      path: '/assets/{name}',
      access: 'open',
      docs: false,
      handle: ({ params, headers }) => site.asset(params, headers['accept-encoding']),
    },
    {
      method: 'GET',
      path: '/assets/{module}/{name}',
      access: 'open',
      docs: false,
      handle: ({ params, headers }) => site.asset(params, headers['accept-encoding']),
    },
  ],
});
