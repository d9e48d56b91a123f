import { Readable } from 'node:stream';
import type { NodemailerError } from 'nodemailer/lib/errors';
import SMTPConnection, { type SMTPConnectionSendInfo } from 'nodemailer/lib/smtp-connection';
import type { OutboundConnection } from '../../../../server/public/http.ts';
import type { SessionVerdict } from '../kind.ts';
import { judgeAfterDot, judgeBeforeDot, judgeHandshake, NO_SIGN_IN } from './replies.ts';
import { type EmailTarget, senderOf, serverOf } from './target.ts';

const MAX_REPLY_BYTES = 16 * 1024;
// Longer than any exchange may take, so that the host's timeout alone decides.
const NEVER_MS = 3_600_000;

function clientOn({ socket, mayBePlain }: OutboundConnection, url: string): SMTPConnection {
  const { scheme, host, port } = serverOf(url);
  const client = new SMTPConnection({
    connection: socket,
    // The certificate must be this name's.
    host,
    port,
    secure: scheme === 'smtps',
    // Without this it still takes STARTTLS where that is offered, and never falls back from it.
    requireTLS: !mayBePlain,
    tls: { rejectUnauthorized: true },
    maxResponseSize: MAX_REPLY_BYTES,
    connectionTimeout: NEVER_MS,
    greetingTimeout: NEVER_MS,
    socketTimeout: NEVER_MS,
  });
  // It may miss an early close, and would keep its timers. It first reads what came with the close.
  socket.once('close', () => setImmediate(() => client.close()));
  return client;
}

/** One SMTP session. Without `mail` it signs in, and leaves. It rejects if the connection breaks. */
export async function talk(
  connection: OutboundConnection,
  target: EmailTarget,
  mail?: Buffer,
): Promise<SessionVerdict> {
  const { username, secret, from, recipients } = target;
  const client = clientOn(connection, target.url);
  const broken = new Promise<never>((_, reject) => client.on('error', reject));
  const step = <Result>(
    run: (done: (error?: Error | null, result?: Result) => void) => void,
  ): Promise<Result> =>
    Promise.race([
      broken,
      new Promise<Result>((resolve, reject) =>
        run((error, result) => (error ? reject(error) : resolve(result as Result))),
      ),
    ]);

  let stage = 'greeting' as 'greeting' | 'before the dot' | 'after the dot';
  // nodemailer reads this once DATA is answered, and writes the final dot when it ends.
  function* upToTheDot(bytes: Buffer): Generator<Buffer> {
    yield bytes;
    if (!connection.commit()) throw new Error('The message was withheld.');
    stage = 'after the dot';
  }

  try {
    await step((done) => client.connect(done));
    stage = 'before the dot';
    if (username && secret) {
      if (!client.allowsAuth) return NO_SIGN_IN;
      await step((done) => client.login({ user: username, pass: secret }, done));
    }
    if (!mail) return { outcome: 'ACCEPTED', problem: null };
    const envelope = { from: senderOf(from).address, to: recipients };
    const { response, rejectedErrors = [] } = await step<SMTPConnectionSendInfo>((done) =>
      client.send(envelope, Readable.from(upToTheDot(mail)), done),
    );
    if (stage === 'before the dot') throw new Error('The server answered before the final dot.');
    return judgeAfterDot(response, rejectedErrors, recipients.length);
  } catch (thrown) {
    const error = thrown as NodemailerError;
    if (stage === 'after the dot') {
      // Any other code is of a reply that was cut off, or that did not answer the dot.
      if (error.code !== 'EMESSAGE') throw error;
      return judgeAfterDot(error.response ?? '', [], recipients.length);
    }
    const verdict = (stage === 'greeting' && judgeHandshake(error)) || judgeBeforeDot(error);
    if (!verdict) throw error;
    return verdict;
  } finally {
    client.quit();
  }
}
