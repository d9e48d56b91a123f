import { parse, ValidationError } from '../../../../server/index.ts';
import type { Protocol, ProtocolStrategy, TokenProtocol } from '../protocol.ts';
import { checkDefinition } from './checks.ts';
import { type Definition, definitionShape, type Operation, type TokenAuth } from './definition.ts';
import { isRejected, readReply, readToken } from './reply.ts';
import { makeRequest, withCommon } from './request.ts';

function tokenProtocol({ fetch, rejected }: TokenAuth, definition: Definition): TokenProtocol {
  const baseUrl = fetch.baseUrl?.replace(/\/$/, '');
  return {
    request: (call) =>
      makeRequest(fetch, fetch.auth, { ...call, baseUrl: baseUrl ?? call.baseUrl }, definition),
    read: (answer) => readToken({ ...definition.reply, ...fetch.reply }, answer),
    isRejected: (answer) => isRejected(rejected, answer),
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
    otherUrls: auth?.kind === 'TOKEN' && auth.fetch.baseUrl ? [auth.fetch.baseUrl] : [],
    request: (call) =>
      makeRequest(withCommon(find(call.operation), common), auth, call, definition),
    read: (answer, name) => readReply({ ...reply, ...find(name).reply }, answer),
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
