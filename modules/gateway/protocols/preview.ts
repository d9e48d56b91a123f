import { parse, timeZone, ValidationError, wholeNumber, z } from '../../../server/index.ts';
import { type OutboundResponse } from '../../../server/public/http.ts';
import { type ErrorCategory, maskMessage } from '../../error-classification/index.ts';
import { classified } from '../call-result-handler.ts';
import { MAX_REPLY_BYTES, outcomeOf, tokenFailureOf } from '../calls/outcome.ts';
import { noSuchCarrier } from '../config/directory.ts';
import { baseUrl, billingDay } from '../config/rules.ts';
import type { Carrier } from '../entities.ts';
import { FETCH_TOKEN, requestedOperation } from '../operations.ts';
import { findPreset } from '../presets/presets.ts';
import { DEFAULT_TIME_ZONE } from '../quotas/quota.ts';
import type { Context } from '../settings.ts';
import { Account, type Exchange, isSecretParameter } from './account.ts';
import { mapTexts } from './json.ts';
import { MASK, type WireRequest } from './protocol.ts';
import { type ProtocolInput, type Protocols, secretNamesOf } from './protocols.ts';

const SAMPLE_BASE_URL = 'https://carrier.example.com';
const SAMPLE_REQUEST_NUMBER = '1234567890123456';

const previewInput = z.object({
  baseUrl: baseUrl.nullish(),
  timeZone: timeZone.nullish(),
  billingDay: billingDay.nullish(),
  operation: requestedOperation,
  parameters: z.record(z.string(), z.unknown(), 'must be a JSON object').nullish(),
  reply: z
    .object({
      status: wholeNumber(200, 599),
      headers: z.record(z.string(), z.string(), 'must be a JSON object of texts').nullish(),
      body: z
        .string()
        .refine((body) => Buffer.byteLength(body) <= MAX_REPLY_BYTES, 'must be at most 1 MiB'),
    })
    .nullish(),
});

export interface PreviewInput {
  carrierId?: string | null;
  baseUrl?: string | null;
  timeZone?: string | null;
  billingDay?: number | null;
  protocol?: ProtocolInput | null;
  operation: string;
  parameters?: unknown;
  reply?: { status: number; headers?: unknown; body: string } | null;
}

export interface PreviewedReply {
  succeeded: boolean;
  data: unknown;
  category: ErrorCategory | null;
  code: string | null;
  message: string;
  tokenRejected: boolean;
  notes: string[];
}

export interface Preview {
  request: WireRequest;
  reply: PreviewedReply | null;
}

function masked(parameters: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(parameters).map(([name, value]) => [
      name,
      isSecretParameter(name, value) ? MASK : value,
    ]),
  );
}

/** Shows what a call would do. It decrypts no secret, so it can show none. */
export class Previews {
  readonly #context: Context;
  readonly #protocols: Protocols;

  constructor(context: Context, protocols: Protocols) {
    this.#context = context;
    this.#protocols = protocols;
  }

  /** `carrier` is the one that the input names, if there is one. */
  show(input: PreviewInput, carrier: Carrier | undefined): Preview {
    if (input.carrierId != null && !carrier) throw noSuchCarrier();
    const { operation, parameters, reply, ...given } = parse(previewInput, input);
    const stored = input.protocol
      ? this.#protocols.seal(input.protocol, carrier?.protocol)
      : carrier?.protocol;
    const preset = findPreset(stored?.preset);
    const account = new Account(
      this.#protocols.open(stored),
      given.baseUrl ?? carrier?.baseUrl ?? preset?.baseUrl ?? SAMPLE_BASE_URL,
      new Map(secretNamesOf(stored).map((name) => [name, MASK])),
      {
        timeZone: given.timeZone ?? carrier?.timeZone ?? preset?.timeZone ?? DEFAULT_TIME_ZONE,
        billingDay: given.billingDay ?? carrier?.billingDay ?? 1,
      },
    );
    const exchange = this.#exchange(account, operation, masked(parameters ?? {}));
    if (!reply) return { request: exchange.request, reply: null };
    const headers = Object.fromEntries(
      Object.entries(reply.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]),
    );
    const answer = {
      ...reply,
      outcome: 'answered',
      headers,
      bytes: Buffer.from(reply.body),
    } as const;
    const call = { operation, carrierId: carrier?.id };
    return { request: exchange.request, reply: this.#read(account, exchange, answer, call) };
  }

  #exchange(account: Account, operation: string, parameters: Record<string, unknown>): Exchange {
    const { token } = account.protocol;
    const now = new Date(this.#context.clock.now());
    const values = { operation, now, requestNumber: SAMPLE_REQUEST_NUMBER, isPreview: true };
    try {
      if (operation !== FETCH_TOKEN) {
        const tokenValues = Object.fromEntries(
          token?.valueNames?.map((name) => [name, MASK]) ?? [],
        );
        return account.exchange({ ...values, parameters, tokenValues, token: token ? MASK : '' });
      }
      if (!token) throw ValidationError.at('operation', 'needs a protocol that fetches a token');
      return account.tokenExchange(token, { ...values, parameters: {}, token: '' });
    } catch (error) {
      if (error instanceof ValidationError) throw error;
      throw ValidationError.at('protocol', `failed to make the request: ${String(error)}`);
    }
  }

  #read(
    account: Account,
    exchange: Exchange,
    answer: OutboundResponse,
    call: { operation: string; carrierId: string | undefined },
  ): PreviewedReply {
    const isToken = call.operation === FETCH_TOKEN;
    const reading = exchange.read(answer);
    const tokenRejected = !isToken && account.tokenRejection(answer, reading) === 'CERTAIN';
    const { errorClassification } = this.#context.deps;
    const outcome = outcomeOf(
      { result: answer, reading, durationMs: 0 },
      (refusal) => classified(refusal, errorClassification.classify({ ...call, ...refusal })),
      tokenRejected ? 'ACCOUNT_CONFIGURATION' : undefined,
    );
    const notes = 'problem' in reading ? [reading.problem] : (reading.notes ?? []);
    if (!('data' in outcome)) {
      const { category, carrierCode: code, message } = isToken ? tokenFailureOf(outcome) : outcome;
      return { succeeded: false, data: null, category, code, message, tokenRejected, notes };
    }
    const { code = null, message = '' } = 'problem' in reading ? {} : reading;
    const data = isToken ? mapTexts(outcome.data, () => MASK) : outcome.data;
    return {
      succeeded: true,
      data,
      category: null,
      code,
      message: maskMessage(message),
      tokenRejected,
      notes,
    };
  }
}
