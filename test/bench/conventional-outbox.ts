// The baseline: pg-boss workers that post the same webhooks, each at most once, with as many under
// way as Ballast allows. They keep no attempts, and publish no events.
import { PgBoss } from 'pg-boss';
import { request } from 'undici';
import type { Message } from '../../modules/notifications/kinds/kind.ts';
import { webhook } from '../../modules/notifications/kinds/webhook.ts';

const IN_FLIGHT = 64;
// One fetches or completes while the other posts.
const WORKERS = 2;

const boss = await new PgBoss({
  connectionString: process.env.DATABASE_URL,
  schema: 'baseline',
}).start();
await boss.createQueue('webhooks', { retryLimit: 0 });

async function post({ message, url }: { message: Message; url: string }) {
  const { headers, body } = webhook.request(message, { url }, new Date());
  const reply = await request(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json; charset=utf-8', ...headers },
    body,
  });
  await reply.body.dump();
  if (reply.statusCode >= 300) throw new Error(`HTTP ${reply.statusCode}`);
}

await boss.work<Parameters<typeof post>[0]>(
  'webhooks',
  {
    localConcurrency: WORKERS,
    batchSize: IN_FLIGHT / WORKERS,
    burstWhenBatchFull: true,
    pollingIntervalSeconds: 0.5,
  },
  (jobs) => Promise.all(jobs.map(({ data }) => post(data))).then(() => {}),
);
console.log('ready');
