import { createReadStream } from 'node:fs';
import { text } from 'node:stream/consumers';
import { ValidationError } from '../../server/index.ts';
import type { Target } from './kinds/kind.ts';
import { relay } from './kinds/relay.ts';
import { checkTarget } from './targets.ts';

const MAX_BYTES = 65_536;
const ENABLED = 'FAILURE_NOTIFICATION_ENABLED';
const TARGET_KEYS: Record<string, string> = {
  url: 'WEBHOOK_SEND_URL',
  secret: 'WEBHOOK_EXTERNAL_TOKEN',
  configId: 'WEBHOOK_CONFIG_ID',
} satisfies Partial<Record<keyof Target, string>>;
const KEYS = [ENABLED, ...Object.values(TARGET_KEYS)];

/** Why a channel cannot send. It never quotes a value, which may be a secret. */
export class UnusableChannel extends Error {}

/** Nobody has set the relay up, which is no mistake. */
export class RelayOff extends UnusableChannel {}

function readValue(written: string): string | undefined {
  if (/^\s+#/.test(written)) return '';
  const match = /^(?:"([^"]*)"|'([^']*)'|([^\s"']*))(?:\s+#.*)?$/.exec(written.trimStart());
  return match?.[1] ?? match?.[2] ?? match?.[3];
}

function readValues(contents: string): Map<string, string> {
  const values = new Map<string, string>();
  for (const [index, untrimmed] of contents.split(/\r\n?|\n/).entries()) {
    const refuse = (cause: string): never => {
      throw new UnusableChannel(`Line ${index + 1} of the relay file ${cause}.`);
    };
    const line = untrimmed.trim();
    if (line === '' || line.startsWith('#')) continue;
    const [, name = '', written = ''] =
      /^(?:export\s+)?(\w+)\s*=(.*)$/.exec(line) ?? refuse('is not KEY=value, in UTF-8');
    const key = name.toUpperCase();
    if (!KEYS.includes(key)) refuse(`has an unknown key: the keys are ${KEYS.join(', ')}`);
    if (values.has(key)) refuse(`repeats ${key}`);
    const value = readValue(written) ?? refuse('has an unmatched quote, or a space outside quotes');
    if (/\$[{(A-Za-z_]|`/.test(value)) refuse('uses interpolation: write the value out');
    if (key === ENABLED && !/^(true|false|)$/i.test(value)) refuse('must say true or false');
    values.set(key, value);
  }
  return values;
}

/** Throws `UnusableChannel`. */
export function parseRelayFile(contents: string, expectedConfigId: string): Target {
  const values = readValues(contents);
  if (values.get(ENABLED)?.toLowerCase() !== 'true') {
    throw new RelayOff(`The relay is off: its file does not set ${ENABLED} to true.`);
  }
  const entries = Object.entries(TARGET_KEYS).map(([part, key]) => {
    if (values.get(key)) return [part, values.get(key)];
    throw new UnusableChannel(`The relay file lacks ${key}.`);
  });
  const target = checkTarget(relay, Object.fromEntries(entries));
  if (target instanceof ValidationError) {
    const causes = target.issues.map(
      ({ path, message }) => `${TARGET_KEYS[path.join()]} ${message}`,
    );
    throw new UnusableChannel(`In the relay file, ${causes.join('; ')}.`);
  }
  if (expectedConfigId && target.configId !== expectedConfigId) {
    throw new UnusableChannel(
      "The relay file's WEBHOOK_CONFIG_ID is not notifications.relay.expected_config_id.",
    );
  }
  return target;
}

export async function readRelayFile(path: string, expectedConfigId: string): Promise<Target> {
  const stream = createReadStream(path, { end: MAX_BYTES });
  const contents = await text(stream).catch(({ code }: NodeJS.ErrnoException) => {
    if (code === 'ENOENT') throw new RelayOff('The relay is off: there is no relay file.');
    throw new UnusableChannel(`The relay file cannot be read (${code}).`);
  });
  if (stream.bytesRead > MAX_BYTES)
    throw new UnusableChannel(`The relay file is over ${MAX_BYTES} bytes.`);
  return parseRelayFile(contents, expectedConfigId);
}
