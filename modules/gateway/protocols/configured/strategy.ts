import { parse, ValidationError } from '../../../../server/index.ts';
import type { Protocol, ProtocolStrategy, TokenProtocol } from '../protocol.ts';
import { checkDefinition } from './checks.ts';
import { type Definition, definitionShape, type Operation, type TokenAuth } from './definition.ts';
import { needsLookUp } from './look-up.ts';
import { isRejected, readReply, readToken } from './reply.ts';
import { makeRequest, templateOf } from './request.ts';

function tokenProtocol({ fetch, rejected }: TokenAuth, definition: Definition): TokenProtocol {
  const baseUrl = fetch.baseUrl?.replace(/\/$/, '');
  // The calls' test of success seldom fits a sign-in, whose reply has a shape of its own.
  const { success: _, ...shared } = definition.reply;
  const replies = Object.values(definition.operations).map(({ reply }) => reply);
  const mayBeXml = [shared, ...replies].some(({ format }) => format === 'XML');
  return {
    valueNames: Object.keys(fetch.reply.values ?? {}),
    request: (call) =>
      makeRequest(fetch, fetch.auth, { ...call, baseUrl: baseUrl ?? call.baseUrl }, definition),
    read: (answer) => readToken({ ...shared, ...fetch.reply }, answer),
    isRejected: (answer) => isRejected(rejected, answer, mayBeXml ? 'XML' : 'JSON'),
  };
}

function protocolOf(definition: Definition): Protocol {
  const { auth, common, reply } = definition;
  const operations = new Map(Object.entries(definition.operations));
  const find = (name: string): Operation => {
    const operation = operations.get(name);
    if (operation) return operation;
    const known = [...operations.keys()].join(', ');
    throw ValidationError.at('operation', `must be one that the carrier's protocol has: ${known}`);
  };
  return {
    operations: [...operations.keys()],
    states: {
      ...operations.get('LOOK_UP_CARD')?.reply.states,
      ...operations.get('QUERY_STATUS')?.reply.states,
    },
    otherUrls: auth?.kind === 'TOKEN' && auth.fetch.baseUrl ? [auth.fetch.baseUrl] : [],
    request: (call) =>
      makeRequest(
        templateOf(find(call.operation), common, call.parameters),
        auth,
        call,
        definition,
      ),
    read: (answer, name) => readReply({ ...reply, ...find(name).reply }, answer),
    needsLookUp(name, parameters) {
      const operation = operations.get(name);
      return !!operation && needsLookUp(definition, operation, parameters);
    },
    token: auth?.kind === 'TOKEN' ? tokenProtocol(auth, definition) : undefined,
  };
}

export const configured: ProtocolStrategy = {
  mark: 'CONFIGURED',
  description: 'Requests are made from templates, and replies are read with JMESPath.',
  open(given, secretNames) {
    const definition = parse(definitionShape, given);
    checkDefinition(definition, secretNames);
    return protocolOf(definition);
  },
};
