import { ValidationError } from '../../../../server/index.ts';
import { isObject, JSON_TYPE } from '../json.ts';
import type { ProtocolCall, WireRequest } from '../protocol.ts';
import { bodyOf, type Credential, credentialOf, type Filled } from './auth.ts';
import type { Auth, Definition, Operation, RequestTemplate, Variant } from './definition.ts';
import { badValue, fillFields, fillJson, fillText, type Lookup } from './templates.ts';
import { lookupOf } from './values.ts';

const FORM_TYPE = 'application/x-www-form-urlencoded; charset=utf-8';
// A URL parser takes these for steps in the path, even when they are encoded.
const DOT_SEGMENT = /\/(\.|%2e){1,2}(\/|$)/i;

export function withVariant(own: RequestTemplate, variant: Variant = {}): RequestTemplate {
  const { method = own.method, path = own.path, query, headers, json = own.json, form } = variant;
  return {
    method,
    path,
    query: { ...own.query, ...query },
    headers: { ...own.headers, ...headers },
    json: isObject(json) && isObject(own.json) ? { ...own.json, ...json } : json,
    form: (own.form ?? form) && { ...own.form, ...form },
  };
}

/** An operation's request, for a card in the state that the parameters give. */
export function templateOf(
  operation: Operation,
  common: Definition['common'],
  { carrierState }: Record<string, unknown>,
): RequestTemplate {
  const word = typeof carrierState === 'number' ? String(carrierState) : carrierState;
  const [, variant] = Object.entries(operation.byState ?? {}).find(([key]) => key === word) ?? [];
  return withCommon(withVariant(operation, variant), common);
}

/** Common body fields go only into a body of their kind. */
function withCommon(own: RequestTemplate, common: Definition['common']): RequestTemplate {
  return {
    ...own,
    query: { ...common.query, ...own.query },
    headers: { ...common.headers, ...own.headers },
    json: isObject(own.json) ? { ...common.json, ...own.json } : own.json,
    form: own.form && { ...common.form, ...own.form },
  };
}

function fillPath(template: string, lookup: Lookup): string {
  const path = fillText(template, lookup, (text, name) => {
    if (text === '') throw badValue(name, 'must not be empty, as it is a part of the path');
    return encodeURIComponent(text);
  });
  if (DOT_SEGMENT.test(path)) {
    throw ValidationError.at('parameters', 'must not make . or .. a segment of the path');
  }
  return path;
}

function withCredential(request: Filled, { in: place, name, value }: Credential): Filled {
  const { headers, query, form, json } = request;
  if (place === 'HEADER')
    return { ...request, headers: { ...headers, [name.toLowerCase()]: value } };
  if (place === 'QUERY') return { ...request, query: { ...query, [name]: value } };
  if (form) return { ...request, form: { ...form, [name]: value } };
  return { ...request, json: { ...(json as object), [name]: value } };
}

function encode(request: Filled, baseUrl: string): WireRequest {
  const { method, path, query, headers, form, json } = request;
  // Every server reads %20 in a query as a space, and only some read + so.
  const search = new URLSearchParams(query).toString().replaceAll('+', '%20');
  const url = baseUrl + path + (search && `?${search}`);
  if (!form && !json) return { method, url, headers };
  return {
    method,
    url,
    headers: { 'content-type': form ? FORM_TYPE : JSON_TYPE, ...headers },
    body: bodyOf(request),
  };
}

export function makeRequest(
  template: RequestTemplate,
  auth: Auth | undefined,
  call: ProtocolCall,
  definition: Definition,
): WireRequest {
  const lookup = lookupOf(call, definition);
  const filled: Filled = {
    method: template.method,
    path: fillPath(template.path, lookup),
    query: fillFields(template.query ?? {}, lookup),
    headers: fillFields(template.headers ?? {}, lookup),
    form: template.form && fillFields(template.form, lookup),
    json: fillJson(template.json, lookup),
  };
  const { replyCharset } = definition;
  if (!auth) return { ...encode(filled, call.baseUrl), replyCharset };
  let credential = credentialOf(auth, filled, lookup, call.isPreview);
  let request = withCredential(filled, credential);
  if (auth.kind === 'TOKEN' && auth.signature) {
    credential = credentialOf(auth.signature, request, lookup, call.isPreview);
    request = withCredential(request, credential);
  }
  const { derived, signedText } = credential;
  return {
    ...encode(request, call.baseUrl),
    replyCharset,
    signedText,
    secrets: derived ? [derived] : [],
  };
}
