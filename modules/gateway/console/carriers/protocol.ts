// A protocol as a form holds it, and the server's issues with it in the form's terms.
import { explain, t } from 'ballast/console';
import type { CarrierProtocolInput } from '../generated/graphql.ts';
import { lineOf } from '../json-places.ts';
import type { Issue } from '../refusals.ts';

export const CONFIGURED = 'CONFIGURED';

export interface ProtocolValues extends Record<`secret.${string}`, string> {
  /** Empty for the default protocol. */
  strategy: string;
  /** Empty for none. */
  preset: string;
  definition: string;
  storedSecrets: string[];
  /** Only a CONFIGURED definition shows which secrets it uses. */
  namedSecrets: string[];
}

export function secretsOf({ strategy, definition, namedSecrets }: ProtocolValues): string[] {
  const used = definition.match(/(?<=\{\{ *secret\.)\w+/g) ?? [];
  return [...new Set(strategy === CONFIGURED ? used : namedSecrets)];
}

/** A preview only needs to know that a secret is there, so it gets `standIn` for each. */
export function protocolOf(values: ProtocolValues, standIn?: string): CarrierProtocolInput | null {
  const { strategy, definition, storedSecrets } = values;
  if (!strategy) return null;
  const used = secretsOf(values);
  const secrets = [
    ...used.flatMap((name) => {
      const value = standIn ?? values[`secret.${name}`];
      return value ? { name, value } : [];
    }),
    // These have no field, so they could never be given again.
    ...storedSecrets.filter((name) => !used.includes(name)).map((name) => ({ name, value: null })),
  ];
  return { strategy, preset: values.preset || null, definition: JSON.parse(definition), secrets };
}

function sentenceIn(text: string, path: string[], message: string): string {
  const stray = /^Unrecognized keys?: "([^"]*)"/.exec(message)?.slice(1) ?? [];
  const line = lineOf(text, [...path, ...stray]);
  const [name, within] = [path.at(-1), path.slice(0, -1).join(' › ')];
  const said = explain(message).replaceAll(/(?<=["']) ?\| ?(?=["'])/g, ', ');
  const subject = name === undefined ? t('the protocol', '协议定义') : `“${name}”`;
  const sentence = t(
    `${subject}${within && ` in ${within}`} ${said}.`,
    `${within && `${within} 中的`}${subject}${said}。`,
  );
  if (line) return t(`Line ${line}: ${sentence}`, `第 ${line} 行：${sentence}`);
  return sentence.charAt(0).toUpperCase() + sentence.slice(1);
}

function placed(issue: Issue, values: ProtocolValues, sent: string[]): Issue[] {
  const { message } = issue;
  const [root, part, ...path] = issue.path;
  if (root !== 'protocol') return [issue];
  if (part === 'definition') {
    return [{ path: [part], message: sentenceIn(values.definition, path, message) }];
  }
  if (part !== 'secrets') return [issue];
  const again = /^must give (.*) again/.exec(message)?.[1]?.split(', ');
  const names = again ?? (path[0] ? [sent[Number(path[0])] ?? ''] : []);
  if (names.length > 0) return names.map((name) => ({ path: ['secret', name], message }));
  const said = explain(message);
  return [{ path: ['definition'], message: t(`Its secrets ${said}.`, `其密钥${said}。`) }];
}

/** Those of the definition become one, with a line for each that says where it is. */
export function placeIssues(
  issues: Issue[],
  values: ProtocolValues,
  sent: CarrierProtocolInput | null | undefined,
): Issue[] {
  const names = sent?.secrets?.map(({ name }) => name) ?? [];
  const all = issues.flatMap((issue) => placed(issue, values, names));
  const { inside, others = [] } = Object.groupBy(all, ({ path }) =>
    path[0] === 'definition' ? 'inside' : 'others',
  );
  const message = inside?.map((issue) => issue.message).join('\n');
  return message ? [{ path: ['definition'], message }, ...others] : others;
}
