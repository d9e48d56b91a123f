import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import {
  type Cipher,
  ConflictError,
  oneLine,
  parse,
  StrategyRegistry,
  ValidationError,
  z,
} from '../../../server/index.ts';
import type { Carrier, StoredProtocol } from '../entities.ts';
import { assertSecretsGiven, findPreset } from '../presets/presets.ts';
import { Account } from './account.ts';
import { configured } from './configured/strategy.ts';
import { defaultProtocol } from './default.ts';
import { MASK, type Protocol, type ProtocolStrategy } from './protocol.ts';

const MAX_DEFINITION_LENGTH = 65_536;
export const MAX_SECRETS = 20;
const MAX_SECRET_LENGTH = 8192;

const secret = z.object({
  name: z
    .string()
    .regex(/^[A-Za-z]\w{0,63}$/, 'must be a letter and up to 63 letters, digits or _'),
  value: z
    .string('must be a text, or null to remove it')
    .min(1, 'must not be empty')
    .max(MAX_SECRET_LENGTH, `must be at most ${MAX_SECRET_LENGTH} characters`)
    .refine((value) => value !== MASK, 'is the mask: leave the secret out to keep it')
    .nullable(),
});

const protocolInput = z.object({
  strategy: oneLine(),
  definition: z
    .unknown()
    .transform((definition) => JSON.stringify(definition))
    .refine(
      ({ length }) => length <= MAX_DEFINITION_LENGTH,
      `must be at most ${MAX_DEFINITION_LENGTH} characters of JSON`,
    ),
  secrets: z.array(secret).max(MAX_SECRETS, `must be at most ${MAX_SECRETS}`).nullish(),
});

export interface ProtocolInput {
  strategy: string;
  preset?: string | null;
  definition?: unknown;
  secrets?: { name: string; value?: string | null }[] | null;
}

type Addressed = Pick<Carrier, 'baseUrl' | 'protocol'>;

/** Changes with the address, the definition and each secret, and gives none of them away. */
export function fingerprintOf({ baseUrl, protocol }: Carrier): string {
  const secrets = Object.entries(protocol?.sealedSecrets ?? {})
    .map((one) => one.join())
    .sort();
  const parts = [baseUrl, protocol?.strategy, protocol?.definition, secrets];
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);
}

export function secretNamesOf(protocol: StoredProtocol | null | undefined): string[] {
  return Object.keys(protocol?.sealedSecrets ?? {}).sort();
}

/** Turns a protocol as it is given into what is stored, and that into an account to call. */
export class Protocols {
  readonly strategies = new StrategyRegistry<ProtocolStrategy>('carrier protocol', [configured]);
  readonly #cipher: Cipher;
  // The directory makes new carriers whenever anything changes.
  readonly #accounts = new WeakMap<Carrier, Account>();

  constructor(cipher: Cipher) {
    this.#cipher = cipher;
  }

