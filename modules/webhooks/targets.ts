import type { Cipher } from '../../server/index.ts';
import type { StoreClock } from '../../server/public/database.ts';
import type { OldWebhookSecret } from '../../server/public/http.ts';
import type { Endpoint } from './entities.ts';
import type { Context } from './settings.ts';

/** What must not be shown of an endpoint. A URL's path or query may be a secret too. */
export interface Target {
  url: string;
  secret: string;
  /** Those that still sign beside it. */
  oldSecrets: OldWebhookSecret[];
}

/** Encrypts and decrypts targets. */
export class Targets {
  readonly #cipher: Cipher;
  readonly #clock: StoreClock;

  constructor({ vault, clock }: Context) {
    this.#cipher = vault.cipher('webhooks.endpoint');
    this.#clock = clock;
  }

  seal(target: Target): string {
    return this.#cipher.encrypt(JSON.stringify(target));
  }

  of({ sealedTarget }: Pick<Endpoint, 'sealedTarget'>): Target {
    const target: Target = JSON.parse(this.#cipher.decrypt(sealedTarget));
    const oldSecrets = target.oldSecrets.filter(({ untilMs }) => untilMs > this.#clock.now());
    return { ...target, oldSecrets };
  }

  /** When the last old secret stops signing. Null if none signs. */
  overlapEndOf(endpoint: Endpoint): Date | null {
    const ends = this.of(endpoint).oldSecrets.map(({ untilMs }) => untilMs);
    return ends.length > 0 ? new Date(Math.max(...ends)) : null;
  }
}
