import type { SchemaKit } from '../../../server/index.ts';
import type { Preview, PreviewedReply } from '../protocols/preview.ts';
import type { WireRequest } from '../protocols/protocol.ts';
import type { Gateway } from '../service.ts';
import { CONFIGURE, type GatewayTypes } from './types.ts';

export function addPreviewSchema(
  { builder, platform, service }: SchemaKit<Gateway>,
  types: GatewayTypes,
): void {
  const ReplyInput = builder.inputType('CarrierPreviewReplyInput', {
    description: 'A reply, as the carrier would send it.',
    fields: (t) => ({
      status: t.int({ defaultValue: 200, description: 'Its HTTP status.' }),
      headers: t.field({ type: 'JSON', required: false, description: 'An object of texts.' }),
      body: t.string({ description: 'Its body, of up to 1 MiB.' }),
    }),
  });

  const Input = builder.inputType('CarrierPreviewInput', {
    description: 'A call to preview.',
    fields: (t) => ({
      carrierId: t.id({
        required: false,
        description: 'The carrier whose address, protocol, secrets and rules apply.',
      }),
      baseUrl: t.string({ required: false, description: "In place of the carrier's." }),
      billingDay: t.int({ required: false, description: "In place of the carrier's billing day." }),
      timeZone: t.string({
        required: false,
        description: "In place of the carrier's, for the billing period.",
      }),
      protocol: t.field({
        type: types.ProtocolInput,
        required: false,
        description: "A draft, in place of the carrier's. It is checked, and not saved.",
      }),
      operation: t.string({ description: "An operation, or FETCH_TOKEN for the token's request." }),
      parameters: t.field({ type: 'JSON', required: false, description: 'A JSON object.' }),
      reply: t.field({ type: ReplyInput, required: false, description: 'A reply to read.' }),
    }),
  });

  const Request = builder.objectRef<WireRequest>('CarrierPreviewRequest').implement({
    description: 'A request, with `***` for each secret, token and signature.',
    fields: (t) => ({
      method: t.exposeString('method', { description: 'Its HTTP method.' }),
      url: t.exposeString('url', { description: 'Where it would go.' }),
      headers: t.expose('headers', { type: 'JSON', description: 'An object of texts.' }),
      body: t.exposeString('body', { nullable: true, description: 'Null if it has none.' }),
      signedText: t.exposeString('signedText', {
        nullable: true,
        description: 'The text that would be signed. Null if there is no signature.',
      }),
    }),
  });

  const Reply = builder.objectRef<PreviewedReply>('CarrierPreviewReply').implement({
    description: 'How a reply would be read.',
    fields: (t) => ({
      succeeded: t.exposeBoolean('succeeded', { description: 'Whether the call would succeed.' }),
      data: t.expose('data', {
        type: 'JSON',
        nullable: true,
        description: "The call's `data`. Null for a failure, or if it has none.",
      }),
      category: t.expose('category', {
        type: types.ErrorCategory,
        nullable: true,
        description: 'What kind of failure, by the rules in force. Null for a success.',
      }),
      code: t.exposeString('code', {
        nullable: true,
        description: "The carrier's code. Null if none was read.",
      }),
      message: t.exposeString('message', { description: 'Masked and capped. It may be empty.' }),
      tokenRejected: t.exposeBoolean('tokenRejected', {
        description: 'True if any call, even a switch, would be sent once more with a new token.',
      }),
      notes: t.exposeStringList('notes', { description: 'What could not be read, and why.' }),
    }),
  });

  const PreviewType = builder.objectRef<Preview>('CarrierPreview').implement({
    description: 'What a call would send, and make of a reply.',
    fields: (t) => ({
      request: t.expose('request', { type: Request, description: 'What would be sent.' }),
      reply: t.expose('reply', {
        type: Reply,
        nullable: true,
        description: 'Null if none was given.',
      }),
    }),
  });

  builder.queryField('carrierPreview', (t) =>
    t.field({
      type: PreviewType,
      description: 'Tries a protocol, saved or not. It sends nothing, and takes no permit.',
      args: platform.inputArg(Input),
      access: CONFIGURE,
      cost: { own: 10_000 },
      async resolve(_, { input }) {
        const carrier =
          input.carrierId == null ? undefined : await service.findCarrier(input.carrierId);
        return service.previews.show(input, carrier);
      },
    }),
  );
}
