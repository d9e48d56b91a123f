import { migrations } from '../../migrations/idempotency/index.ts';
import { defineModule } from '../../server/index.ts';
import { Claim } from './entities.ts';
import { addKeySchema, addTokenSchema } from './schema.ts';
import { Idempotency } from './service.ts';
import { settings } from './settings.ts';

export type { Call, Declaration, IdempotencyKind, Key } from './declaration.ts';
export type { Idempotency };

export const idempotency = defineModule({
  name: 'idempotency',
  entities: [Claim],
  migrations,
  settings,
  create: (context) => new Idempotency(context),
  schema(kit) {
    addTokenSchema(kit);
    addKeySchema(kit);
  },
  plugins: (service) => [service.header],
  jobs: (service) => [service.expiry],
  start: (service) => service.claims.start(),
  stop: (service) => service.claims.stop(),
});
