import { NotFoundError, ValidationError } from '../errors/user-errors.ts';
import type { Builder } from '../schema/builder.ts';
import type { Platform } from '../schema/platform.ts';
import type { ApiKeyCreated, ApiKeys } from './api-keys.ts';
import type { Role } from './caller.ts';
import type { ApiKey } from './entities.ts';

const ROLE_VALUES: Record<Role, string> = {
  VIEWER: 'Reads.',
  SERVICE: "Also does the domain's work.",
  OPERATOR: 'Also makes manual interventions.',
  ADMIN: 'Also changes configuration and keys.',
};

export function addApiKeySchema(builder: Builder, platform: Platform, keys: ApiKeys): void {
  const access = { role: 'ADMIN', tenants: 'none' } as const;

  const RoleType = platform.enumOf(
    'Role',
    'What a key may do. Each role includes the one before.',
    ROLE_VALUES,
  );

  const ApiKeyType = builder.objectRef<ApiKey>('ApiKey').implement({
    description: 'A credential for one program or person. Only a hash of its token is stored.',
    fields: (t) => ({
      id: t.exposeID('id', { description: 'Names the key; it is not its token.' }),
      name: t.exposeString('name', { description: 'Whom the key is for, as audit rows show it.' }),
      role: t.expose('role', { type: RoleType, description: 'What the key may do.' }),
      tenantIds: t.exposeIDList('tenantIds', {
        nullable: true,
        description: 'The tenants that the key is limited to. Null when it is not limited.',
      }),
      createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When it was created.' }),
      revokedAt: t.expose('revokedAt', {
        type: 'DateTime',
        nullable: true,
        description: 'When it was revoked. Null while it works.',
      }),
    }),
  });

  const ApiKeyCreatedType = builder.objectRef<ApiKeyCreated>('ApiKeyCreated').implement({
    description: 'A new key with its token.',
    fields: (t) => ({
      apiKey: t.expose('apiKey', { type: ApiKeyType, description: 'The key.' }),
      token: t.exposeString('token', { description: 'The bearer token. It is never shown again.' }),
    }),
  });

  const ApiKeyCreateInput = builder.inputType('ApiKeyCreateInput', {
    description: 'A key to create.',
    fields: (t) => ({
      name: t.string({ description: 'Whom the key is for.' }),
      role: t.field({ type: RoleType, description: 'What the key may do.' }),
      tenantIds: t.idList({
        required: false,
        description: 'Limits the key to the data of these 1 to 1,000 tenants, such as hotels.',
      }),
    }),
  });

  const ApiKeyConnection = platform.connection(ApiKeyType);
  const ApiKeyCreateResult = platform.result('ApiKeyCreateResult', ApiKeyCreatedType, [
    ValidationError,
  ]);
  const ApiKeyRevokeResult = platform.result('ApiKeyRevokeResult', ApiKeyType, [NotFoundError]);

  builder.queryField('apiKeys', (t) =>
    t.field({
      type: ApiKeyConnection,
      description: 'API keys, newest first.',
      access,
      args: {
        revoked: t.arg.boolean({
          required: false,
          description: 'Only revoked keys, or only working ones.',
        }),
        ...platform.pageArgs,
      },
      resolve: (_, args, { em }) => keys.list(em, args.revoked, args),
    }),
  );

  builder.mutationFields((t) => ({
    apiKeyCreate: t.field({
      type: ApiKeyCreateResult,
      description: 'Creates a key, which works at once on every instance.',
      access,
      args: platform.inputArg(ApiKeyCreateInput),
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => keys.create(transaction, request.caller, input)),
    }),
    apiKeyRevoke: t.field({
      type: ApiKeyRevokeResult,
      description: 'Revokes a key for good. It and its subscriptions stop everywhere within 2 s.',
      access,
      args: platform.inputArg(platform.IdInput),
      resolve: (_, { input }, request) =>
        request.transaction((transaction) => keys.revoke(transaction, request.caller, input.id)),
    }),
  }));
}
