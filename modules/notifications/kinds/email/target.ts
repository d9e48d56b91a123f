import { domainToASCII } from 'node:url';
import { oneLine, trimmedLine, z } from '../../../../server/index.ts';
import type { Target } from '../kind.ts';

const MAX_URL_LENGTH = 300;
const MAX_ADDRESS_LENGTH = 254;
// Every server must take 100 (RFC 5321, 4.5.3.1.8).
const MAX_RECIPIENTS = 50;
const IMPLICIT_TLS_PORT = 465;
const SUBMISSION_PORT = 587;

const URL_RULE = 'must be smtps://host:465, or smtp://host:587 for STARTTLS';
const ADDRESS_RULE = 'must be one e-mail address in ASCII, such as ops@example.com';
const SENDER_RULE = 'must be one e-mail address in ASCII, alone or as Name <ballast@example.com>';
const RECIPIENTS_RULE = `must list 1 to ${MAX_RECIPIENTS} e-mail addresses`;

export interface MailServer {
  scheme: 'smtp' | 'smtps';
  host: string;
  port: number;
}

/** A target that `emailTarget` has passed. */
export type EmailTarget = Target & { from: string; recipients: string[] };

/** For a URL that has passed `problemOf`. */
export function serverOf(text: string): MailServer {
  const { protocol, hostname, port } = new URL(text);
  const isImplicit = protocol === 'smtps:';
  return {
    scheme: isImplicit ? 'smtps' : 'smtp',
    host: domainToASCII(hostname).replace(/^\[(.*)]$/, '$1'),
    port: Number(port || (isImplicit ? IMPLICIT_TLS_PORT : SUBMISSION_PORT)),
  };
}

function problemOf(text: string): string | undefined {
  const url = URL.parse(text);
  // Such a password often has characters that keep the URL from being parsed.
  if (/^smtps?:.*@/i.test(text))
    return 'must have no user or password in it: give them as `username` and `secret`';
  if (!url || !/^smtps?:$/.test(url.protocol)) return URL_RULE;
  const { scheme, host, port } = serverOf(text);
  if (!/^[\w.:-]+$/.test(host) || port === 0) return URL_RULE;
  if (url.pathname.length > 1 || url.search || url.hash) return 'must end after its host and port';
  // Both sides would wait for the other to begin.
  if (scheme === 'smtp' && port === IMPLICIT_TLS_PORT)
    return 'must begin with smtps:// on port 465';
  return undefined;
}

/** One spelling for each server, as `URL` leaves the case and the port of these schemes alone. */
function normalized(text: string): string {
  const { scheme, host, port } = serverOf(text);
  return `${scheme}://${host.includes(':') ? `[${host}]` : host}:${port}`;
}

function isAddress(text: string): boolean {
  if (text.length > MAX_ADDRESS_LENGTH || !z.regexes.html5Email.test(text)) return false;
  return /@(.+\..+|localhost)$/.test(text) && !/^\.|\.[.@]/.test(text);
}

/** Splits `Name <address>`. An address alone has an empty name. */
export function senderOf(from: string): { name: string; address: string } {
  const [, name = '', address = from] = /^([^<>]*)<([^<>]*)>$/.exec(from) ?? [];
  return { name: name.trim().replace(/^"(.*)"$/, '$1'), address };
}

export const emailTarget: z.ZodType<EmailTarget> = z
  .object({
    url: oneLine(MAX_URL_LENGTH)
      .pipe(
        z.string().superRefine((text, context) => {
          const message = problemOf(text);
          if (message) context.addIssue({ code: 'custom', message });
        }),
      )
      .transform(normalized),
    username: trimmedLine().nullish(),
    // An access token, which some services take as the password, is longer than a name.
    secret: oneLine(2000).nullish(),
    from: z
      .string(SENDER_RULE)
      .trim()
      .pipe(oneLine())
      .refine((from) => isAddress(senderOf(from).address), SENDER_RULE),
    recipients: z
      .array(z.string().trim().refine(isAddress, ADDRESS_RULE), RECIPIENTS_RULE)
      .min(1, RECIPIENTS_RULE)
      .max(MAX_RECIPIENTS, RECIPIENTS_RULE)
      .transform((all) => [...new Map(all.map((one) => [one.toLowerCase(), one])).values()]),
    configId: z.null('must be left out for this kind').optional(),
  })
  .refine(({ username, secret }) => secret || !username, {
    path: ['secret'],
    error: 'must be given with a user name, as its password',
  })
  .refine(({ username, secret }) => username || !secret, {
    path: ['username'],
    error: 'must be given with a password',
  });
