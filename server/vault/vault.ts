import {
  createCipheriv,
  createDecipheriv,
  createHmac,
  hkdfSync,
  randomBytes,
  timingSafeEqual,
} from 'node:crypto';
import type { EntityManager } from '../database/store.ts';
import { StartupError } from '../errors/startup-error.ts';
import { DataKey } from './entities.ts';

const ALGORITHM = 'aes-256-gcm';
const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const SIGNATURE_LENGTH = 32;
const ONLY_KEY = { id: 1 };

function seal(key: Buffer, text: string): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(ALGORITHM, key, nonce);
  const parts = [nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()];
  return Buffer.concat(parts).toString('base64');
}

function unseal(key: Buffer, sealed: string): string {
  const bytes = Buffer.from(sealed, 'base64');
  const decipher = createDecipheriv(ALGORITHM, key, bytes.subarray(0, NONCE_BYTES), {
    authTagLength: TAG_BYTES,
  }).setAuthTag(bytes.subarray(-TAG_BYTES));
  const body = bytes.subarray(NONCE_BYTES, -TAG_BYTES);
  return Buffer.concat([decipher.update(body), decipher.final()]).toString();
}

/** Keeps secrets of one purpose. What it encrypts, no other can decrypt. */
export interface Cipher {
  encrypt(text: string): string;
  decrypt(sealed: string): string;
  /** The same for the same text, so that an encrypted value can be unique and be looked up. */
  hash(text: string): string;
  /** A URL-safe text that holds a JSON value. Anyone can read it, and nobody can alter it. */
  sign(value: unknown): string;
  /** The value that was signed, or undefined for any other text. */
  verify(signed: string): unknown;
}

export class Vault {
  readonly #keys = new Map<string, Buffer | undefined>();

  /** Call it in `create`. `purpose` is `<module>.<name>`, and must never change. */
  cipher(purpose: string): Cipher {
    const [sealing, hashing] = [this.#key(`seal ${purpose}`), this.#key(`hash ${purpose}`)];
    const hash = (text: string): string =>
      createHmac('sha256', hashing()).update(text).digest('hex');
    const signatureOf = (body: string): string => hash(body).slice(0, SIGNATURE_LENGTH);
    return {
      encrypt: (text) => seal(sealing(), text),
      decrypt: (sealed) => unseal(sealing(), sealed),
      hash,
      sign(value) {
        const body = Buffer.from(JSON.stringify(value)).toString('base64url');
        return signatureOf(body) + body;
      },
      verify(signed) {
        const body = signed.slice(SIGNATURE_LENGTH);
        const given = Buffer.from(signed.slice(0, SIGNATURE_LENGTH));
        const isGood =
          given.length === SIGNATURE_LENGTH &&
          timingSafeEqual(given, Buffer.from(signatureOf(body)));
        return isGood ? JSON.parse(Buffer.from(body, 'base64url').toString()) : undefined;
      },
    };
  }

  /** A server whose modules keep no secrets does not tie the database to its key. */
  async open(em: EntityManager, secretKey: string): Promise<void> {
    if (this.#keys.size === 0) return;
    const wrappingKey = Buffer.from(secretKey, 'hex');
    const fresh = {
      ...ONLY_KEY,
      sealed: seal(wrappingKey, randomBytes(KEY_BYTES).toString('hex')),
    };
    await em.createQueryBuilder(DataKey).insert(fresh).onConflict('id').ignore().execute();
    const { sealed } = await em.findOneOrFail(DataKey, ONLY_KEY);
    let dataKey: Buffer;
    try {
      dataKey = Buffer.from(unseal(wrappingKey, sealed), 'hex');
    } catch {
      throw new StartupError(
        "BALLAST_SECRET_KEY is not the key of this database's secrets: set it to the one that " +
          'the database was first started with.',
      );
    }
    for (const label of this.#keys.keys()) {
      this.#keys.set(label, Buffer.from(hkdfSync('sha256', dataKey, '', label, KEY_BYTES)));
    }
  }

  #key(label: string): () => Buffer {
    if (!this.#keys.has(label)) this.#keys.set(label, undefined);
    return () => {
      const key = this.#keys.get(label);
      if (key) return key;
      throw new Error('This cipher has no key: make it in create(), and use it from start() on.');
    };
  }
}
