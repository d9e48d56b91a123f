import { Pool } from 'undici';
import type { Untyped } from '../support/client.ts';
import { measured } from './rounds.ts';

export interface Load {
  url: string;
  token: string;
  clients: number;
  seconds: number;
  nextRequest: () => { query: string; variables: object };
  nextHeaders?: () => Record<string, string>;
  isRight: (data: Untyped) => boolean;
}

/** Each client sends its next request when its last is answered. A wrong answer ends the run. */
export async function runLoad(load: Load) {
  const { url, token, clients, seconds, nextRequest, nextHeaders, isRight } = load;
  const pool = new Pool(url, { connections: clients });
  const usual = { 'content-type': 'application/json', authorization: `Bearer ${token}` };
  const latencies: number[] = [];
  const started = performance.now();
  const client = async () => {
    for (let sent = started; sent < started + seconds * 1000; sent = performance.now()) {
      const body = JSON.stringify(nextRequest());
      const headers = nextHeaders ? { ...usual, ...nextHeaders() } : usual;
      const response = await pool.request({ path: '/graphql', method: 'POST', headers, body });
      const reply: Untyped = await response.body.json();
      if (reply.errors || !isRight(reply.data))
        throw new Error(`A wrong answer: ${JSON.stringify(reply)}`);
      latencies.push(performance.now() - sent);
    }
  };
  try {
    await Promise.all(Array.from({ length: clients }, client));
  } finally {
    await pool.destroy();
  }
  const rate = latencies.length / ((performance.now() - started) / 1000);
  return { count: latencies.length, ...measured(rate, latencies) };
}
