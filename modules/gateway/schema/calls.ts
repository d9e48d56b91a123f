import {
  ConflictError,
  NotFoundError,
  type RequestContext,
  requireRole,
  type SchemaKit,
  type Types,
  ValidationError,
} from '../../../server/index.ts';
import type { CarrierReply } from '../calls/calls.ts';
import { CarrierCallError, RateLimitedError } from '../errors.ts';
import type { WaitReason } from '../holds.ts';
import type { Permit, PermitReport, PermitReported } from '../own-calls.ts';
import type { PermitRequest } from '../permits.ts';
import type { Gateway } from '../service.ts';
import type { GatewayTypes } from './types.ts';

const WOULD_LIMIT = { description: 'True if only `observe` mode let it through at once.' };
const ATTEMPTS = { description: 'How often it was sent, each time with a permit of its own.' };
const DURATION = { description: 'How long the last attempt took.' };
const REFUSALS = [RateLimitedError, NotFoundError, ValidationError, ConflictError];

const WAIT_REASONS: Record<WaitReason, string> = {
  LIMIT: 'Its limit leaves no room.',
  CIRCUIT: "The carrier's circuit is open.",
  QUOTA: 'A quota is used up.',
};

const RESULTS: Record<PermitReport['result'], string> = {
  SUCCEEDED: 'The carrier did it.',
  REFUSED: 'The carrier answered with an error, which the rules will classify.',
  UPSTREAM_FAULT: 'The carrier answered 5xx, or outside its protocol.',
  TIMEOUT: 'No answer came in time.',
  NETWORK: 'The connection failed.',
};

function requestOf<Input extends PermitRequest>(input: Input, context: RequestContext): Input {
  if (input.exemption) requireRole(context.caller, 'OPERATOR');
  return { ...input, signal: context.signal };
}

function addErrors({ platform }: SchemaKit<Gateway>, { ErrorCategory }: GatewayTypes): void {
  const Reason = platform.enumOf('WaitReason', 'Why a call may not go now.', WAIT_REASONS);
  platform.userError(RateLimitedError, {
    description: 'No permit was given, and nothing was sent. Code: RATE_LIMITED.',
    fields: (t) => ({
      reason: t.expose('reason', { type: Reason, description: 'What holds it back.' }),
      retryAfterMs: t.exposeInt('retryAfterMs', { description: 'When to ask again. Above 0.' }),
    }),
  });
  platform.userError(CarrierCallError, {
    description:
      "A call failed. `message` is the carrier's own where it gave one, masked and capped. " +
      'Code: CARRIER_CALL_FAILED.',
    fields: (t) => ({
      category: t.expose('category', { type: ErrorCategory, description: 'What kind of failure.' }),
      carrierCode: t.exposeString('carrierCode', {
        nullable: true,
        description: "The carrier's own code. Null if it gave none.",
      }),
      durationMs: t.exposeInt('durationMs', DURATION),
      mayHaveArrived: t.exposeBoolean('mayHaveArrived', {
        description: 'False only if no request left, or the carrier turned it away for its token.',
      }),
      attempts: t.exposeInt('attempts', ATTEMPTS),
      retryAfterMs: t.int({
        description: "The carrier's `Retry-After`, up to an hour. 0 if it asked for no wait.",
        // Never null, so that a query can select it together with that of `RateLimitedError`.
        resolve: ({ retryAfterMs }) => retryAfterMs ?? 0,
      }),
    }),
  });
}

