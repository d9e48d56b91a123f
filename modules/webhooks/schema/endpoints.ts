import {
  ConflictError,
  NotFoundError,
  type SchemaKit,
  ValidationError,
} from '../../../server/index.ts';
import type { EndpointWithSecret } from '../endpoints.ts';
import type { Endpoint } from '../entities.ts';
import { MAX_BATCH_SIZE } from '../input.ts';
import { findEndpoint, listEndpoints } from '../lookups.ts';
import type { Webhooks } from '../service.ts';
import { BATCH_SIZE, type EndpointRef } from './types.ts';

const WHERE = 'Where to post.';
const TOPICS = 'The topics that it gets, such as `inventory.hold`.';
const TENANT_IDS = "The tenants whose events it gets. Null: all, or all of a limited key's.";
const SECRET = '`whsec_` and then at least 24 bytes in Base64.';
const OVERLAP = 'How long the old secret signs beside the new one, up to 30 days. Default: a day.';

export function addEndpointSchema(
  { builder, platform, service }: SchemaKit<Webhooks>,
  EndpointType: EndpointRef,
): void {
  const { endpoints } = service;
  const WithSecret = builder.objectRef<EndpointWithSecret>('WebhookEndpointWithSecret').implement({
    description: 'An endpoint, and the secret that was made for it.',
    fields: (t) => ({
      endpoint: t.expose('endpoint', { type: EndpointType, description: 'The endpoint.' }),
      secret: t.exposeString('secret', {
        nullable: true,
        description: 'It is never shown again. Null if the caller gave one.',
      }),
    }),
  });
  const Deleted = builder.objectRef<Endpoint>('WebhookEndpointDeleted').implement({
    description: 'An endpoint that no longer exists.',
    fields: (t) => ({ name: t.exposeString('name', { description: 'Its name, which is free.' }) }),
  });

  const batchSize = `${BATCH_SIZE} Up to ${MAX_BATCH_SIZE}.`;
  const CreateInput = builder.inputType('WebhookEndpointCreateInput', {
    description: 'An endpoint to create.',
    fields: (t) => ({
      name: t.string({ description: 'Its name, which is unique and cannot be changed.' }),
      url: t.string({ description: WHERE }),
      secret: t.string({ required: false, description: `${SECRET} Default: one is made.` }),
      topics: t.stringList({ description: TOPICS }),
      tenantIds: t.idList({ required: false, description: TENANT_IDS }),
      batchSize: t.int({ required: false, description: `${batchSize} Default: 1.` }),
    }),
  });
  const UpdateInput = builder.inputType('WebhookEndpointUpdateInput', {
    description: 'Changes to an endpoint. What is left out stays.',
    fields: (t) => ({
      id: t.id({ description: "The endpoint's id." }),
      url: t.string({ required: false, description: WHERE }),
      secret: t.string({ required: false, description: SECRET }),
      secretOverlapSeconds: t.int({
        required: false,
        description: `${OVERLAP} Without a new secret it shortens an overlap, and 0 ends that at once.`,
      }),
      topics: t.stringList({ required: false, description: TOPICS }),
      tenantIds: t.idList({ required: false, description: TENANT_IDS }),
      batchSize: t.int({ required: false, description: batchSize }),
    }),
  });
  const RotateInput = builder.inputType('WebhookEndpointRotateSecretInput', {
    description: 'An endpoint that needs a new secret.',
    fields: (t) => ({
      id: t.id({ description: "The endpoint's id." }),
      secretOverlapSeconds: t.int({ required: false, description: OVERLAP }),
    }),
  });

  const Connection = platform.connection(EndpointType);
  const reading = { role: 'VIEWER', tenants: 'filtered' } as const;
  builder.queryFields((t) => ({
    webhookEndpoints: t.field({
      type: Connection,
      description:
        'Endpoints, by name. A limited key sees those that get nothing beyond its tenants and modules.',
      args: platform.pageArgs,
      access: reading,
      resolve: (_, args, { em, caller }) => listEndpoints(em, caller, args),
    }),
    webhookEndpoint: t.field({
      type: EndpointType,
      nullable: true,
      description: 'One endpoint. Null if the caller has none with this id.',
      args: { id: t.arg.id({ description: 'Its id.' }) },
      access: reading,
      resolve: (_, { id }, { em, caller }) => findEndpoint(em, caller, id),
    }),
  }));

  const access = { role: 'ADMIN', tenants: 'filtered' } as const;
  const refusals = [ValidationError, NotFoundError];
  builder.mutationFields((t) => ({
    webhookEndpointCreate: t.field({
      type: platform.result('WebhookEndpointCreateResult', WithSecret, [
        ValidationError,
        ConflictError,
      ]),
      description: 'Creates an endpoint, which gets the events from now on. Audited.',
      args: platform.inputArg(CreateInput),
      access,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => endpoints.create(transaction, request.caller, input)),
    }),
    webhookEndpointUpdate: t.field({
      type: platform.result('WebhookEndpointUpdateResult', EndpointType, refusals),
      description:
        'Changes an endpoint. Added topics and tenants count from now on: replay for earlier events. A failing one is tried at once. Audited.',
      args: platform.inputArg(UpdateInput),
      access,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => endpoints.update(transaction, request.caller, input)),
    }),
    webhookEndpointRotateSecret: t.field({
      type: platform.result('WebhookEndpointRotateSecretResult', WithSecret, refusals),
      description: 'Makes a new secret. For a while, requests carry both signatures. Audited.',
      args: platform.inputArg(RotateInput),
      access,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          endpoints.rotateSecret(transaction, request.caller, input),
        ),
    }),
    webhookEndpointDelete: t.field({
      type: platform.result('WebhookEndpointDeleteResult', Deleted, [NotFoundError]),
      description: 'Deletes an endpoint. The events that wait for it are not sent. Audited.',
      args: platform.inputArg(platform.IdInput),
      access,
      resolve: (_, { input }, request) =>
        request.transaction((transaction) =>
          endpoints.delete(transaction, request.caller, input.id),
        ),
    }),
  }));
}
