import assert from 'node:assert/strict';
import type { GraphQLSchema } from 'graphql';
import type { Client, Untyped } from '../support/client.ts';
import { requestFor } from '../support/generated-requests.ts';
import { may } from '../support/hotel.ts';
import type { Handles } from './seed.ts';

/** A request as the release that made the data knew it, with what it answered. */
export interface Answer {
  query: string;
  variables: object;
  data: Untyped;
}

const MOVES_BY_ITSELF =
  /_(lagSeconds|lastUsedAt)$|^Card_(cycle|pastCycles|usageDays)$|^CardPool_(cycle\w+At|usedBytes|cardCount)$/;

function argumentsByQuery({ hotelId, runId }: Handles): Record<string, object> {
  const day = 86_400_000;
  const today = { from: new Date(Date.now() - day), to: new Date(Date.now() + day) };
  const lists = `alipayAccount apiKeys bulkSwitches cardPools cards carriers channels classificationRules
    cutovers holds ledgerCheck ledgerEntries limitGroups passengers paymentRefunds payments
    stockHotels switchRequests ticketOrders trainRuns unmatchedMessages webhookEndpoints`;
  return {
    ...Object.fromEntries(lists.split(/\s+/).map((name) => [name, {}])),
    auditEvents: { first: 100 },
    hotelCalendar: { hotelId, from: may(1), to: may(2) },
    // Alerts are left out, as the refund is overdue by the time that the data is opened.
    notifications: { filter: { tenantId: 'acme' } },
    seatMap: { runId },
    stopResumeRecords: { filter: today },
  };
}

/** Without what time, or a restore, changes. */
export async function ask(client: Client, { query, variables }: Omit<Answer, 'data'>) {
  const text = JSON.stringify(await client.data(query, variables));
  return JSON.parse(text, (name, value) => {
    if (MOVES_BY_ITSELF.test(name)) return undefined;
    if (!name.startsWith('AuditEventConnection_')) return value;
    if (name !== 'AuditEventConnection_nodes') return undefined;
    return value.filter((event: Untyped) => event.AuditEvent_action !== 'outsideCallsPause');
  });
}

/** Reads every module's rows, with all the fields that the schema has. */
export async function recordAnswers(client: Client, schema: GraphQLSchema, handles: Handles) {
  const answers: Answer[] = [];
  const sample = { id: '', text: '', optionalIds: false, declaresAll: true };
  for (const [name, variables] of Object.entries(argumentsByQuery(handles))) {
    const { query } = requestFor(
      schema,
      'query',
      schema.getQueryType()!.getFields()[name]!,
      sample,
    );
    const data = await ask(client, { query, variables });
    assert.doesNotMatch(
      JSON.stringify(data),
      /^\{"\w+":(null|\[\]|\{[^{]*_nodes":\[\])/,
      `${name} is empty`,
    );
    answers.push({ query, variables, data });
  }
  return answers;
}

/** Without the rules that later releases seed, and the counts and cursors that those change. */
export function withKeptRules(data: Untyped, kept: Untyped): Untyped {
  const NODES = 'ClassificationRuleConnection_nodes';
  const name = Object.keys(kept).find((field) => kept[field]?.[NODES]);
  if (!name) return data;
  const ids = new Set(kept[name][NODES].map((rule: Untyped) => rule.ClassificationRule_id));
  return data[name][NODES].filter((rule: Untyped) => ids.has(rule.ClassificationRule_id));
}