export function addCallSchema(kit: SchemaKit<Gateway>, types: GatewayTypes): void {
  const { builder, platform, service } = kit;
  const access = { role: 'SERVICE', tenants: 'none' } as const;
  addErrors(kit, types);

  const permitFields = (t: PothosSchemaTypes.InputFieldBuilder<Types, 'InputObject'>) => ({
    carrierId: t.id({ description: 'The carrier.' }),
    operation: t.string({ description: 'Any name, such as STOP_CARD or QUERY_STATUS.' }),
    maxWaitMs: t.int({
      defaultValue: 0,
      description: 'How long to wait for a permit: 30,000 at most.',
    }),
    exemption: t.field({
      type: types.Source,
      required: false,
      description: 'Passes at once, and still fills the window. It needs OPERATOR.',
    }),
  });

  const AcquireInput = builder.inputType('PermitAcquireInput', {
    description: 'A call that the caller is about to make.',
    fields: permitFields,
  });

  const CallInput = builder.inputType('CarrierCallInput', {
    description: 'A call for the gateway to make.',
    fields: (t) => ({
      ...permitFields(t),
      parameters: t.field({ type: 'JSON', required: false, description: 'A JSON object.' }),
    }),
  });

  const Result = platform.enumOf('PermitResult', "What became of a caller's own call.", RESULTS);
  const ReportInput = builder.inputType('PermitReportInput', {
    description: 'The result of a call that was made with a permit.',
    fields: (t) => ({
      permitId: t.id({ description: 'The permit, within an hour of its grant.' }),
      result: t.field({ type: Result, description: 'What became of the call.' }),
      durationMs: t.int({ description: 'How long it took.' }),
      code: t.string({ required: false, description: "For REFUSED: the carrier's code." }),
      message: t.string({ required: false, description: "For REFUSED: the carrier's message." }),
      httpStatus: t.int({
        required: false,
        description:
          "For REFUSED: the reply's HTTP status, which counts as in Ballast's own calls.",
      }),
      retryAfterMs: t.int({
        required: false,
        description:
          "For a throttle or UPSTREAM_FAULT: the carrier's `Retry-After`. Its group closes for " +
          'that long, up to an hour.',
      }),
    }),
  });

  const PermitType = builder.objectRef<Permit>('Permit').implement({
    description: 'Leave to make one call, at once.',
    fields: (t) => ({
      id: t.exposeID('id', { description: 'For `permitReport`.' }),
      wouldLimit: t.exposeBoolean('wouldLimit', WOULD_LIMIT),
    }),
  });

  const Reported = builder.objectRef<PermitReported>('PermitReported').implement({
    description: 'A report that was taken.',
    fields: (t) => ({
      category: t.expose('category', {
        type: types.ErrorCategory,
        nullable: true,
        description: "The failure's category. Null for a success, and for a repeat.",
      }),
      duplicated: t.exposeBoolean('duplicated', {
        description: 'True if this permit had been reported, so that nothing was counted.',
      }),
    }),
  });

  const Reply = builder.objectRef<CarrierReply>('CarrierReply').implement({
    description: 'A call that succeeded.',
    fields: (t) => ({
      data: t.expose('data', {
        type: 'JSON',
        nullable: true,
        description:
          "The carrier's data, with numbers above 2^53 as strings. Null if it sent none.",
      }),
      durationMs: t.exposeInt('durationMs', DURATION),
      attempts: t.exposeInt('attempts', ATTEMPTS),
      wouldLimit: t.exposeBoolean('wouldLimit', WOULD_LIMIT),
    }),
  });

  builder.mutationFields((t) => ({
    permitAcquire: t.field({
      type: platform.result('PermitAcquireResult', PermitType, REFUSALS),
      description:
        'Takes a permit for one call. A caller that disconnects while it waits takes none.',
      args: platform.inputArg(AcquireInput),
      access,
      checksOwnInput: true,
      commitsItself: 'once',
      resolve: (_, { input }, context) => service.acquire(requestOf(input, context)),
    }),
    permitReport: t.field({
      type: platform.result('PermitReportResult', Reported, [ValidationError, NotFoundError]),
      description: 'Counts and classifies the result of a call, once for each permit.',
      args: platform.inputArg(ReportInput),
      access,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => service.ownCalls.report(transaction, input)),
    }),
    carrierCall: t.field({
      type: platform.result('CarrierCallResult', Reply, [CarrierCallError, ...REFUSALS]),
      description:
        'Calls a carrier under its limits. Only safe operations are ever repeated in doubt.',
      args: platform.inputArg(CallInput),
      commitsItself: 'once',
      access,
      async resolve(_, { input }, context) {
        const request = requestOf(input, context);
        for (const guard of service.apiCallGuards) await guard(context.em, request);
        return service.call(request);
      },
    }),
  }));
}