  /** Checks it, and encrypts its secrets. Those of `earlier` stay, unless they are given. */
  seal(input: ProtocolInput, earlier: StoredProtocol | null | undefined): StoredProtocol {
    const preset = findPreset(input.preset);
    if (preset && input.strategy !== configured.mark) {
      throw ValidationError.at('protocol.strategy', 'must be left out beside a preset');
    }
    const whole = { ...input, definition: input.definition ?? preset?.definition };
    if (whole.definition == null) {
      throw ValidationError.at('protocol.definition', 'is required, unless a preset is named');
    }
    const { strategy, definition, secrets } = parse(protocolInput, whole, ['protocol']);
    const sealed = new Map(Object.entries(earlier?.sealedSecrets ?? {}));
    for (const { name, value } of secrets ?? []) {
      if (value === null) sealed.delete(name);
      else sealed.set(name, this.#cipher.encrypt(value));
    }
    if (sealed.size > MAX_SECRETS) {
      throw ValidationError.at('protocol.secrets', `must be at most ${MAX_SECRETS}: remove some`);
    }
    if (preset && input.definition == null) assertSecretsGiven(preset, [...sealed.keys()]);
    const sealedSecrets = Object.fromEntries(sealed);
    const stored = { strategy, definition, sealedSecrets, ...(preset && { preset: preset.name }) };
    this.open(stored);
    return stored;
  }

  /** Throws a `ValidationError` if a change would send a stored secret to another origin. */
  assertSecretsStay(before: Addressed, after: Addressed): void {
    // Each encryption differs, so only a secret that was not given again is the same text.
    const kept = secretNamesOf(after.protocol).filter(
      (name) => after.protocol?.sealedSecrets[name] === before.protocol?.sealedSecrets[name],
    );
    if (kept.length === 0 || !after.baseUrl) return;
    if (isDeepStrictEqual(this.#destinationsOf(before), this.#destinationsOf(after))) return;
    throw ValidationError.at(
      'protocol.secrets',
      `must give ${kept.join(', ')} again, or null to remove: a stored secret does not follow a ` +
        'change that may lead to another scheme, host or port',
    );
  }

  /** Throws a `ValidationError`. */
  open(stored: StoredProtocol | null | undefined): Protocol {
    if (!stored) return defaultProtocol;
    const strategy = this.strategies.find(stored.strategy);
    if (!strategy) {
      const marks = this.strategies.list().map(({ mark }) => mark);
      const message = `must be one of ${marks.join(', ')}, or the module of ${stored.strategy} must be on`;
      throw ValidationError.at('protocol.strategy', message);
    }
    try {
      return strategy.open(JSON.parse(stored.definition), secretNamesOf(stored));
    } catch (error) {
      if (!(error instanceof ValidationError)) throw error;
      throw new ValidationError(
        error.issues.map(({ path, message }) => ({
          path: ['protocol', 'definition', ...path],
          message,
        })),
      );
    }
  }

  /** In the clear, by name. */
  secretsOf(stored: StoredProtocol | null | undefined): Map<string, string> {
    const sealed = Object.entries(stored?.sealedSecrets ?? {});
    return new Map(sealed.map(([name, text]) => [name, this.#cipher.decrypt(text)]));
  }

  /** Throws a `ConflictError` if the carrier cannot be called. */
  accountOf(carrier: Carrier): Account {
    const account = this.#accounts.get(carrier) ?? this.#openAccount(carrier);
    this.#accounts.set(carrier, account);
    return account;
  }

  /** Undefined if its strategy cannot open it, as when that one's module is off. */
  protocolOf(carrier: Carrier): Protocol | undefined {
    try {
      return carrier.baseUrl ? this.accountOf(carrier).protocol : this.open(carrier.protocol);
    } catch (error) {
      if (error instanceof ConflictError || error instanceof ValidationError) return undefined;
      throw error;
    }
  }

  /** The origins that a carrier's requests go to or, where those are unknown, all that decides them. */
  #destinationsOf({ baseUrl, protocol }: Addressed): object {
    const originOf = (url: string): string => URL.parse(url)?.origin ?? url;
    const base = baseUrl ? originOf(baseUrl) : null;
    const others = this.#otherUrlsOf(protocol)?.map(originOf);
    if (others) return { base, all: new Set([base, ...others]) };
    return { base, strategy: protocol?.strategy, definition: protocol?.definition };
  }

  #otherUrlsOf(protocol: Carrier['protocol']): string[] | undefined {
    try {
      return this.open(protocol).otherUrls;
    } catch (error) {
      // Its module may be off.
      if (error instanceof ValidationError) return undefined;
      throw error;
    }
  }

  #openAccount({ code, baseUrl, protocol, timeZone, billingDay }: Carrier): Account {
    if (!baseUrl) throw new ConflictError(`The carrier ${code} has no baseUrl.`);
    const secrets = this.secretsOf(protocol);
    try {
      return new Account(this.open(protocol), baseUrl, secrets, { timeZone, billingDay });
    } catch (error) {
      if (!(error instanceof ValidationError)) throw error;
      throw new ConflictError(`The carrier ${code} cannot be called: ${error.message}`);
    }
  }
}
