// What a mail server's replies mean (RFC 5321, 4.2). Their text is never kept: it may quote a secret.
import type { NodemailerError } from 'nodemailer/lib/errors';
import type { SessionVerdict } from '../kind.ts';

// Servers share no code for a rate: Postfix's 450 4.7.1 is also greylisting, and SES sends a bare 454.
const TOO_FAST =
  /^421|^4\d\d[ -]4\.(4\.5|7\.28)\b|\brate\b|throttl|too (many|much|fast)|frequen|slow down/i;
const ERROR_CODE = /^\w{1,64}$/;

const LATER = 'The mail server cannot take the message now';
const PAUSE = 'The mail server asked for a pause';
const UNCLEAR = 'The reply does not show whether the message was taken.';
const NOT_SMTP = 'The reply was not one of SMTP. Check the host and port.';

/** By the command that was refused, as nodemailer names it. */
const REFUSALS: Record<string, string> = {
  STARTTLS: 'The mail server offers no STARTTLS, which is needed outside BALLAST_OUTBOUND_ALLOW',
  AUTH: 'The mail server refused the user name or password',
  MAIL: 'The mail server refused the sender',
  RCPT: 'The mail server refused every recipient',
};

export const NO_SIGN_IN: SessionVerdict = {
  outcome: 'REFUSED',
  problem: 'The mail server offers no sign-in here. Check the port, or remove the user name.',
};

/** Such as `550 5.1.1`. Undefined for what is no reply of SMTP. */
function codeOf(reply: string | undefined): string | undefined {
  const [, basic, enhanced] =
    /^([2-5]\d\d)(?:[ -]([245]\.\d{1,3}\.\d{1,3}(?=\s|$))?|$)/.exec(reply ?? '') ?? [];
  return enhanced ? `${basic} ${enhanced}` : basic;
}

function coded(
  outcome: SessionVerdict['outcome'],
  problem: string,
  vendorCode: string,
): SessionVerdict {
  return { outcome, vendorCode, problem: `${problem} (SMTP ${vendorCode}).` };
}

function judgeTransient(reply: string, code: string): SessionVerdict {
  return TOO_FAST.test(reply) ? coded('THROTTLED', PAUSE, code) : coded('NOT_SENT', LATER, code);
}

/** For a failure before the final dot. Undefined if the connection just broke. */
export function judgeBeforeDot(error: NodemailerError): SessionVerdict | undefined {
  const { response = '', command = '' } = error;
  const code = codeOf(response);
  if (!code) return response ? { outcome: 'NOT_SENT', problem: NOT_SMTP } : undefined;
  if (!error.permanent) return judgeTransient(response, code);
  // 530 answers any command, from a server that wants a sign-in or TLS first.
  if (code.startsWith('530')) return coded('REFUSED', 'The mail server asks for a sign-in', code);
  const problem = REFUSALS[command.split(' ')[0] ?? ''] ?? 'The mail server refused this client';
  return coded('REFUSED', problem, code);
}

/** For a failure before the session has begun. Unlike the network's, TLS's errors name no system call. */
export function judgeHandshake(error: NodemailerError): SessionVerdict | undefined {
  const { code, syscall, response, originalCode = '' } = error;
  if (response || syscall || (code !== 'ETLS' && code !== 'ESOCKET')) return undefined;
  const cause = ERROR_CODE.test(originalCode) ? originalCode : code;
  const problem =
    cause === 'ERR_SSL_WRONG_VERSION_NUMBER'
      ? 'The mail server does not begin with TLS on this port. Try smtp:// in place of smtps://.'
      : `The TLS handshake failed, or the certificate is not trusted (${cause}).`;
  return { outcome: 'NOT_SENT', problem };
}

/** For the reply to the final dot. `refusals` are those of single recipients, before it. */
export function judgeAfterDot(
  reply: string,
  refusals: NodemailerError[],
  recipientCount: number,
): SessionVerdict {
  const code = codeOf(reply);
  if (!code || code.startsWith('3')) return { outcome: 'UNKNOWN', problem: UNCLEAR };
  if (code.startsWith('4')) return judgeTransient(reply, code);
  if (code.startsWith('5')) {
    const refused = coded('NOT_SENT', 'The mail server refused this message', code);
    return { ...refused, isContentRefused: true };
  }
  if (refusals.length === 0) return { outcome: 'ACCEPTED', vendorCode: code, problem: null };
  // Not by address: keys that are limited to tenants read this.
  const some = `The mail server refused ${refusals.length} of ${recipientCount} recipients, and took it for the others`;
  return {
    ...coded('ACCEPTED', some, codeOf(refusals[0]?.response) ?? code),
    missed: refusals.map(({ recipient = '' }) => recipient),
  };
}
