// A receiver in a process of its own. It verifies each request, and answers a GET with what it has seen.
import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { listenOnLoopback } from '../support/ports.ts';

interface StockEvent {
  timestamp: string;
  data: { hotelId: string; nights: { date: string; used: number }[] };
}

// The stock library hashes in JavaScript, which would take the shared cores from the server.
const key = Buffer.from(process.argv[2]!, 'base64');
const hotels = new Map<string, Map<string, number>>();
let seen = { events: 0, requests: 0, outOfOrder: 0, lagsMs: [] as number[] };

function take({ timestamp, data }: StockEvent) {
  const nights = hotels.get(data.hotelId) ?? new Map<string, number>();
  hotels.set(data.hotelId, nights);
  for (const { date, used } of data.nights) {
    if (used < (nights.get(date) ?? 0)) seen.outOfOrder++;
    nights.set(date, used);
  }
  seen.events++;
  seen.lagsMs.push(Date.now() - Date.parse(timestamp));
}

const server = createServer((request, response) => {
  if (request.method === 'GET') {
    const counts = [...hotels.values()].flatMap((nights) => [...nights.values()]);
    response.end(JSON.stringify({ ...seen, used: counts.reduce((sum, used) => sum + used, 0) }));
    seen = { events: 0, requests: 0, outOfOrder: 0, lagsMs: [] };
    return;
  }
  void text(request).then((body) => {
    const { 'webhook-id': id, 'webhook-timestamp': seconds } = request.headers;
    const hmac = createHmac('sha256', key).update(`${String(id)}.${String(seconds)}.${body}`);
    assert.equal(request.headers['webhook-signature'], `v1,${hmac.digest('base64')}`);
    for (const event of JSON.parse(body).data.events) take(event);
    seen.requests++;
    response.end();
  });
});
console.log(`ready at http://127.0.0.1:${await listenOnLoopback(server)}`);
