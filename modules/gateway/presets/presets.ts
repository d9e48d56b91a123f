import { ValidationError } from '../../../server/index.ts';
import { jasper } from './jasper.ts';
import { oneLink } from './onelink.ts';
import type { Preset } from './preset.ts';
import { soracom } from './soracom.ts';
import { twilio } from './twilio.ts';

export const PRESETS: readonly Preset[] = [oneLink, jasper, twilio, soracom];

export function presetNamed(name: string | undefined): Preset | undefined {
  return PRESETS.find((one) => one.name === name);
}

/** Undefined if none is named. Throws a `ValidationError` for a name that none has. */
export function findPreset(name: string | null | undefined): Preset | undefined {
  if (name == null) return undefined;
  const preset = presetNamed(name);
  if (preset) return preset;
  const names = PRESETS.map((one) => one.name).join(', ');
  throw ValidationError.at('protocol.preset', `must be one of ${names}`);
}

/** Says which are missing, where the definition's own check would point into the preset's text. */
export function assertSecretsGiven({ secrets }: Preset, given: string[]): void {
  const missing = secrets.map(({ name }) => name).filter((name) => !given.includes(name));
  if (missing.length > 0) {
    throw ValidationError.at('protocol.secrets', `must also have ${missing.join(', ')}`);
  }
}

/**
 * The address of a carrier that is given a new preset, and no `baseUrl` with it. `stored` is the one
 * that it keeps otherwise, and `earlier` the name of its last preset.
 */
export function urlWithPreset(
  { baseUrl }: Preset,
  stored: string | null | undefined,
  earlier: string | undefined,
): string {
  const defaults = [baseUrl, presetNamed(earlier)?.baseUrl];
  if (stored && !defaults.includes(stored)) {
    throw ValidationError.at(
      'baseUrl',
      "is required with a new preset, so that its secrets do not go to another vendor's address",
    );
  }
  if (baseUrl) return baseUrl;
  throw ValidationError.at('baseUrl', 'is required, as each account of this vendor has its own');
}
