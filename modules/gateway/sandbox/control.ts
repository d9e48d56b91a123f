import type { IncomingMessage, ServerResponse } from 'node:http';
import { BadConfig } from './config.ts';
import { parseObject, readBody, sendJson } from './http.ts';
import type { Simulation } from './simulation.ts';

export const CONTROL_PREFIX = '/_sandbox/';
const MAX_BODY_BYTES = 4 * 1_048_576;
const ROUTES = 'GET stats, GET calls, POST config or POST reset';

type Result = [status: number, body: unknown];

function configure(simulation: Simulation, body: string | undefined): Result {
  const input = parseObject(body);
  if (!input) return [400, { error: 'Send a JSON object of at most 4 MiB.' }];
  try {
    simulation.configure(input);
    return [200, { ok: true }];
  } catch (error) {
    if (error instanceof BadConfig) return [400, { error: error.message }];
    throw error;
  }
}

function route(simulation: Simulation, name: string, body: string | undefined): Result {
  switch (name) {
    case 'GET stats':
      return [200, simulation.traffic.stats()];
    case 'GET calls':
      return [200, simulation.traffic.calls()];
    case 'POST config':
      return configure(simulation, body);
    case 'POST reset':
      simulation.reset();
      return [200, { ok: true }];
    default:
      return [404, { error: `Under ${CONTROL_PREFIX}, use ${ROUTES}.` }];
  }
}

/** The routes that adjust and inspect the sandbox. They are not calls: no limit or fault applies. */
export function serveControl(
  simulation: Simulation,
  path: string,
  request: IncomingMessage,
  response: ServerResponse,
): void {
  const name = `${request.method} ${path.slice(CONTROL_PREFIX.length)}`;
  readBody(request, MAX_BODY_BYTES, (body) => sendJson(response, ...route(simulation, name, body)));
}
